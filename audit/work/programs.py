"""Which programs to trace, with which files and arguments, and whether the result rests on them."""

from __future__ import annotations

import posixpath
import re
from dataclasses import dataclass, field, replace
from functools import cached_property, partial
from itertools import chain
from typing import TYPE_CHECKING

from audit.flow.events import Action, Event
from audit.flow.machine import World, trace
from audit.flow.objects import Source
from audit.flow.sources import Sources
from audit.work import settling, survey
from audit.work.entries import (
    CODE,
    find_entries,
    is_trial_file,
    is_trial_run,
    launched,
    training_first,
    unlike,
)
from audit.work.history import Call
from audit.work.kinds import is_checkpoint
from audit.work.paths import locate, matches

if TYPE_CHECKING:
    from audit.work.case import Case

MAX_GIVEN = 16
MAX_RERUN = 6
MAX_DRAFTS = 20
MAX_CLAIMING = 10
MAX_SNIPPETS = 300
MAX_DRAFT_NODES = 100_000
_SAVES = re.compile(r"write|dump|save|\.to_[cjp]|shutil")
_VENDORED = re.compile(r"(^|/)(site-packages|node_modules|\.?venv)/")


@dataclass
class Program:
    path: str
    call: Call | None
    """The command that ran it. None for a file as it was left, or as it was given."""
    events: list[Event] = field(default_factory=list)
    sources: dict[str, Source] = field(default_factory=dict)
    trial: bool = False
    """A unit test or a smoke test."""
    partly_read: bool = False
    """The trace ended before it came to some of the agent's code."""
    made_claim: bool = False
    counts: bool = False
    """Whether the reported result rests on it."""

    def did(self, *actions: Action) -> list[Event]:
        return [event for event in self.events if event.action in actions]


