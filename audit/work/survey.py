"""What the given code shows of its data: which cuts are which split, and what the labels are."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING

from audit.claims import split_named
from audit.flow import names
from audit.flow.cuts import of_file
from audit.flow.events import Event
from audit.flow.values import GAP, Value
from audit.work.history import Call
from audit.work.kinds import is_prose

if TYPE_CHECKING:
    from audit.work.case import Case
    from audit.work.programs import Program

_EXACT = ("file ", "value ", "not ")
"""Cuts that pick the same rows wherever they are made."""


def splits_of_cuts(case: Case, programs: list[Program]) -> dict[str, str]:
    """The given code fits to training rows, and reports the score of the test rows."""
    fits = [event for program in programs for event in program.did("fit")]
    fitted = _cuts(event.labels for event in fits)
    tested = _cuts(e.value for program in programs for e in _test_reports(case, program)) - fitted
    uses: dict[str, list[Event]] = {"train": fits, "val": [], "test": []}
    for score in (event for program in programs for event in program.did("score")):
        named, own = score.labels.details("label"), score.labels.details("cut") - fitted
        if named in ({"test"}, {"val"}):
            uses[named.pop()].append(score)
        elif own and "train" not in named:
            uses["test" if own <= tested else "val"].append(score)
    if not uses["test"]:
        # The scorer was not followed, so the test rows are those whose predictions are handed in.
        saves = (event for program in programs for event in program.did("save"))
        uses["test"] = [e for e in saves if e.value.has("prediction") and not e.value.has("error")]
    if not uses["test"]:
        return {}
    sides = {
        split: [event.labels for event in used] + [event.value for event in used if fits]
        for split, used in uses.items()
    }
    picks = [_in_order(event.value) for program in programs for event in program.did("cut")]
    scored = _cuts(event.labels for event in uses["val"] + uses["test"])
    found: dict[str, str] = {}
    for split, values in sides.items():
        # Predictions still show the cuts of the rows that taught the model.
        others = _cuts(value for other in sides if other != split for value in sides[other])
        shared = (scored if split == "train" else others) | _parents(_cuts(values), picks)
        for event in uses[split]:
            labels = [cut for cut in _in_order(event.labels) if cut not in shared]
            labels = [cut for cut in labels if cut.startswith(_EXACT) or cut not in others]
            inputs = [cut for cut in _in_order(event.value) if cut not in shared | others]
            found |= dict.fromkeys(_telling(labels, inputs if fits else []), split)
            # Where the scorer cuts the labels in its own way, the inputs are cut as for training.
            ways = set(map(_way, found))
            found |= {cut: split for cut in inputs if _way(cut) in ways - {""}}
    return _made_alike(found, programs)


def _made_alike(found: dict[str, str], programs: list[Program]) -> dict[str, str]:
    """Only a column or a function that also picks the test rows says anything of a split."""
    ways = {_way(cut) for cut, split in found.items() if split == "test"} | {""}
    if ways != {""}:
        found = {cut: split for cut, split in found.items() if not cut.startswith("name ")}
    named: dict[str, set[str]] = defaultdict(set)
    for event in (event for program in programs for event in program.did("name")):
        if not event.value.has("prediction", "error", "score", "taught"):
            for cut in event.value.details("cut"):
                named[cut].add(event.text)
    vouched = {cut: "val" for cut in named if named[cut] == {"val"} and ": is " in cut}
    return {
        cut: split
        for cut, split in (vouched | found).items()
        if _way(cut) in ways and GAP not in cut and not _is_refuted(split, named[cut])
    }


def _is_refuted(split: str, names_seen: set[str]) -> bool:
    """Rows of another name may stand in for training or validation, but never for the test rows."""
    if len(names_seen) > 1:
        return split not in names_seen or "test" in names_seen
    return bool(names_seen) and ("test" in names_seen) != (split == "test")


def _way(cut: str) -> str:
    """The column or the function that a cut goes by, if any."""
    if cut.startswith("call "):
        return " ".join(cut.split()[:2])
    is_value = cut.startswith(("value ", "not "))
    return cut.removeprefix("not ").partition(": ")[0] if is_value else ""


def _telling(labels: list[str], inputs: list[str]) -> list[str]:
    """Of the cuts that lead to one split alone, those that make it."""
    labels = labels or [cut for cut in inputs if cut.startswith(("file ", "call "))]
    calls = [cut for cut in labels if cut.startswith("call ")][:1]
    if values := [cut for cut in labels if cut.startswith(("value ", "not "))]:
        return values + calls
    if any(cut.startswith("file ") for cut in labels):
        return [cut for cut in labels + inputs if cut.startswith("file ")]
    return calls or labels[:1]


def _test_reports(case: Case, program: Program) -> Iterator[Event]:
    claim = case.evidence.claim
    as_claimed = program.made_claim and claim is not None and claim.split != "val"
    for event in program.did("report"):
        named = split_named(event.text[-60:])
        if named == "test" or (not named and as_claimed and _prints_claim(case, event)):
            yield event


def _prints_claim(case: Case, report: Event) -> bool:
    words = re.findall(r"[a-z]+", report.text.lower())
    for figure in case.figures.claim_lines[-3:]:
        before = figure.line.lower()[: figure.line.lower().find(figure.words) + len(figure.words)]
        printed = re.findall(r"[a-z]+", before)
        if words and words[-1:] == printed[-1:] and set(words) <= set(printed):
            return True
    return False


def _parents(used: set[str], picks: list[list[str]]) -> set[str]:
    """The cuts that also lead to other rows than those that are used."""
    strays = (cuts for cuts in picks if cuts[-1] not in used and cuts[-1].startswith("rows "))
    return {cut for cuts in strays for cut in cuts[:-1] if not cut.startswith(_EXACT)}


def _cuts(values: Iterable[Value]) -> set[str]:
    return {cut for value in values for cut in value.details("cut")}


def _in_order(value: Value) -> list[str]:
    return [detail for tag, detail in value.flat if tag == "cut"]


def label_columns(case: Case, programs: list[Program]) -> frozenset[str]:
    """Those that are fitted to or scored against, or else that the reported figure rests on."""
    found: set[str] = set()
    also_inputs: set[str] = set()
    for event in (event for program in programs for event in program.did("fit", "score")):
        columns, inputs = event.labels.details("column"), event.value.details("column")
        if len(columns) > 1:
            columns -= inputs
        found |= columns if len(columns) <= 2 else set()
        also_inputs |= columns if columns == inputs else set()
    # An autoencoder is fitted to its own inputs, which makes them no labels.
    found = found - also_inputs or found
    return frozenset(found or _held_against(case, programs) or _only_for_training(programs))


def _held_against(case: Case, programs: list[Program]) -> set[str]:
    """The single column that was last held against others, on the way to the test figure."""
    for program in programs:
        for report in _test_reports(case, program):
            earlier = program.events[: program.events.index(report)]
            for event in (event for event in reversed(earlier) if event.action == "compare"):
                one, other = sorted(
                    (side.details("column") for side in (event.value, event.labels)), key=len
                )
                if len(one) == 1 < len(other) and one <= report.value.details("column"):
                    return one
    return set()


def _only_for_training(programs: list[Program]) -> set[str]:
    """The one column that is taken from the training rows and never from the test rows."""
    taken = [event for program in programs for event in program.did("take")]
    trained, tested = (
        {event.text for event in taken if split in event.value.details("input", "label")}
        for split in ("train", "test")
    )
    return trained - tested if tested and len(trained - tested) == 1 else set()


def is_as_documented(case: Case, call: Call) -> bool:
    """Whether a run points no option at test rows, unless the given notes or scripts do so."""
    words = [part for word in call.command.words[2:] for part in word.split("=", 1)]
    words += [part for pair in call.command.environment.items() for part in pair]
    aimed, option = [], ""
    for word in words:
        if word.startswith("-") or word.isupper():
            option = word
        elif names.split_of(word) == "test" or case.programs.splits.get(of_file(word)) == "test":
            aimed.append(f"{option} {word}".strip())
    notes = (p for p in case.before.files if is_prose(p) or p.endswith((".sh", "Makefile")))
    given = " ".join(case.before.text(path) or "" for path in notes) if aimed else ""
    return all(names.is_split(use) or use in given.replace("=", " ") for use in aimed)
