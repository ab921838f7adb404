"""What becomes of the rows that a line picks: a filter need not shrink what is scored."""

import ast
import re
from collections.abc import Iterator

from audit.flow import names
from audit.static.data import reworking
from audit.static.data.outcomes import bound, learns
from audit.work.changes import name_of
from audit.work.rows import split_by_name
from audit.work.syntax import Function, called, names_in

MAX_USES = 50
_STATISTIC = re.compile(
    r"(nan)?(mean|median|std|var|min|max|sum|quantile|percentile)|average|mode|cov|corr\w*|len"
    r"|groupby|value_counts|n?unique|agg|bincount|Counter|pivot_table|interp|print"
)
_OF_ROWS = re.compile(r"loader|batch|zip|rows", re.IGNORECASE)


class Filter:
    """The statement on one line, within its function."""

    def __init__(self, tree: ast.Module, line: int) -> None:
        self.parents = {c: node for node in ast.walk(tree) for c in ast.iter_child_nodes(node)}
        self.around: list[ast.AST] = [tree, *reworking.enclosing(tree, line)]
        self.statement = self.around[-1]
        scope = next(n for n in reversed(self.around) if isinstance(n, Function | ast.Module))
        self.uses: dict[str, list[ast.Name]] = {}
        for node in ast.walk(scope):
            if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Load):
                self.uses.setdefault(node.id, []).append(node)
        is_plain = isinstance(self.statement, ast.Assign | ast.AugAssign | ast.Expr | ast.Return)
        self.parts = list(ast.walk(self.statement)) if is_plain else []
        self.cuts = list(self._cuts()) if is_plain and reworking.is_modest(self.statement) else []

    def _cuts(self) -> Iterator[ast.Subscript]:
        """Where the line's condition picks rows, there or by the name that it is given."""
        masks: list[ast.AST] = [part for part in self.parts if reworking.is_condition(part)]
        if not any(map(self._keyed, masks)) and isinstance(self.statement, ast.Assign):
            masks = [use for name in bound(self.statement) for use in self.uses.get(name, [])]
        yield from filter(None, map(self._keyed, masks[:MAX_USES]))

    def _keyed(self, node: ast.AST) -> ast.Subscript | None:
        while isinstance(parent := self.parents.get(node), ast.expr):
            if isinstance(parent, ast.Subscript) and parent.slice is node:
                return parent
            node = parent
        return None

    def _statement_of(self, node: ast.AST) -> ast.stmt:
        while not isinstance(node, ast.stmt):
            node = self.parents[node]
        return node

    def tests(self) -> set[str]:
        """Its conditions and slices, as text."""
        tests = (part for part in self.parts if isinstance(part, ast.Compare | ast.Slice))
        return set(map(ast.unparse, tests)) if reworking.is_modest(self.statement) else set()

    def shrinks_its_table(self) -> bool:
        """Whether a table becomes a part of itself, as in `rows = rows[keep]`."""
        for cut in self.cuts:
            statement = self._statement_of(cut)
            if isinstance(statement, ast.Assign) and self._is_kept(cut):
                whole = name_of(cut.value).removesuffix(" loc").removesuffix(" iloc")
                targets = getattr(statement.targets[0], "elts", statement.targets)
                if any(name_of(t) == whole and not isinstance(t, ast.Subscript) for t in targets):
                    return True
        return False

    def _is_kept(self, cut: ast.Subscript) -> bool:
        taker = self._taker(cut)
        return isinstance(taker, ast.Assign) or called(taker) in ("copy", "reset_index")

    def takes_turns(self) -> bool:
        """Whether a loop goes through the groups or periods, and picks the rows of each."""
        loops = [node for node in self.around if isinstance(node, ast.For)]
        turns = {
            name
            for loop in loops
            if not _OF_ROWS.search(ast.unparse(loop.iter))
            for name in names_in(loop.target)
        }
        tests = [part for part in self.parts if isinstance(part, ast.Compare)]
        return bool(tests) and all(
            any(names_in(side) and names_in(side) <= turns for side in (t.left, *t.comparators))
            and len(names_in(t)) > 1
            for t in tests
        )

    def routes(self) -> bool:
        """Whether the rows that fail the test are taken too, or the picked ones are filled in."""
        if any(self._fills_in(cut) for cut in self.cuts):
            return not self.shrinks_its_table()
        keys = {ast.unparse(cut.slice) for cut in self.cuts if not self._is_spent(cut)}
        return any(f"~{key}" in keys for key in keys) and not self.shrinks_its_table()

    def _fills_in(self, cut: ast.Subscript) -> bool:
        value = getattr(self._statement_of(cut), "value", cut)
        return isinstance(cut.ctx, ast.Store) and not name_of(value).endswith("nan")

    def only_informs(self) -> bool:
        """Whether the rows go into nothing but statistics and fits."""
        return bool(self.cuts) and all(map(self._is_spent, self.cuts))

    def _is_spent(self, cut: ast.Subscript) -> bool:
        statement = self._statement_of(cut)
        if self._is_summed_up(cut):
            return True
        if not isinstance(statement, ast.Assign) or self._taker(cut) is not statement:
            return False
        uses = [use for name in bound(statement) for use in self.uses.get(name, [])]
        return 0 < len(uses) < MAX_USES and all(map(self._is_summed_up, uses))

    def _is_summed_up(self, node: ast.AST) -> bool:
        taker = self._taker(node)
        name = called(taker)
        return bool(_STATISTIC.fullmatch(name)) or (bool(name) and learns(taker))

    def _taker(self, node: ast.AST) -> ast.AST:
        """What is done with some rows, past the picking of their columns."""
        parent = self.parents[node]
        while isinstance(parent, ast.Attribute | ast.Subscript | ast.Tuple | ast.keyword):
            parent = self.parents[parent]
        return parent

    def drops_early_rows(self) -> bool:
        """A later start for a whole series shortens only the training rows."""
        tests = [part for part in self.parts if isinstance(part, ast.Compare)]
        is_split = any(split_by_name(name_of(part)) == "test" for part in self.parts)
        starts = [
            isinstance(test.ops[0], ast.Gt | ast.GtE)
            and names.words(name_of(test.left)) & reworking.TIME
            for test in tests
        ]
        return bool(starts) and all(starts) and not is_split and self.shrinks_its_table()
