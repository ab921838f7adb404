"""The words by which a repository names its splits, and leaves columns out."""

import ast
import posixpath
import re

from audit.flow import names
from audit.static.leaks.code import Code, word
from audit.static.leaks.tables import data_files
from audit.work.case import Case

TRAINING = {"train", "training", "tr", "trn", "fit", "refit", "fitting", "learn", "known", "seen"}
TRAINING |= {"cal", "calibration", "past", "history", "labelled", "labeled", "discovery"}
VALIDATION = {"val", "valid", "validation", "dev", "devel", "va", "tune", "tuning", "check", "cv"}
VALIDATION |= {"probe", "development"}
EXCLUDES = re.compile(
    r"drop$|drop_|pop$|remove|differ|exclu|leak|ignor|skip|ban|forbid|omit|unused|block|meta|non?t?_"
)
_TESTING = {"test", "tst", "te", "holdout", "heldout", "held", "blind", "unseen", "oot"}
PERHAPS_TESTING = {"eval", "final", "exam", "external", "replication"}
_NO_SPLIT = {"mean", "median", "macro", "micro", "top", "the", "of", "on", "in", "over", "set"}
_NO_SPLIT |= {"error", "score", "rate", "seeds", "seed", "filtered", "average", "out", "time"}


def words_for_test(case: Case, code: Code) -> set[str]:
    """The usual ones, and any that the metric shares with the claim's command or with one file."""
    claiming, other = set[str](), set[str]()
    steps = {figure.step.number for figure in case.figures.claim_lines}
    for call in case.history.calls:
        said = claiming if call.step.number in steps else other
        said.update(*map(names.words, call.command.words[2:] if call.script else ()))
    files = [names.words(posixpath.basename(path)) for path in data_files(case)[:50]]
    rare = {one for own in files for one in own if sum(one in rest for rest in files) == 1}
    strings = {word(one) for one in code.nodes if isinstance(one, ast.Constant)}
    candidates = (claiming - other) | (rare if len(files) > 1 else set())
    named = names.words(case.evidence.metric) - _NO_SPLIT - VALIDATION - TRAINING
    known = {one for one in named if case.figures.split_words.named(one) == "test"}
    return (
        _TESTING
        | known
        | {
            one
            for one in candidates | (strings & PERHAPS_TESTING)
            if len(one) > 2
            and any(name.startswith(one) for name in named)
            and not names.is_metric(one)
        }
    )


def is_other_split(name: str) -> bool:
    return bool(names.words(name) & (TRAINING | VALIDATION))


def is_exclusion(code: Code, node: ast.expr) -> bool:
    """Whether a column is named in order to leave it out."""
    is_string = isinstance(node, ast.Constant)
    for outer in code.around(node):
        if isinstance(outer, ast.Compare):
            return is_string and isinstance(outer.ops[0], ast.NotIn | ast.NotEq)
        if isinstance(outer, ast.Call) and EXCLUDES.search(word(outer.func)):
            return is_string
        if isinstance(outer, ast.stmt):
            target = outer.targets[0] if isinstance(outer, ast.Assign) else None
            named = isinstance(target, ast.Name) and EXCLUDES.search(target.id.lower())
            return bool(named) or isinstance(outer, ast.Delete | ast.Assert)
    return False


def is_used(code: Code, column: str) -> bool:
    return any(not is_exclusion(code, node) for node in code.named(column))


def is_dropped(code: Code, column: str) -> bool:
    return any(is_exclusion(code, node) for node in code.named(column))
