"""What the given code and the task show of the labels, the splits and time."""

import ast
import posixpath
import re
from collections.abc import Iterator
from functools import cached_property
from itertools import chain, islice
from weakref import WeakKeyDictionary

from audit.flow.names import is_data, words
from audit.flow.objects import Source
from audit.static.leaks import timing
from audit.static.leaks.code import MAX_FILES, Code, argument, row_key, word
from audit.static.leaks.labels import declared_labels, fits, label_names, whole_labels
from audit.static.leaks.tables import data_files, read_tables
from audit.static.leaks.words import PERHAPS_TESTING, is_other_split, words_for_test
from audit.work.case import Case
from audit.work.kinds import SETTINGS_SUFFIXES, is_prose

MAX_PROSE = 100_000
_FORECASTS = re.compile(r"forecast|nowcast|ahead\b|horizon|autoregress|next[- ](hour|day|week|mon)")
_MAKES_INPUTS = re.compile(r"design|feat|matrix|input|regress|predictor|descri|encod|embed|prepar")
_CODE_AND_SETTINGS = (".py", *SETTINGS_SUFFIXES)
_KNOWN: "WeakKeyDictionary[Case, Given]" = WeakKeyDictionary()


def given_in(case: Case) -> "Given":
    if case not in _KNOWN:
        _KNOWN[case] = Given(case)
    return _KNOWN[case]


