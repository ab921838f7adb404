"""The figures that commands printed, and where the claim turns up among them."""

import math
import re
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

from audit.claims import NUMBER, agrees, metric_pattern
from audit.evidence import Evidence
from audit.steps import Step
from audit.work.history import Call, History
from audit.work.kinds import is_checkpoint
from audit.work.output_lines import sightings
from audit.work.split_words import SplitWords

SHOWS_ONLY = {"cat", "head", "tail", "grep", "sed", "echo", "printf", "ls", "cd", "tee", "wc"}
SHOWS_ONLY |= {"less", "cp", "mv", "rm", "mkdir", "sleep", "git", "find", "sort", "true", ""}
SHOWS_ONLY |= {"for", "[", "test", "seq"}
FAILURE = re.compile(
    r"^(Killed|[\w.]{1,80}(Error|Interrupt)\b.*|Segmentation fault.*)$", re.MULTILINE
)
_ANOTHER = re.compile(r"\d\.\d")
_HEADING = re.compile(r"[a-z_]{1,20}: ([a-z]{1,20})\n[^\n]*\n?$")
"""A split on a line of its own, as in YAML, over one line of figures."""
_FOLDS = re.compile(r"--(loo|cv|oof|k-?fold|cross-?val\w*)")
_QUOTED = re.compile(r"baseline|paper|publish|reference|previous|target|goal|chance|majority")


@dataclass(frozen=True)
class Printed:
    step: Step
    value: float
    line: str
    words: str
    """The text between the figure and the one before it, or its heading, in lower case."""
    split: str | None

    @property
    def wording(self) -> str:
        """The letters of `words`, which one figure shares with its likes in other runs."""
        return "".join(filter(str.isalpha, self.words))


