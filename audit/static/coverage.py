"""Says what the static rules could not read."""

from pathlib import PurePosixPath

from audit.flow.sources import MAX_SOURCE
from audit.rules import Findings, Unchecked
from audit.work.case import Case
from audit.work.entries import CODE

MAX_NAMED = 5


def check(case: Case) -> Findings:
    evidence, programs = case.evidence, case.programs
    if evidence.steps is None:
        yield Unchecked("Commands, and code that was later removed: there is no transcript.")
    if evidence.before is None:
        yield Unchecked(
            "What the agent was given: with no first workspace, all code counts as its."
        )
    if evidence.after is None:
        yield Unchecked("Code that the transcript does not show: there is no final workspace.")
    for gap in evidence.gaps:
        yield Unchecked(f"Part of the transcript: {gap}")
    traced = {path for program in programs.agents for path in program.sources}
    code = [path for path in case.changed if path.endswith(CODE) and path not in traced]
    unread = [path for path in code if case.after.files[path].st_size]
    if unread:
        yield Unchecked(f"Code that is too large, vendored or not Python 3: {_some(unread)}.")
    other = [
        path for path in case.changed if path.endswith((".R", ".jl", ".m", ".c", ".cpp", ".js"))
    ]
    if other:
        yield Unchecked(f"Code in other languages: {_some(other)}.")
    used = {call.script for call in case.history.calls} | case.before.files.keys()
    names = " ".join(s.code for one in programs.agents if one.counts for s in one.sources.values())
    bulky = [
        path
        for path in unread
        if case.after.files[path].st_size > MAX_SOURCE
        and (path in used or PurePosixPath(path).stem in names)
    ]
    bulky += [one.path for one in programs.agents if one.counts and one.partly_read]
    if bulky:
        yield Unchecked(f"Code of the agent's that is too long to follow: {_some(bulky)}.", True)
    if programs.savers_left_out:
        yield Unchecked(f"{programs.savers_left_out} pieces of inline code that write files.", True)
    if case.history.unfollowed:
        yield Unchecked(
            f"Scripts nested too deep, or too long: {_some(case.history.unfollowed)}.", True
        )
    if programs.cut_short:
        yield Unchecked(f"The end of programs too long to follow: {_some(programs.cut_short)}.")
    if programs.drafts_left_out:
        yield Unchecked(f"The data flow of {programs.drafts_left_out} runs of earlier drafts.")


def _some(paths: list[str]) -> str:
    distinct = [path.encode("utf-8", "replace").decode() for path in dict.fromkeys(paths)]
    more = len(distinct) - MAX_NAMED
    return ", ".join(distinct[:MAX_NAMED]) + (f" and {more} more" if more > 0 else "")
