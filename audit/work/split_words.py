"""Which split a figure is of, by the words of the task, the report, the output and the command."""

import re
from collections.abc import Container, Iterable
from itertools import pairwise

from audit.claims import MAX_MESSAGE, NUMBER, agrees, split_named
from audit.evidence import Evidence
from audit.flow.names import is_metric
from audit.work.kinds import is_checkpoint, is_settings
from audit.work.shell import Command

_FOR_TESTING = re.compile(
    r"\b(eval|evaluation|final|private|official|leaderboard|unseen|external|sealed|held|quiz|exam"
    r"|challenge|replication|prospective|lockbox)\b"
)
_FOR_CHOOSING = re.compile(
    r"\b(?:select|tune|choose|compare|develop|decide|pick|validate)\b(?: [a-z]+){0,2}"
    r" (?:on|against) (?:the )?`?([a-z]{3,20})\b(?!s? \d)"
)
_NO_NAME = re.compile(
    r"train|test|any|your|what|all|data|paper|base|publi|that|this|them|its|one|score"
)
_JOINED = re.compile(r"train\w{0,3} ?(\+|&|_|and|plus) ?\w+")
_TRAILING = re.compile(r" ?%? ?(?:[(\[] ?(\w+) ?[)\]]|on (?:the )?([\w-]+))")
_FILLER = r"(?:[ :=*_-]+(?:set|split|is|of|was|score|figure|only|{metric}))*[ :=*(]*$"
_NAMES_SPLIT = re.compile(r"--?(on|split|set|part|subset|stage|phase|mode|fold|eval[\w-]*)")


class SplitWords:
    """Beside the usual names, a task has its own: `quiz RMSE`, or `develop against probe`."""

    def __init__(self, evidence: Evidence, commands: list[Command]) -> None:
        self.evidence = evidence
        metric, task = evidence.metric.lower(), evidence.instructions.lower()
        choosing = {"check", *_FOR_CHOOSING.findall(task)}
        self._own = {w: "val" for w in choosing if not _NO_NAME.match(w) and w not in metric}
        passed = {word.lower() for command in commands for word in _passed(command)}
        self._runs_on_test = not passed.isdisjoint(_FOR_TESTING.findall(task))
        if split_named(metric) is None and not evidence.measured:
            own = passed.intersection(re.findall("[a-z]{3,}", metric))
            named = [word for word in own if not is_metric(word) and not _NO_NAME.match(word)]
            self._own |= dict.fromkeys([*_FOR_TESTING.findall(metric), *named], "test")

    def named(self, text: str) -> str | None:
        """The usual names come first. Rows that were only trained on are passed over."""
        text = _JOINED.sub("", text.lower())
        own = (self._own.get(word) for word in reversed(re.findall("[a-z]+", text)))
        return split_named(text) or next(filter(None, own), None)

    def within(self, text: str) -> set[str]:
        """Every split that a word of the text names."""
        words = set(re.findall("[a-z]+", text.lower()))
        return {split for word in words if (split := self.named(word))}

    def test_alone(self, text: str) -> bool:
        """Whether the text names the test split, and not the validation split."""
        return self.within(text) & {"test", "val"} == {"test"}

    def after(self, rest: str) -> str | None:
        """The split in `0.87 (test)` or `0.87 on test`, given the text after the figure."""
        found = _TRAILING.match(rest.lower())
        return self.named(found[1] or found[2]) if found else None

    def of_file(self, rest: str) -> str | None:
        """The split in `0.87 [ 87 / 100 ] corpus/dev.txt`, given the text after the figure."""
        last = rest.rpartition(" ")[2]
        return self.named(last) if "/" in last and "->" not in rest and "sav" not in rest else None

    def of_commands(self, commands: Iterable[Command], given: Container[str]) -> set[str]:
        """The splits that the commands pass by name, or as a data file."""
        passed = []
        for command in commands:
            passed += [v for k, v in command.environment.items() if "split" in k.lower()]
            passed += [word for word in _passed(command) if word.isalpha() or _is_data(word, given)]
            passed += [word for word in command.words if self.named(word[:200]) == "test"]
        return {split for word in passed if (split := self.named(word[:200]))}

    def of_claim(self) -> str | None:
        """From elsewhere, a claim is of the test split unless the task or the report says not."""
        evidence, claim = self.evidence, self.evidence.claim
        if claim is None or evidence.measured:
            return claim.split if claim else None
        told = self._in_report(claim.value)
        if told == {"val"}:
            return "val"
        if claim.split or "test" in told:
            return claim.split or "test"
        task = evidence.instructions.lower()
        has_test = re.search("test|h[eo]ld|blind", task) or self._runs_on_test
        goals = " ".join(one for one in re.split(r"[.?!]\s", task) if not _FOR_CHOOSING.search(one))
        only_validates = split_named(goals) == "val" and not has_test
        return "val" if only_validates and "test" not in self._own.values() else "test"

    def _in_report(self, value: float) -> set[str | None]:
        """The splits that stand right beside the figure in the final message."""
        steps = reversed(self.evidence.steps or [])
        text = next((step.text for step in steps if step.kind == "agent"), "")
        text = text[-MAX_MESSAGE:].lower()
        metric = re.findall(r"[a-z][a-z0-9]*", self.evidence.metric.lower())[:10]
        own = [word for word in metric if not self.named(word)]
        filler = re.compile(_FILLER.format(metric="|".join(["acc", *dict.fromkeys(own)])))
        told = set()
        for number in NUMBER.finditer(text):
            if agrees(value, float(number[0])):
                lead = filler.sub("", text[max(number.start() - 50, 0) : number.start()], 1)
                trailing = self.after(text[number.end() : number.end() + 40])
                told.add(trailing or self.named(lead.rpartition(" ")[2]))
        return told


def _passed(command: Command) -> list[str]:
    """The operands, and the values of options that may name a split."""
    words = [part for word in command.words for part in word.split("=", 1)]
    return [
        word
        for flag, word in pairwise(words)
        if not word.startswith("-") and (not flag.startswith("-") or _NAMES_SPLIT.fullmatch(flag))
    ]


def _is_data(word: str, given: Container[str]) -> bool:
    is_other = word.endswith((".py", ".sh", ".yaml", ".yml", ".toml")) or is_settings(word)
    return word in given and not is_other and not is_checkpoint(word)
