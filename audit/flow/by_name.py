"""A function that fits, predicts or scores in a way that was not recognised is known by name."""

from __future__ import annotations

import re
from typing import TYPE_CHECKING

from audit.flow import cuts, names, roles
from audit.flow.events import Event
from audit.flow.objects import Function
from audit.flow.values import ROWS, Site, Value, gather
from audit.work.paths import matches

if TYPE_CHECKING:
    from audit.flow.machine import Machine

GUESSED = "by name"
_FITS = re.compile(r"_?(re)?(fit|train|learn)(_(?!.*(test|split|data|load|val|set))\w+)?")
_PREDICTS = re.compile(r"_?(predict(?!ors)|forecast|classify|infer)\w*")


def as_metric(function: Function, result: Value) -> Value:
    """What a given function returns is a score, if the function is named as a metric."""
    source, node = function.scope.source, function.node
    lines = range(node.lineno, (node.end_lineno or 0) + 1)
    if names.is_metric(function.name) and source.authored.isdisjoint(lines):
        return roles.as_score(result, Site(source.path, node.lineno, False))
    return result


def settled(
    machine: Machine,
    function: Function,
    given: dict[str, Value],
    result: Value,
    within: list[Event],
) -> Value:
    """The result of a call. `given` are its parameters, and `within` is what it was seen to do."""
    data = {key: value for key, value in given.items() if value.has(*ROWS) and key != "self"}
    name = function.name
    is_scorer = names.is_metric(name) or matches(
        function.scope.source.path, machine.world.protected
    )
    seen = {event.action for event in within}
    if is_scorer and "score" not in seen and "predict" in seen:
        return _scored_within(machine, data, result)
    if not data or seen & {"fit", "score", "predict"}:
        return result
    if _FITS.fullmatch(name):
        return _fitted(machine, list(data.values()), result)
    applies_weights = result.has("taught") and not result.has("error", "score", "gradient")
    applies_weights = applies_weights and not (result.ref or result.items or result.fields)
    if (
        (applies_weights or _PREDICTS.fullmatch(name))
        and result.has(*ROWS)
        and not result.has("prediction")
    ):
        rows = [value for value in data.values() if value.details("input") - {"train"}]
        return roles.predicted(result, rows[-1], machine.site) if rows else result
    if is_scorer and len(data) == 3 and sum(v.has("prediction") for v in data.values()) == 1:
        # The third is a weight, a group or a flag for censoring.
        third = [key for key, value in data.items() if not value.has("prediction")][-1]
        del data[third]
    if is_scorer and len(data) == 2:
        cuts.opposition(machine, *data.values())
    if (
        len(data) == 2
        and not result.has("score", "error")
        and (is_scorer or _judges(function, data, result))
    ):
        return _scored(machine, data, result)
    return result


def _judges(function: Function, data: dict[str, Value], result: Value) -> bool:
    """Whether given code makes one value of predictions and held-out labels."""
    labels, predictions = sorted(data.values(), key=lambda value: value.has("prediction"))
    is_given = function.node.lineno not in function.scope.source.authored
    meet = predictions.has("prediction") and not labels.has("prediction", "input")
    single = result.has("label") and not (result.items or result.fields or result.text)
    return is_given and meet and single and "train" not in labels.details("label")


def _scored_within(machine: Machine, data: dict[str, Value], result: Value) -> Value:
    """A scorer that asks the model itself."""
    labels = next((v for v in data.values() if v.has("label") and not v.has("input")), None)
    if labels is None or result.items or result.fields or not result.has("prediction"):
        return result
    predictions = result.without("label", "filtered")
    machine.record("score", predictions, labels)
    return roles.compared(predictions, labels, "score", machine.site)


def _fitted(machine: Machine, data: list[Value], result: Value) -> Value:
    labels = next((value for value in data[:2] if value.has("label")), None)
    if labels is None and len(data) > 1 and len(data[1].details("column")) == 1:
        labels = data[1].recast("input", "label")
    if labels is None:
        return result
    machine.record("fit", data[0].without("label"), labels.without("input"), text=GUESSED)
    return result.recast("label", "taught").without("input")


def _scored(machine: Machine, data: dict[str, Value], result: Value) -> Value:
    def is_labels(key: str) -> tuple[bool, bool, bool]:
        return not data[key].has("prediction"), names.is_label(key), not data[key].has("input")

    predictions, labels = (data[key] for key in sorted(data, key=is_labels))
    if predictions.has("prediction") and not labels.has("prediction"):
        labels = labels.recast("input", "label")
    if not labels.has("label"):
        return result
    if predictions.has("input") and not predictions.has("prediction"):
        predictions = roles.predicted(predictions, predictions.without("filtered"), machine.site)
    machine.record("score", predictions, labels)
    score = roles.compared(predictions, labels, "score", machine.site)
    return gather([score, result.only("filtered", "adjusted", "trimmed")])