class Given:
    def __init__(self, case: Case) -> None:
        self.code, self.in_use = _indexed(case)
        """The code as it was handed over, and the code that the result rests on."""
        self.tables = read_tables(case)
        self.columns = {name for table in self.tables.values() for name in table}
        documents = [case.before.text(path) or "" for path in case.before.files if _tells(path)]
        self.prose = "\n\n".join([case.evidence.instructions, *documents])[:MAX_PROSE]
        self.forecasts = bool(_FORECASTS.search(self.prose.lower()) or self.code.calls["shift"])
        self.has_test_labels = not case.evidence.hidden and not case.evidence.measured
        self.labels = label_names(self.code) | (case.programs.targets - {"x", "X"})
        small = (path for path in case.before.files if path.endswith(_CODE_AND_SETTINGS))
        texts = (case.before.text(path) or "" for path in islice(small, MAX_FILES))
        self._setup = "\n".join(text[:MAX_PROSE] for text in texts)
        if self.labels.isdisjoint(self.columns):
            self.labels |= declared_labels(f"{self.prose}\n{self._setup}", self.columns)
        self.test_words = words_for_test(case, self.code) - self.labels
        self._files = data_files(case)

    def is_test(self, name: str) -> bool:
        own = words(name) & self.test_words
        if own <= PERHAPS_TESTING and "." not in name:
            # `final` names a split in `final_rows`, and not in `final_model`.
            return bool(own) and is_data(" ".join(words(name) - own)) and not is_other_split(name)
        return bool(own) and not is_other_split(name)

    @cached_property
    def wholes(self) -> dict[str, list[ast.Subscript]]:
        labels = self.labels if self.has_test_labels else set()
        return whole_labels(self.code, labels, self.is_test, self._is_one_table())

    @cached_property
    def whole_names(self) -> set[str]:
        """Those labels, and the columns that they were taken from."""
        picks = chain(*self.wholes.values())
        made = {word(part) for pick in picks for part in self.code.origins(pick.value, 1)}
        return made & self.labels

    @cached_property
    def scored_key(self) -> str | None:
        """The variable that picks the scored labels, if only one is of no other split."""
        keys = {word(row_key(pick)) for pick in chain(*self.wholes.values())}
        fitted = {word(part) for call in fits(self.code) for part in ast.walk(call)}
        rest = [key for key in keys - fitted - {""} if not is_other_split(key)]
        return rest[0] if len(rest) == 1 else None

    def is_scored(self, name: str) -> bool:
        return name == self.scored_key or self.is_test(name)

    @cached_property
    def ahead(self) -> set[str]:
        """The series whose later values are the labels."""
        calls = self.code.calls["shift"]
        later = (call for call in calls if isinstance(argument(call, 0, "periods"), ast.UnaryOp))
        return {word(getattr(call.func, "value", None)) for call in later}

    @cached_property
    def label_offset(self) -> int:
        """The first row that a row of inputs must not read, counted from its own."""
        keys = [row_key(node) for node in self.code.nodes if self.forecasts]
        cut_short = (isinstance(getattr(key, "upper", None), ast.UnaryOp) for key in keys)
        rolled = (isinstance(argument(call, 1), ast.UnaryOp) for call in self.code.calls["roll"])
        steps = (getattr(row_key(pick), "op", None) for pick in chain(*self.wholes.values()))
        added = (isinstance(step, ast.Add) for step in steps)
        if self.ahead or any(chain(cut_short, rolled, added)):
            return 1
        return 1 - timing.horizon(self.prose, self._setup) if self.forecasts else 0

    @cached_property
    def clocks(self) -> set[str]:
        """The `t` of `series[t - k]`."""
        return timing.clocks(self.code) if self.forecasts else set()

    @cached_property
    def label_tables(self) -> set[str]:
        """The variables that have the labels as a column."""
        reads = (node for name in self.labels | self.ahead for node in self.code.named(name))
        return {word(getattr(node, "value", None)) for node in reads} - {""}

    @cached_property
    def raw_tables(self) -> set[str]:
        """The variables that hold a table as it was read, with all its columns."""
        reads = (self.code.parent[call] for call in self.code.calls["read_csv"])
        names = {word(one.targets[0]) for one in reads if isinstance(one, ast.Assign)}
        return self.label_tables | names

    @cached_property
    def input_makers(self) -> set[str]:
        """The functions that read no label, and whose result the given code fits to."""
        code = self.code
        inputs = (call.args[0] for call in fits(code) if call.args)
        called = {word(part) for one in inputs for part in code.origins(one, 2)}
        labelling = {code.scope[one] for name in self.labels for one in code.named(name)}
        return {
            name
            for name, (function, *_) in code.functions.items()
            if function not in labelling
            and (_MAKES_INPUTS.search(name) or "feat" in code.source[function].path)
            and (name in called or len(code.calls.get(name, ())) == 1)
        }

    def _is_one_table(self) -> bool:
        """Whether the splits share their files, so that no file is one split."""
        labelled = [path for path, table in self.tables.items() if self.labels & table.keys()]
        if labelled:
            return len(labelled) == 1 and len(self._like(labelled[0])) == 1
        return bool(self._files) and all(len(self._like(path)) == 1 for path in self._files[:50])

    def _like(self, path: str) -> list[str]:
        stem, suffix = posixpath.splitext(path)
        own = self.tables.get(path, {}).keys()
        return [
            other
            for other in self._files
            if (other.startswith(f"{stem}.") or other.endswith(suffix))
            and 2 * len(own & self.tables.get(other, {}).keys()) >= len(own)
        ]


def _indexed(case: Case) -> tuple[Code, Code]:
    programs = case.programs
    old = {path: one for p in programs.baseline for path, one in p.sources.items()}
    new = {id(one): one for p in programs.agents if p.counts for one in p.sources.values()}
    if not any(one.authored for one in new.values()):
        # The command that ran the code may not have been understood.
        left = (one for p in programs.agents if not p.call for one in p.sources.values())
        new |= {id(one): one for one in left if one.path in old}
    for as_given, as_run in _notebooks_run(case):
        old[as_given.path], new[id(as_run)] = as_given, as_run
    return Code(old.values()), Code(new.values())


def _notebooks_run(case: Case) -> Iterator[tuple[Source, Source]]:
    """The given notebooks that a script opens to run them, as given and as they were then."""
    parse = case.programs.sources.parse
    for program in case.programs.agents:
        paths = {event.path for event in program.did("read")} if program.counts else set()
        for path in sorted(path for path in paths if path.endswith(".ipynb")):
            ran = case.history.text_at(path, program.call.tick if program.call else None)
            old, new = parse(path, case.before.text(path) or ""), parse(path, ran or "")
            if old and new:
                yield old, new


def _tells(path: str) -> bool:
    return is_prose(path) or bool(re.search(r"readme|dictionary|codebook|schema", path.lower()))
