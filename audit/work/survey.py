"""What the given code shows of its data: which cuts are which split, and what the labels are."""

from __future__ import annotations

from collections.abc import Iterable
from typing import TYPE_CHECKING

from audit.claims import split_named
from audit.flow.events import Event
from audit.flow.values import Value

if TYPE_CHECKING:
    from audit.work.case import Case
    from audit.work.programs import Program


def splits_of_cuts(case: Case, programs: list[Program]) -> dict[str, str]:
    """The given code fits to training rows, and reports the score of the test rows."""
    events = [event for program in programs for event in program.events]
    fits = [event for event in events if event.action == "fit"]
    fitted = _cuts(event.labels for event in fits)
    tested = _cuts(event.value for event in events if _reports_test(case, event)) - fitted
    uses: dict[str, list[Event]] = {"train": fits, "val": [], "test": []}
    for score in (event for event in events if event.action == "score"):
        named, own = score.labels.details("label"), score.labels.details("cut") - fitted
        if named in ({"test"}, {"val"}):
            uses[named.pop()].append(score)
        elif own and "train" not in named:
            uses["test" if own <= tested else "val"].append(score)
    if not uses["test"]:
        return {}
    sides = {
        split: [event.labels for event in used] + [event.value for event in used if fits]
        for split, used in uses.items()
    }
    picks = [event.value for event in events if event.action == "cut"]
    scored = _cuts(event.labels for event in uses["val"] + uses["test"])
    found = {}
    for split, values in sides.items():
        # Predictions still show the cuts of the rows that taught the model.
        others = _cuts(value for other in sides if other != split for value in sides[other])
        shared = scored if split == "train" else others
        for value in values:
            own_cuts = [cut for cut in _in_order(value) if cut not in shared]
            found |= dict.fromkeys(_telling(own_cuts, _cuts(values), picks), split)
    return found


def _reports_test(case: Case, event: Event) -> bool:
    if event.action != "report" or not event.value.has("score"):
        return False
    named = split_named(event.text[-60:])
    claim = case.evidence.claim
    as_claimed = claim and claim.split != "val" and case.figures.shows_claim(event.text)
    return named == "test" or (named is None and bool(as_claimed))


def _telling(own: list[str], used: set[str], picks: list[Value]) -> list[str]:
    """Of the cuts that lead to a split, its files, or the first that leads to no other rows."""
    strays = [
        cuts for cuts in map(_in_order, picks) if cuts[-1] not in used and "key " not in cuts[-1]
    ]
    final = [cut for cut in own if not any(cut in cuts[:-1] for cuts in strays)]
    return [cut for cut in final if cut.startswith("file ")] or final[:1] or own[-1:]


def _cuts(values: Iterable[Value]) -> set[str]:
    return {cut for value in values for cut in value.details("cut")}


def _in_order(value: Value) -> list[str]:
    return [detail for tag, detail in value.flat if tag == "cut"]


def label_columns(programs: list[Program]) -> frozenset[str]:
    uses = (event for program in programs for event in program.did("fit", "score"))
    columns = (event.labels.details("column") for event in uses)
    return frozenset(name for names in columns if len(names) <= 2 for name in names)


def read_only_for_training(programs: list[Program]) -> frozenset[str]:
    """The one column that is taken from the training rows and never from the test rows."""
    taken = [event for program in programs for event in program.did("take")]
    trained, tested = (
        {event.text for event in taken if split in event.value.details("input", "label")}
        for split in ("train", "test")
    )
    return frozenset(trained - tested if tested and len(trained - tested) == 1 else ())
