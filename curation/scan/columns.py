"""Whether one column of the test inputs, its emptiness, or a sum of columns gives the label.

An honest task may have one strong feature, so only a nearly flawless one is a leak. Train rows
count too where they have the column: they make luck on a small test set much less likely.
"""

import itertools
import math
from collections.abc import Callable, Iterator
from statistics import NormalDist
from typing import Literal

import numpy as np

from curation.scan.agreement import Agreement, Labels, agreement, by_lookup
from curation.scan.findings import Finding, Fix
from curation.scan.hidden import Examples, Hidden
from curation.scan.naming import is_time
from curation.scan.values import Values, codes_of, is_empty, is_numeric, keys_of
from curation.scan.words import Words

Level = Literal["leak", "warning"]
View = Callable[[Values], Values]
_FLAWLESS = {"same": 0.95, "renamed": 0.95, "lookup": 0.97, "thresholds": 0.998, "scaled": 0.995}
_STRONG = 0.85
_MAX_ROWS = 20_000
_MAX_TERMS = 200


def judge_columns(hidden: Hidden, words: Words) -> Iterator[tuple[Level, Finding]]:
    inputs, flagged = hidden.inputs, set()
    for name, values in inputs.columns.items():
        verdicts = list(_verdicts(hidden, name, words))
        if marked := _class_marked_by_gaps(inputs.labels, values):
            why = f"Whether the column {name} is empty tells which rows have the class {marked}."
            verdicts.append(("leak", why))
        if verdicts:
            level, why = min(verdicts, key=lambda verdict: verdict[0] != "leak")
            flagged |= {name} if level == "leak" else set()
            yield level, _finding(inputs, [name], why)
    if not inputs.labels.are_classes:
        yield from _sums(inputs, [name for name in inputs.columns if name not in flagged])


def _verdicts(hidden: Hidden, name: str, words: Words) -> Iterator[tuple[Level, str]]:
    labels, values = hidden.inputs.labels, hidden.inputs.columns[name]
    for what, view in _views(name, values, labels, words):
        known = [(k.labels, view(k.columns[name])) for k in hidden.known if name in k.columns]
        if verdict := judge(labels, view(values), known):
            is_a_trend = verdict[1].how == "scaled" and is_time(name, values)
            yield "warning" if is_a_trend else verdict[0], f"{what} {verdict[1].describe()}."


def _views(name: str, values: Values, labels: Labels, words: Words) -> Iterator[tuple[str, View]]:
    yield f"The column {name} alone", lambda column: column
    if not labels.are_classes:
        return
    if 0 < is_empty(values).sum() < len(values):
        yield f"Whether the column {name} is empty", lambda column: is_empty(column).astype(float)
    if not is_numeric(values):
        yield (
            f"The class that the column {name} mentions",
            lambda column: np.array(
                [words.mentioned(str(t)) for t in column[:_MAX_ROWS]], dtype=object
            ),
        )


def judge(
    labels: Labels, values: Values, known: list[tuple[Labels, Values]]
) -> tuple[Level, Agreement] | None:
    sample = np.arange(min(len(values), _MAX_ROWS))
    labels, values = labels.take(sample), values[sample]
    test = agreement(labels, values)
    known = [(each, column) for each, column in known if is_numeric(column) == is_numeric(values)]
    if test.strength < 0.7 and not (
        known and labels.are_classes and _is_categorical(values, known)
    ):
        return None
    if not known:
        flawless = test.how != "lookup" and _is_flawless(test, labels, values)
        return _level(test, flawless and test.evidence >= 14)
    all_labels = Labels(
        np.concatenate([labels.values, *(each.values[: len(c)][:_MAX_ROWS] for each, c in known)]),
        labels.are_classes,
    )
    all_values = np.concatenate([values, *(column[:_MAX_ROWS] for _, column in known)])
    pooled = agreement(all_labels, all_values)
    if pooled.how == "lookup":
        return _by_train(values, all_labels, all_values, pooled)
    holds_in_test = test.how != "scaled" or test.strength >= _FLAWLESS["scaled"]
    if _is_flawless(pooled, all_labels, all_values) and pooled.evidence >= 20 and holds_in_test:
        return "leak", test
    only_in_test = pooled.strength < 0.7 and test.how != "lookup" and test.evidence >= 20
    return _level(test, only_in_test and _is_flawless(test, labels, values))


def _level(found: Agreement, is_leak: bool) -> tuple[Level, Agreement] | None:
    if is_leak:
        return "leak", found
    strong = found.strength >= (0.95 if found.how == "scaled" else _STRONG)
    return ("warning", found) if strong and found.evidence >= 12 else None


def _is_categorical(values: Values, known: list[tuple[Labels, Values]]) -> bool:
    """Whether train has met most of these values, so that it could look their labels up."""
    return bool(np.isin(keys_of(values), keys_of(known[0][1][:_MAX_ROWS])).mean() > 0.8)


