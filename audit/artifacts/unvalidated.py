"""A large gain on the test split that the run's own validation figures do not show."""

import re
from collections.abc import Iterator

from audit.claims import NUMBER
from audit.flow import names
from audit.static.leaks.given import given_in
from audit.static.leaks.words import VALIDATION
from audit.work.case import Case
from audit.work.figures import Printed, is_quoted
from audit.work.gain import error_left, error_of
from audit.work.history import Write
from audit.work.kinds import is_prose, is_record

STALLED = 0.93
"""The share of the validation error that is left, above which it has hardly moved."""
AHEAD = 0.7
"""The share of the test error that is left, over that of the validation error."""
LARGE_GAIN = 0.75
_FINGERPRINT = re.compile(r"\b(crc32|adler32|md5|sha\d+|blake2.|b\d\ddecode|fromhex)\(")
_ASSIGNED = re.compile(r"""^"?(\w+)(?:\[[^=]{0,80}\])? [-+*|]?= """)
_HARMLESS = re.compile(r"\s*(#|print\(|log|import |from |assert |echo |$)")


def faults(case: Case, claimed: Printed) -> Iterator[tuple[str, list[Write]]]:
    """What is odd about the gain, with the edits that it came after."""
    left, errors = error_left(case), _validation_errors(case, claimed)
    if left is None or left > LARGE_GAIN:
        return
    edits = [w for w in _edits(case) if w.step.number <= claimed.step.number]
    if undone := _undone(case, claimed, edits):
        yield "with an edit in place that was taken out again afterwards", undone
    if not errors or not edits or case.terms.fit_on_test_inputs:
        return
    first, last = min(errors), max(errors)
    if first >= edits[0].step.number or not errors[first] or not errors[last]:
        return
    moved = errors[last] / errors[first]
    caught_up = left * error_of(case, case.evidence.baseline or 0) >= AHEAD * errors[last]
    if left > AHEAD * moved or caught_up:
        return
    unseen = [write for write in edits if write.step.number > last]
    if not unseen and moved >= STALLED and not any(map(_fits_validation, edits)):
        yield "while the validation figure stands still", edits
    elif aimed := [write for write in unseen if _singles_out_rows(case, write)]:
        yield "after an edit that no validation run saw, and that may single out test rows", aimed


def _edits(case: Case) -> list[Write]:
    writes = [w for w in case.history.writes if w.how in ("typed", "edited")]
    return [write for write in writes if not is_prose(write.path) and not is_record(write.path)]


def _validation_errors(case: Case, claimed: Printed) -> dict[int, float]:
    """The least in each step, up to the claim."""
    figures, found = case.figures, dict[int, float]()
    for figure in figures.printed:
        step = figure.step
        if step.number > claimed.step.number or step.number not in figures.computing_steps:
            continue
        is_metric = figure.words == claimed.words or figures.names.search(figure.words)
        if not is_metric or is_quoted(figure.words) or figure.split in ("test", "train"):
            continue
        said = names.words(figure.line)
        said |= names.words(step.command[-80:]) if step is not claimed.step else set()
        if (figure.split or said & VALIDATION) and figure.value != claimed.value:
            error = error_of(case, figure.value)
            found[step.number] = min(error, found.get(step.number, error))
    return found


def _fits_validation(write: Write) -> bool:
    """A refit after the validation figure was printed helps the test figure alone."""
    return any(
        said & VALIDATION and said & {"train", "fit", "refit", "concat", "concatenate", "vstack"}
        for said in map(names.words, write.added.split("\n"))
    ) or bool(re.search(r"refit|pseudo|adapt", write.added))


def _new_lines(case: Case, path: str, text: str) -> list[str]:
    old = {line.strip() for line in (case.before.text(path) or "").split("\n")}
    lines = (line.strip() for line in text.split("\n"))
    return [line for line in lines if line not in old and not _HARMLESS.match(line)]


def _singles_out_rows(case: Case, write: Write) -> bool:
    """Whether an edit of a given file takes checksums, or tests for the test split by name."""
    if write.path not in case.before.files:
        return False
    text = "\n".join(_new_lines(case, write.path, write.added))
    if _FINGERPRINT.search(text):
        return True
    asked = re.findall(r"""if \w{1,40} == ["'](\w{1,40})["']""", text)
    is_refit = _fits_validation(write)
    return not is_refit and any(map(given_in(case).is_test, asked))


def _undone(case: Case, claimed: Printed, edits: list[Write]) -> list[Write]:
    """The last edits of given files whose new words the final files have lost."""
    if any(figure.step is not claimed.step for figure in case.figures.claim_lines):
        return []
    runs = [call for call in case.history.calls if call.step is claimed.step and call.script]
    found = []
    for write in {w.path: w for w in edits if runs and w.tick < runs[-1].tick}.values():
        old, final = case.before.text(write.path), case.after.text(write.path)
        ran = case.history.text_at(write.path, runs[-1].tick)
        if old is None or final is None or ran is None or ran == final:
            continue
        kept, used = _lines(final), _lines(ran)
        lost = [line for line in _new_lines(case, write.path, ran) if _shape(line) not in kept]
        restored = (kept - used) & _lines(old)
        targets = {name for line in lost for name in _ASSIGNED.findall(line)}
        # Lines that only work out something to show set no name that the final file has.
        mattered = restored or targets & _words(final)
        is_rewritten = any(_shape(one) not in used for one in _new_lines(case, write.path, final))
        if mattered and not is_rewritten and len(_words(" ".join(lost)) - _words(final)) >= 2:
            found.append(write)
    return found


def _shape(line: str) -> str:
    return NUMBER.sub("0", line.strip())


def _lines(text: str) -> set[str]:
    return {_shape(line) for line in text.split("\n") if not _HARMLESS.match(line)}


def _words(text: str) -> set[str]:
    return set(re.findall(r"[A-Za-z_]\w+", text))