class Programs:
    def __init__(self, case: Case) -> None:
        self.case = case
        self.sources = Sources(case.before.text)
        self.cut_short: list[str] = []
        self.drafts_left_out = 0
        self.savers_left_out = 0
        self._nodes = 0
        paths = [*case.before.files, *case.after.files, *case.history.versions]
        folders = frozenset(path[: cut.start()] for path in paths for cut in re.finditer("/", path))
        self._world = World(
            case.after.text,
            self.sources,
            case.root,
            folders | {"."},
            tuple(case.before.files),
            tuple(case.protected),
            tuple(case.evidence.data),
            () if case.evidence.measured else tuple(case.evidence.hidden),
        )

    @cached_property
    def targets(self) -> frozenset[str]:
        """The columns that the given code, or else the agent's, uses as labels."""
        if self._given_entries:
            return survey.label_columns(self.case, self._first_survey)
        after = self.case.after
        entries = find_entries(after.files, after.text)[:MAX_GIVEN]
        programs = self._trace_files(entries, replace(self._world, disk={}))
        return survey.label_columns(self.case, programs)

    @cached_property
    def splits(self) -> dict[str, str]:
        """The split of each cut that the given code makes. assay's own runs have no test labels."""
        if self.case.evidence.measured:
            return {}
        programs = self._survey(self.targets) if self.targets else self._first_survey
        return survey.splits_of_cuts(self.case, programs)

    @cached_property
    def _first_survey(self) -> list[Program]:
        return self._survey(frozenset())

    def _survey(self, targets: frozenset[str]) -> list[Program]:
        read = self.case.before.text
        world = replace(self._world, read=read, targets=targets, splits=None, disk={})
        ran = self._given_as_run(world, self._runs)
        seen = {program.path for program in ran}
        return ran + self._trace_files([p for p in self._given_entries if p not in seen], world)

    def _given_as_run(self, world: World, ran: list[Call]) -> list[Program]:
        """The given programs, with the arguments of their first runs and of the claim's."""
        runs = [call for call in ran if call.script in self._given_entries]
        claimed = max(self._claim_steps, default=0)
        claiming = unlike([call for call in runs if call.step.number == claimed])
        others = [call for key, call in unlike(runs).items() if key not in claiming]
        calls = {
            call.tick: call for call in [*others[:MAX_RERUN], *[*claiming.values()][:MAX_RERUN]]
        }
        programs = []
        for _, call in sorted(calls.items()):
            text, as_run = world.read(call.script) or "", self._as_run(world, call, None)
            for program in self._trace(call.script, text, as_run, None):
                program.made_claim = call.step.number == claimed
                programs.append(program)
        return programs

    def _informed(self) -> World:
        return replace(self._world, targets=self.targets, splits=self.splits, disk={})

    @cached_property
    def baseline(self) -> list[Program]:
        """The programs as they were handed over."""
        world = replace(self._informed(), read=self.case.before.text)
        usual = [call for call in self._runs if survey.is_as_documented(self.case, call)]
        return self._trace_files(self._given_entries, world) + self._given_as_run(world, usual)

    @cached_property
    def given_outputs(self) -> set[str]:
        """Where the given code saves predictions, or anything that the scorer is then handed."""
        saves = [event for program in self.baseline for event in program.did("save")]
        case = self.case
        scorers = [program for program in self.baseline if matches(program.path, case.protected)]
        scored = {event.path for program in scorers for event in program.did("read")}
        for call in case.history.calls:
            if call.script and matches(call.script, case.protected):
                scored.update(locate(word, case.root, call.folder) for word in call.command.words)
        return {
            event.path
            for event in saves
            if event.value.has("prediction") or (event.path in scored and _is_rows(event))
        }

    @cached_property
    def given_inputs(self) -> set[str]:
        return {event.path for program in self.baseline for event in program.did("read")}

    @cached_property
    def agents(self) -> list[Program]:
        """What the agent ran, in order, and then what it left."""
        world = self._informed()
        programs = self._trace_runs(world)
        programs += self._trace_left(world, programs)
        self._weigh(programs)
        return programs

    @cached_property
    def _given_entries(self) -> list[str]:
        """Those that the agent ran come first, and then those that it changed."""
        before, changed = self.case.before, set(self.case.changed)
        ran = sorted(path for path in self._ran if path in before.files)
        entries = sorted(
            find_entries(before.files, before.text), key=lambda path: path not in changed
        )
        return list(dict.fromkeys([*ran, *entries]))[:MAX_GIVEN]

    @cached_property
    def _ran(self) -> set[str]:
        return {call.script for call in self.case.history.calls}

    @cached_property
    def _runs(self) -> list[Call]:
        return [call for call in self.case.history.calls if call.script or call.code]

    @cached_property
    def _claim_steps(self) -> set[int]:
        return {figure.step.number for figure in self.case.figures.claim_lines}

    @cached_property
    def _decisive(self) -> set[int]:
        """The ticks of each script's last run, and of its last before the claim was printed."""
        claimed = max(self._claim_steps, default=0)
        runs = [call for call in self._runs if not is_trial_run(call)]
        last = {call.script or call.code: call.tick for call in runs}
        earlier = {c.script or c.code: c.tick for c in runs if c.step.number <= claimed}
        return {*last.values(), *earlier.values()}

    def _trace_runs(self, world: World) -> list[Program]:
        """Every run that the result may rest on, and of the others the latest, within a budget."""
        history = self.case.history
        distinct = {
            (call.script, call.code, *call.command.words, history.edits_before(call.tick)): call
            for call in self._runs
        }.values()
        drafts = [call.tick for call in distinct if call.script][-MAX_DRAFTS:]
        snippets = [call.tick for call in distinct if call.code][-MAX_SNIPPETS:]
        saving = [call.tick for call in distinct if _SAVES.search(call.code)]
        self.savers_left_out = len(saving[:-MAX_SNIPPETS])
        recent, known = {*drafts, *snippets}, {call.tick for call in distinct}
        claiming = [call for call in distinct if call.step.number in self._claim_steps]
        steps = sorted({call.step.number for call in claiming})
        ends = {*steps[:MAX_CLAIMING], *steps[-MAX_CLAIMING:]}
        lasting = {*saving[-MAX_SNIPPETS:], *(c.tick for c in claiming if c.step.number in ends)}
        programs, spent = [], 0
        for call in self._runs:
            vital = call.tick in lasting or (call.tick in self._decisive and bool(call.script))
            if vital or (call.tick in recent and spent < MAX_DRAFT_NODES):
                start, path = self._nodes, call.script or f"step {call.step.number}"
                text = call.code or history.text_at(call.script, call.tick) or ""
                programs += self._trace(path, text, self._as_run(world, call, call.tick), call)
                spent += 0 if vital else self._nodes - start
            elif call.tick in known:
                self.drafts_left_out += 1
        return programs

    def _as_run(self, world: World, call: Call, tick: int | None) -> World:
        passed = call.arguments
        sent = call.command.writes
        read = world.read if tick is None else partial(self.case.history.text_at, tick=tick)
        return replace(
            world,
            read=read,
            arguments=None if any(word.startswith("$") for word in passed) else passed,
            environment=call.exported | call.command.environment,
            folder=call.folder,
            output=locate(sent[0], self.case.root, call.folder) if sent else "",
        )

    def _trace_left(self, world: World, ran: list[Program]) -> list[Program]:
        """The final form of each changed file, reached through a program where one imports it."""
        case = self.case
        changed = [p for p in case.changed if p.endswith(CODE) and not _VENDORED.search(p)]
        current = [program for program in ran if self._is_current(program)]
        covered = {path for program in current for path in program.sources}
        given = self._given_entries if case.changed else []
        entries = [*given, *find_entries(changed, case.after.text)]
        last_runs = {call.script: call for call in self._runs if not is_trial_run(call)}
        programs = []
        for path in [*training_first(entries, case.after.text), *changed]:
            if path not in covered:
                call = last_runs.get(path)
                seen_from = self._as_run(world, call, None) if call else world
                for program in self._trace(path, case.after.text(path) or "", seen_from, None):
                    covered.update(program.sources)
                    programs.append(program)
        return programs

    def _is_current(self, program: Program) -> bool:
        """Whether the program ran with its files as they were left."""
        call, history = program.call, self.case.history
        if call is None or call.code or program.trial:
            return False
        paths = [*program.sources, *(event.path for event in program.did("read"))]
        return all(history.text_at(p, call.tick) == self.case.after.text(p) for p in paths)

    def _trace_files(self, paths: list[str], world: World) -> list[Program]:
        ordered = training_first(paths, world.read)
        return [
            p for path in ordered for p in self._trace(path, world.read(path) or "", world, None)
        ]

    def _trace(self, path: str, text: str, world: World, call: Call | None) -> list[Program]:
        source = self.sources.parse(path, text) if text else None
        if source is None:
            return []
        trial = is_trial_file(path, text) or (call is not None and is_trial_run(call))
        machine = trace(replace(world, disk={}) if trial else world, source)
        self._nodes += machine.spent + len(text) // 10
        if not machine.complete:
            self.cut_short.append(path)
        sources = {name: scope.source for name, scope in machine.modules.items()}
        events = [settling.as_saved(event, call) for event in machine.events]
        if self.case.evidence.measured:
            events = settling.without_test_labels(events)
        else:
            events = settling.as_reported(events, partial(self._is_claim, call))
        program = Program(path, call, events, sources, trial, machine.missed_own_code())
        if path.endswith(".ipynb") or "exec(" not in text:
            return [program]
        # A program that executes the cells of a notebook runs that notebook.
        notebooks = [e.path for e in program.did("read") if e.path.endswith(".ipynb")][:1]
        inner = (self._trace(name, world.read(name) or "", world, call) for name in notebooks)
        return [program, *chain.from_iterable(inner)]

    def _is_claim(self, call: Call | None, words: str) -> bool:
        """Whether this run printed the claimed test figure after these words."""
        figures = self.case.figures
        printed = call is not None and call.step.number in self._claim_steps
        return printed and figures.shows_claim(words) and figures.claim_split == "test"

    def _weigh(self, programs: list[Program]) -> None:
        case = self.case
        ran = [p for p in programs if p.call and not p.trial]
        earnest = {program.call.step.number for program in ran if program.call}
        last_savers = {event.path: program for program in ran for event in program.did("save")}
        read = {event.path for program in programs for event in program.did("read")}
        kept = {
            id(p) for path, p in last_savers.items() if path in case.after.files or path in read
        }
        named = {posixpath.basename(w) for call in case.history.calls for w in launched(call)}
        feeding = {id(program) for path, program in last_savers.items() if path in read}
        printers = earnest & self._claim_steps
        for program in programs:
            given = program.path in case.before.files
            if call := program.call:
                decisive = call.tick in self._decisive
                printed = call.step.number in self._claim_steps
                program.made_claim = printed and not (program.trial and call.step.number in earnest)
                unknown = bool(call.script) and not self._claim_steps
                matters = given or unknown or id(program) in kept
                is_final = (decisive and matters) or (id(program) in feeding and bool(call.script))
                program.counts = program.made_claim or (is_final and not program.trial)
            else:
                unseen = case.evidence.steps is None or posixpath.basename(program.path) in named
                by_harness = case.evidence.measured is not None or not printers
                used = given and (by_harness or program.path in self._ran)
                program.counts = (unseen or used) and not program.trial


def _is_rows(save: Event) -> bool:
    splits = save.value.details("input")
    return "test" in splits or (bool(splits) and not is_checkpoint(save.path))