def _by_train(
    values: Values, all_labels: Labels, all_values: Values, pooled: Agreement
) -> tuple[Level, Agreement] | None:
    """Many values for each class tell nothing unless train shows which belongs to which."""
    codes = codes_of(keys_of(all_values))
    if np.isin(codes[: len(values)], codes[len(values) :]).mean() < 0.8:
        return None
    found = by_lookup(all_labels, codes)
    return _level(found, found.strength >= _FLAWLESS["lookup"] and pooled.evidence >= 30)


def _is_flawless(found: Agreement, labels: Labels, values: Values) -> bool:
    if found.how != "thresholds":
        return found.strength >= _FLAWLESS[found.how]
    numbers = np.nan_to_num(values.astype(np.float64))
    classes = sorted((numbers[labels.codes == c] for c in range(len(labels.counts))), key=np.mean)
    return (found.strength >= 0.95 and _are_tight(classes)) or (
        found.strength >= _FLAWLESS["thresholds"] and _have_hard_edges(classes)
    )


def _are_tight(classes: list[Values]) -> bool:
    """Whether the values are little more than the class with some noise on it."""
    within = np.concatenate([members - members.mean() for members in classes]).std()
    return bool(within * 7 < np.diff([members.mean() for members in classes]).min())


def _have_hard_edges(classes: list[Values]) -> bool:
    """Honest classes have tails that miss each other by luck. A label cut by a rule has none."""
    evidence = 0.0
    for low, high in itertools.pairwise(classes):
        for members in (low, -high):
            reach = (members.max() - members.mean()) / (members.std() or 1)
            evidence -= len(members) * math.log(NormalDist().cdf(reach)) + 1
    return evidence >= 7


def _class_marked_by_gaps(labels: Labels, values: Values) -> str | None:
    """The class, of several, that a column is filled for or is empty for, and no other."""
    empty = is_empty(values)
    for marked in (empty, ~empty) if labels.are_classes and len(labels.counts) > 2 else ():
        if len(codes := np.unique(labels.codes[marked])) == 1:
            is_that_class = Labels((labels.codes == codes[0]).astype(float), True)
            found = agreement(is_that_class, marked.astype(float))
            if found.strength >= 0.95 and found.evidence >= 20:
                return str(labels.values[marked][0]).removesuffix(".0")
    return None


def _sums(inputs: Examples, names: list[str]) -> Iterator[tuple[Level, Finding]]:
    """Fits the label as a weighted sum of columns, and in logarithms as their product."""
    truth = inputs.labels.values[:_MAX_ROWS].astype(np.float64)
    numbers = {
        name: inputs.columns[name][:_MAX_ROWS].astype(np.float64)
        for name in names[:_MAX_TERMS]
        if is_numeric(inputs.columns[name]) and not is_empty(inputs.columns[name]).any()
    }
    numbers = {name: v for name, v in numbers.items() if np.isfinite(v).all() and np.ptp(v) > 0}
    forms = [("sum", truth, numbers)]
    if (truth > 0).all():
        logs = {name: np.log(values) for name, values in numbers.items() if (values > 0).all()}
        forms.append(("product", np.log(truth), logs))
    for form, target, columns in forms:
        weights = _exact_fit(target, columns) if np.isfinite(target).all() else {}
        if len(weights) >= 2:
            plain = all(abs(abs(weight) - 1) < 0.02 for weight in weights.values())
            why = f"A {form} of the columns {', '.join(weights)} gives the test labels."
            is_leak = plain or len(weights) <= 3
            yield "leak" if is_leak else "warning", _finding(inputs, list(weights), why)
            return


def _exact_fit(target: Values, columns: dict[str, Values]) -> dict[str, float]:
    """The weights of the fewest columns that leave next to no error. Empty if none do."""
    if len(columns) < 2 or np.ptp(target) == 0:
        return {}
    names = list(columns)
    if len(target) < len(names) + 8:  # With so few rows, all the columns would fit anything.
        pairs = ([a, b] for i, a in enumerate(names[:40]) for b in names[:i] if len(target) >= 10)
        names = next((pair for pair in pairs if _fit(target, columns, pair)), [])
    weights = _fit(target, columns, names) if names else {}
    for name in sorted(weights, key=lambda name: abs(weights[name]) * columns[name].std()):
        if len(weights) > 1:
            weights = (
                _fit(target, columns, [other for other in weights if other != name]) or weights
            )
    return weights


def _fit(target: Values, columns: dict[str, Values], names: list[str]) -> dict[str, float]:
    centred = np.column_stack([columns[name] - columns[name].mean() for name in names])
    spreads, wanted = centred.std(axis=0), target - target.mean()
    weights = np.linalg.lstsq(centred / spreads, wanted)[0] / spreads
    error = ((centred @ weights - wanted) ** 2).sum() / (len(target) - len(names) - 1)
    return dict(zip(names, weights.tolist(), strict=True)) if error < 1e-5 * wanted.var() else {}


def _finding(inputs: Examples, names: list[str], why: str) -> Finding:
    source, listed = inputs.sources[names[0]], ", ".join(names)
    fix = Fix(action="drop_columns", names=names, summary=f"Drop {listed} from every table.")
    where = f"{source}:{'+'.join(names)}"
    return Finding(
        kind="column", where=where, why=why, fix=fix if source.endswith(".csv") else None
    )