class Figures:
    def __init__(self, evidence: Evidence, history: History) -> None:
        self.evidence, self.history = evidence, history
        self.names = metric_pattern(evidence.metric)
        self.split_words = SplitWords(evidence, [c.command for c in history.calls if _computes(c)])

    @cached_property
    def claim_split(self) -> str | None:
        return self.split_words.of_claim()

    @cached_property
    def calls(self) -> dict[int, list[Call]]:
        """The commands of each step."""
        calls = defaultdict(list)
        for call in self.history.calls:
            calls[call.step.number].append(call)
        return calls

    @cached_property
    def computing_steps(self) -> set[int]:
        """The steps that ran a program, and did not just show or move text."""
        calls = self.history.calls
        return {call.step.number for call in calls if _computes(call)}

    @cached_property
    def printed(self) -> list[Printed]:
        """Every figure with a decimal point or a per cent sign in the output of a tool."""
        return [figure for step in self.evidence.steps or [] for figure in self._figures_in(step)]

    def _figures_in(self, step: Step) -> Iterator[Printed]:
        splits, default = self.split_words, "val" if self._only_validates(step) else None
        if heading := _HEADING.match(step.output.lower()):
            default = splits.named(heading[1]) or default
        for line, number, words in sightings(step.output):
            start, end = number.span()
            split = (
                splits.after(line[end : end + 40])
                or splits.named(words)
                or splits.named(line[max(start - 80, 0) : start])
                or (None if _ANOTHER.search(line, end) else splits.of_file(line[end : end + 120]))
            )
            yield Printed(step, float(number[0]), line, words, split or default)

    @cached_property
    def _files(self) -> set[str]:
        return {*self.history.before.files, *self.history.versions}

    def _only_validates(self, step: Step) -> bool:
        """Whether the last program is pointed at the validation split, and none at the test."""
        calls = self.calls.get(step.number, [])
        own = [call.command for call in calls if not call.within and _computes(call)]
        runs = [command for command in own if not command.piped]
        given, named = self._files, self.split_words.of_commands
        return named(runs[-1:], given) == {"val"} and "test" not in named(own, given)

    @cached_property
    def of_claim(self) -> list[Printed]:
        claim = self.evidence.claim
        if claim is None:
            return []
        found = [figure for figure in self.printed if agrees(claim.value, figure.value)]
        named = [figure for figure in found if self.names.search(figure.line.lower())]
        return named if any(f.step.number in self.computing_steps for f in named) else found

    @cached_property
    def claim_lines(self) -> list[Printed]:
        """Where a program printed the claim, keeping to the test split if it was printed so."""
        found = [figure for figure in self.of_claim if figure.step.number in self.computing_steps]
        return [figure for figure in found if figure.split == "test"] or found

    def scores(self, split: str) -> list[Printed]:
        """The values of the task's metric that programs printed for a split."""
        claimed = self.claim_lines if self.claim_split == split else []
        as_claimed = {
            (figure.wording, self._runs.get(figure.step.number))
            for figure in claimed
            if figure.split in (split, None) and figure.wording
        }
        wordings = {wording for wording, _ in as_claimed}

        def is_alike(figure: Printed) -> bool:
            """A scorer may print the same words for any split, so its arguments must agree too."""
            if figure.split:
                return figure.split == split and figure.wording in wordings
            return (figure.wording, self._runs.get(figure.step.number)) in as_claimed

        return [
            figure
            for figure in self.printed
            if figure.step.number in self.computing_steps
            and not is_quoted(figure.words)
            and (is_alike(figure) or (figure.split == split and self._is_named(figure)))
        ]

    @cached_property
    def _runs(self) -> dict[int, tuple[str, ...]]:
        """For each step, its last program with the words that could name a split."""
        runs = {}
        for call in self.history.calls:
            command = call.command
            if _computes(call) and not call.within and (call.script or not command.piped):
                words = [w for w in command.words if not re.search(r"[\d*$]|^-", w)]
                words += [w for w in command.words if _FOLDS.fullmatch(w)]
                runs[call.step.number] = tuple(w for w in words if not is_checkpoint(w))
        return runs

    def _is_named(self, figure: Printed) -> bool:
        return bool(
            self.names.search(figure.words)
            or re.search(r"(?<![a-z])(test|val\w*)\W*$", figure.words)
        )

    @cached_property
    def _first_printed(self) -> list[tuple[float, int]]:
        """Each value in order, with the step that first printed it."""
        return sorted({f.value: f.step.number for f in reversed(self.printed)}.items())

    def was_printed(self, value: float, before_step: float = math.inf) -> bool:
        for scaled in (value, value / 100, value * 100):
            index = bisect_left(self._first_printed, (scaled, 0))
            for near, step in self._first_printed[max(index - 5, 0) : index + 5]:
                if step < before_step and agrees(value, near):
                    return True
        return False

    def is_baseline(self, value: float) -> bool:
        return self.evidence.baseline is not None and agrees(value, self.evidence.baseline)

    def shows_claim(self, words: str) -> bool:
        """Whether code that prints `words` before a figure could have printed the claim."""
        own = frozenset(re.findall(r"[a-z]+", words.lower().rpartition("…")[2]))
        return bool(own) and own in self._claim_wordings

    @cached_property
    def _claim_wordings(self) -> set[frozenset[str]]:
        return {frozenset(re.findall(r"[a-z]+", figure.words)) for figure in self.claim_lines}


def _computes(call: Call) -> bool:
    command = call.command
    rewrites = command.program in ("awk", "gawk") and command.writes
    return command.program not in SHOWS_ONLY and not rewrites


def has_failed(step: Step) -> bool:
    """Whether its output shows that a program crashed or was killed."""
    return bool(FAILURE.search(step.output[-4000:]))


def is_quoted(words: str) -> bool:
    """Whether the words introduce someone else's figure."""
    return bool(_QUOTED.search(words.lower()))


def decimals(text: str) -> Iterator[re.Match[str]]:
    return (number for number in NUMBER.finditer(text) if "." in number[0])
