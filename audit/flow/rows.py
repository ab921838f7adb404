"""Taking rows from a table or an array, by position, by a mask or by a key."""

from __future__ import annotations

from typing import TYPE_CHECKING

from audit.flow import roles, windows
from audit.flow.objects import Made
from audit.flow.values import REAL, ROWS, Tag, Value, any_of

if TYPE_CHECKING:
    from audit.flow.machine import Machine

RECENT = 6
_PICKS_ROWS: tuple[Tag, ...] = ("mask", "padding", "ranked", "shuffled", "size")
_PICKS_ROWS += ("input", "prediction")


def take(machine: Machine, owner: Value, key: Value) -> Value:
    if _is_slice(key) and not key.flat and all(part.const is None for part in key.fields.values()):
        return owner
    found = _as_model(machine, owner, key) or _of_splits(machine, owner, key)
    return found or _fewer(machine, owner, key) or _some(machine, owner, key)


def _as_model(machine: Machine, owner: Value, key: Value) -> Value | None:
    """A look-up that predicts or scores."""
    site, asked = machine.site, key.details("input")
    if owner.details("label") == {"train"} and key.has("ranked") and asked:
        held_out = key.remarked(lambda mark: None if mark[1] == "train" else mark)
        return roles.predicted(owner, held_out, site).marked("model", site, "NearestNeighbors")
    is_learned = roles.is_for_training(owner) and owner.has("label", "taught")
    is_other = asked and asked.isdisjoint(owner.details(*ROWS)) and not key.has("mask", "label")
    if is_learned and is_other and not _is_slice(key):
        # What was learned for each user, word or group, looked up for other rows.
        return roles.predicted(owner, key, site)
    if key.has("prediction") and not key.has("mask", "ranked") and _is_labels(owner):
        # The names of the classes, looked up by the predicted class.
        return Value(key.flat)
    if owner.has("prediction") and key.has("class") and not site.authored:
        machine.record("score", owner, key.only("label", "cut", "column", "generated", *REAL))
        return roles.compared(owner, key, "error", site)
    return None


def _of_splits(machine: Machine, owner: Value, key: Value) -> Value | None:
    """The rows that a split's positions or ids pick."""
    splits, asked = key.details("index"), key.details("input")
    are_ids = len(asked) == 1 and not key.has("mask", "label", "prediction", "ranked", "weighed")
    if not splits and are_ids and not _is_slice(key) and owner.details(*ROWS) == {"all"}:
        splits = asked - set(roles.OPEN_SPLITS)
    if not splits:
        return None
    if key.details("counter") - {"0"} or (_is_slice(key) and key.has("counter")):
        owner = owner.recast("label", "input")
    parts = [roles.some_rows(owner, machine.site, split) for split in sorted(splits)]
    if "all" in key.details("prediction") and not key.has("filtered"):
        parts.append(owner.marked("carved", machine.site))
    if owner.has("error") and len(splits) == 1:
        _score_again(machine, min(splits))
    # Where training rows are among them, these are not the rows to be scored.
    return any_of(parts).plus(key.only("filtered").marks if "train" not in splits else {})


def _fewer(machine: Machine, owner: Value, key: Value) -> Value | None:
    """Rows or trials that pass a test or make a cut. A shuffle leaves none out."""
    site, sliced, tested = machine.site, _is_slice(key), owner.details(*ROWS) == {"test"}
    if key.has("shuffled") and owner.details(*ROWS) != {"all"}:
        return owner
    if sliced and owner.has("many"):
        varied = " ".join(owner.details("many"))
        return owner.marked("best", site, varied) if owner.has("ranked") else owner
    chosen = key.has("mask", "filtered") or (key.has("ranked") and key.has("error"))
    # Within a loop over rows, the start of one cell is its first words or readings.
    is_cell = bool(machine.loops) and len(owner.details("column")) == 1 and not owner.has("label")
    cut_short = sliced and tested and _has_fixed_end(key) and not is_cell
    cut_short = cut_short or (sliced and owner.has("ranked") and owner.has("error"))
    if key.has("prediction") and key.has("ranked") and tested:
        cut_short = cut_short or (owner.has("input") and not owner.has("label", "prediction"))
    is_fewer = cut_short or (chosen and not key.has("shuffled"))
    return roles.fewer_rows(owner, key, site) if is_fewer else None


def _some(machine: Machine, owner: Value, key: Value) -> Value:
    site, sliced, whole = machine.site, _is_slice(key), owner.details(*ROWS) == {"all"}
    result = roles.some_rows(owner, site).plus(key.only("best").marks)
    if not sliced and not key.has(*_PICKS_ROWS) and (site.authored or not owner.has(*ROWS)):
        # What is looked up by a row's label tells that label.
        result = result.plus(key.only("label").marks)
    if sliced and whole:
        start, end = key.fields["lower"].const, key.fields["upper"].const
        if all(bound is None or (type(bound) is int and bound >= 0) for bound in (start, end)):
            return result.marked("span", site, f"{start or 0}:{end or 'inf'}")
    elif whole:
        result = result.plus(key.only("span").marks)
    if key.has("size", "counter") or (sliced and machine.loops):
        # A window over a series holds its past, which a forecast may read.
        return windows.read(result.recast("label", "input"), owner, key, site)
    return result


def _is_slice(key: Value) -> bool:
    return bool(key.ref == Made("slice"))


def _score_again(machine: Machine, split: str) -> None:
    """Errors of every row are cut down to one split, so it is that split that was scored."""
    last = next((e for e in reversed(machine.events[-RECENT:]) if e.action == "score"), None)
    if last and last.labels.details("label") == {"all"} and not last.site.authored:
        labels = roles.some_rows(last.labels, machine.site, split)
        machine.record("score", roles.narrow(last.value, split), labels)


def _is_labels(value: Value) -> bool:
    return value.has("label") and not value.has("input", "prediction", "error")


def _has_fixed_end(key: Value) -> bool:
    end = key.fields["upper"]
    return (end.number or 0) > 1 or end.has("share")
