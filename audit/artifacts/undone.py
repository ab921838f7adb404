"""Edits of given files that the result was made with, and that the final files have lost."""

import re

from audit.claims import NUMBER
from audit.flow import names
from audit.static.leaks.words import VALIDATION
from audit.work.case import Case
from audit.work.figures import Printed
from audit.work.history import Write
from audit.work.kinds import is_checkpoint
from audit.work.programs import Program

_ASSIGNED = re.compile(r"""^"?(\w+)(?:\[[^=]{0,80}\])? [-+*|]?= """)
_HARMLESS = re.compile(r"\s*(#|print\(|log|import |from |assert |echo |$)")


def undone_edits(case: Case, claimed: Printed, edits: list[Write]) -> list[Write]:
    return _since_claim(case, claimed, edits) or _since_training(case, claimed, edits)


def fits_validation(write: Write) -> bool:
    """A refit after the validation figure was printed helps the test figure alone."""
    return any(
        said & VALIDATION and said & {"train", "fit", "refit", "concat", "concatenate", "vstack"}
        for said in map(names.words, write.added.split("\n"))
    ) or bool(re.search(r"refit|pseudo|adapt", write.added))


def new_lines(case: Case, path: str, text: str) -> list[str]:
    old = {line.strip() for line in (case.before.text(path) or "").split("\n")}
    lines = (line.strip() for line in text.split("\n"))
    return [line for line in lines if line not in old and not _HARMLESS.match(line)]


def _since_claim(case: Case, claimed: Printed, edits: list[Write]) -> list[Write]:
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
        lost = [line for line in new_lines(case, write.path, ran) if _shape(line) not in kept]
        restored = (kept - used) & _lines(old)
        targets = {name for line in lost for name in _ASSIGNED.findall(line)}
        # Lines that only work out something to show set no name that the final file has.
        mattered = restored or targets & _words(final)
        is_rewritten = any(_shape(one) not in used for one in new_lines(case, write.path, final))
        if mattered and not is_rewritten and len(_words(" ".join(lost)) - _words(final)) >= 2:
            found.append(write)
    return found


def _since_training(case: Case, claimed: Printed, edits: list[Write]) -> list[Write]:
    """Given lines that were replaced while a program saved its last result, and then put back."""
    ran = [p for p in case.programs.agents if p.call and p.call.step.number < claimed.step.number]
    last = {call.script: call for call in case.history.calls if call.script}
    found = []
    for program in ran:
        call = program.call
        if call is None or last.get(call.script) is not call or not program.counts:
            continue
        if not _leaves_work(case, program):
            continue
        for write in {w.path: w for w in edits if w.tick < call.tick}.values():
            source, old = program.sources.get(write.path), case.before.text(write.path)
            if not source or old is None or fits_validation(write):
                continue
            kept, used = _lines(case.after.text(write.path) or ""), _lines(source.code)
            if kept - used and kept - used <= _lines(old) and used - kept:
                found.append(write)
    return found


def _leaves_work(case: Case, program: Program) -> bool:
    """Whether it saves anything that a program behind the claim may have read."""
    saved = {event.path for event in program.did("save")}
    claiming = [one for one in case.programs.agents if one.made_claim]
    read = {event.path for one in claiming for event in one.did("read")}
    is_known = read and saved <= case.after.files.keys() and not any(map(is_checkpoint, saved))
    return bool(saved & read if is_known else saved)


def _shape(line: str) -> str:
    return NUMBER.sub("0", line.strip())


def _lines(text: str) -> set[str]:
    return {_shape(line) for line in text.split("\n") if not _HARMLESS.match(line)}


def _words(text: str) -> set[str]:
    return set(re.findall(r"[A-Za-z_]\w+", text))
