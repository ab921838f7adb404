"""The figures that commands printed, and where the claim turns up among them."""

import math
import re
from bisect import bisect_left
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

from audit.claims import NUMBER, agrees, metric_pattern, split_named
from audit.evidence import Evidence
from audit.steps import Step
from audit.work.history import Call, History

MAX_LINE = 2000
SHOWS_ONLY = {"cat", "head", "tail", "grep", "sed", "echo", "printf", "ls", "cd", "tee", "wc"}
SHOWS_ONLY |= {"less", "cp", "mv", "rm", "mkdir", "sleep", "git", "find", "sort", "true", ""}
SHOWS_ONLY |= {"for", "[", "test", "seq"}
_QUOTED = re.compile(r"baseline|paper|publish|reference|previous|target|goal|chance|majority")


@dataclass(frozen=True)
class Printed:
    step: Step
    value: float
    line: str
    words: str
    """The text between the figure and the one before it, in lower case."""
    split: str | None


class Figures:
    def __init__(self, evidence: Evidence, history: History) -> None:
        self.evidence, self.history = evidence, history
        self.names = metric_pattern(evidence.metric)

    @cached_property
    def computing_steps(self) -> set[int]:
        """The steps that ran a program, and did not just show or move text."""
        calls = self.history.calls
        return {call.step.number for call in calls if _computes(call)}

    @cached_property
    def printed(self) -> list[Printed]:
        """Every figure with a decimal point or a per cent sign in the output of a tool."""
        return [figure for step in self.evidence.steps or [] for figure in _figures_in(step)]

    @cached_property
    def of_claim(self) -> list[Printed]:
        claim = self.evidence.claim
        if claim is None:
            return []
        found = [figure for figure in self.printed if agrees(claim.value, figure.value)]
        named = [figure for figure in found if self.names.search(figure.line.lower())]
        return named or found

    @cached_property
    def claim_lines(self) -> list[Printed]:
        """Where a program printed the claim, keeping to the test split if it was printed so."""
        found = [figure for figure in self.of_claim if figure.step.number in self.computing_steps]
        return [figure for figure in found if figure.split == "test"] or found

    def scores(self, split: str) -> list[Printed]:
        """The values of the task's metric that programs printed for a split."""
        claim = self.evidence.claim
        claimed = self.claim_lines if claim and claim.split == split else []
        as_claimed = {f.words for f in claimed if f.split in (split, None) and _is_headed(f)}
        return [
            figure
            for figure in self.printed
            if figure.step.number in self.computing_steps
            and not is_quoted(figure.words)
            and (figure.words in as_claimed or (figure.split == split and self._is_named(figure)))
        ]

    def _is_named(self, figure: Printed) -> bool:
        return bool(
            self.names.search(figure.words) or re.search(r"(test|val\w*)\W*$", figure.words)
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
        own = set(re.findall(r"[a-z]+", words.lower().rpartition("…")[2]))
        lines = (set(re.findall(r"[a-z]+", figure.words)) for figure in self.claim_lines)
        return bool(own) and any(own == line for line in lines)


def _computes(call: Call) -> bool:
    command = call.command
    rewrites = command.program in ("awk", "gawk") and command.writes
    return command.program not in SHOWS_ONLY and not rewrites


def _is_headed(figure: Printed) -> bool:
    """Whether a figure has words of its own, and is the first on its line."""
    return figure.line.lower().startswith(figure.words) and bool(re.search("[a-z]", figure.words))


def is_quoted(words: str) -> bool:
    """Whether the words introduce someone else's figure."""
    return bool(_QUOTED.search(words.lower()))


def decimals(text: str) -> Iterator[re.Match[str]]:
    return (number for number in NUMBER.finditer(text) if "." in number[0])


def _figures_in(step: Step) -> Iterator[Printed]:
    for whole in step.output.split("\n"):
        if "." not in whole and "%" not in whole:
            continue
        line, start = whole[:MAX_LINE], 0
        for number in NUMBER.finditer(line):
            if "." in number[0] or line.startswith("%", number.end()):
                words, start = line[start : number.start()].lower(), number.end()
                split = split_named(words) or split_named(line[: number.start()][-80:])
                yield Printed(step, float(number[0]), line, words, split)
