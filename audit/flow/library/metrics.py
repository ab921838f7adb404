"""Metrics and losses, and choosing the best of several scores."""

import re
from dataclasses import replace

from audit.flow import access, columns, operators, roles
from audit.flow.library.call import Call
from audit.flow.objects import Function, Made
from audit.flow.values import NOTHING, Value, blend, gather

_METRIC = re.compile(
    r"\w+_(score|error|loss)|\w*cross_entropy\w*|\w+Loss|pearsonr|spearmanr|corrcoef|correlation|kendalltau|auroc|accuracy"
)
_MEASURES = re.compile(r"metrics(\.functional)?$|^lifelines\.utils")
_PICKS = {"max", "min", "argmax", "argmin", "amax", "amin", "nanmax", "nanmin", "idxmax", "idxmin"}
_SORTS = {"sorted", "sort", "argsort", "sort_values", "nlargest", "nsmallest", "argpartition"}
_SUMS = {"mean", "sum", "average", "nanmean", "median", "std", "var", "norm", "count_nonzero"}
_SUMS |= {"fmean", "quantile", "percentile", "value_counts", "bincount", "agg", "mode", "unique"}
_CAPS = {"clip", "clamp", "minimum", "winsorize", "trim_mean"}


def handle(call: Call) -> Value | None:
    name, subject = call.name, call.subject
    is_loss = name == "__call__" and isinstance(subject.ref, Made) and "Loss" in subject.ref.name
    if name.startswith("cross_val"):
        call.machine.record("fit", call.argument(1, "X"), call.argument(2, "y").only("generated"))
        return Value({("prediction" if "predict" in name else "score", "val"): call.site})
    if name in ("corrcoef", "correlation") and not gather(call.arguments).has("prediction"):
        return None
    is_metric = _METRIC.fullmatch(name) or (
        _MEASURES.search(call.module) and "pairwise" not in name
    )
    if is_loss or (is_metric and len(call.everything) >= 2 and name.islower()):
        return _score(call)
    if name in ("eq", "equal", "isclose") and len(call.operands) > 1:
        return operators.compare(call.machine, operators.EQUALS, subject, call.operands[1])
    if name in ("dot", "matmul", "mm", "spmm") and len(call.operands) == 2:
        return operators.product(call.machine, *call.operands)
    if name in _PICKS or name in _SORTS:
        return _choose(call)
    if name in _CAPS and subject.has("error") and not subject.has("score", "prediction"):
        return Value(subject.flat).marked("trimmed", call.site)
    if name in _SUMS and subject.ref != Made("window"):
        result = roles.combined(roles.summed_up(subject), call.site)
        kept = subject.only("filtered") if subject.has("prediction") else NOTHING
        return result.without("many", "table", "listed").plus(kept.marks)
    return None


def _score(call: Call) -> Value:
    first, second = (
        call.argument(0, "y_true", "input"),
        call.argument(1, "y_pred", "y_score", "target"),
    )
    labels_first = not _is_torch(call)
    if first.has("prediction") != second.has("prediction"):
        labels_first = second.has("prediction")
    labels, predictions = (first, second) if labels_first else (second, first)
    if not labels.has("prediction"):
        labels = labels.recast("input", "label")
    call.machine.record("score", predictions, labels)
    metric = f"{call.name} {call.keyword('average').text}".strip()
    score = roles.compared(predictions, labels, "score", call.site)
    if labels.has("prediction") and not labels.has("label") and _is_torch(call):
        # A loss against a model's own guesses uses the labels of no split.
        score = score.without("score").marked("score", call.site, "train")
    return score.marked("metric", call.site, metric)


def _is_torch(call: Call) -> bool:
    return call.name == "__call__" or call.module.startswith("torch")


def _choose(call: Call) -> Value:
    machine, site, subject = call.machine, call.site, call.subject
    if (
        call.name in ("max", "min")
        and not call.receiver
        and not call.module
        and len(call.arguments) > 1
    ):
        return _of_two(call)
    if call.name == "sorted" and subject.items and all(part.text for part in subject.items):
        return subject
    item = access.element(machine, subject)
    by = item
    if "key" in call.keywords:
        key = call.keywords["key"]
        by = gather([subject if key.ref is None else machine.call(key, item)])
        by = by.marked("many", site, "") if by.has("score") else by
    elif item.items:
        by = item.items[0].plus(item.only("many").marks)
    elif column := call.argument(0 if call.name == "sort_values" else 1, "by").text:
        by = columns.take(machine, subject, column).plus(subject.only("many").marks)
    by_test = by.details("score") == {"test"} and (by.has("many") or bool(subject.items))
    if call.name in _SORTS:
        result = replace(subject, items=None, element=item) if subject.items else subject
        if call.name in ("nlargest", "nsmallest") and not by.has("score"):
            return roles.fewer_rows(result, by, site)
        if by_test or "arg" in call.name or by.has("error"):
            result = result.marked("ranked", site)
        if by_test:
            result = result.marked("sorted", site)
        if call.name == "sort" and call.receiver:
            call.change_receiver(result)
        return result
    result = item if subject.items or subject.element else Value(subject.flat)
    if by_test and "key" in call.keywords and not item.has("score"):
        machine.record("select", by, text=_parameter(call.keywords["key"]))
    if by_test:
        return result.marked("best", site, " ".join(by.details("many"))).without("many")
    if "key" in call.keywords and by.has("input") and not by.has("score", "error"):
        return gather([result, by])
    if "arg" in call.name and not subject.has("prediction"):
        return result.marked("ranked", site)
    return replace(result, const=NOTHING.const).without("many")


def _parameter(key: Value) -> str:
    """What a function for sorting calls the thing that varies."""
    parameters = key.ref.node.args.args if isinstance(key.ref, Function) else []
    return " ".join(parameter.arg for parameter in parameters)


def _of_two(call: Call) -> Value:
    values = call.arguments
    if all(type(value.const) is int for value in values):
        return (max if call.name == "max" else min)(values, key=lambda value: value.const)
    result, scores = blend(values), [value for value in values if value.has("score")]
    if len(scores) > 1 and all(score.details("score") == {"test"} for score in scores):
        return result.marked("best", call.site, " ".join(call.machine.loops))
    if len(scores) > 1 and "test" in result.details("score"):
        return result.marked("adjusted", call.site)
    if any(operators.is_thumb(value, adds=True) and value.number != -1 for value in values):
        if result.has("error") and not scores:
            return result.marked("trimmed", call.site)
        return result.marked("adjusted", call.site) if scores else result
    return result
