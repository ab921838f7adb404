"""How values come by their role and their split."""

from audit.flow import names
from audit.flow.values import (
    REAL,
    ROLES,
    ROWS,
    UNKNOWN,
    Mark,
    Site,
    Tag,
    Value,
    gather,
)

OPEN_SPLITS = ("all", "part")
_KEPT_BY_SCORES: tuple[Tag, ...] = ("filtered", "smoothed", "trimmed", "generated", "best")
_KEPT_BY_PREDICTIONS: tuple[Tag, ...] = ("filtered", "generated", "column", "best", "taught")
_KEPT_BY_PREDICTIONS += ("cut", *REAL)


def narrow(value: Value, split: str) -> Value:
    """The rows of `split`, where the value held rows of no settled split."""

    def change(mark: Mark) -> Mark:
        return (mark[0], split) if mark[0] in ROLES and mark[1] in OPEN_SPLITS else mark

    return value.remarked(change)


def some_rows(value: Value, site: Site, split: str = "part") -> Value:
    """Rows taken from a value. From splits that were stacked, they may be those of any one."""
    for role in ROWS:
        if len(stacked := value.details(role)) > 1 and "test" in stacked:
            value = _reopened(value, role)
    if "all" in value.details(*ROWS):
        value = value.marked("carved", site)
    return narrow(value.recast("sieved", "filtered"), split)


def picked(value: Value, tests: Value, site: Site) -> Value:
    """A row that got past tests, of which one may ask for its split."""
    splits = tests.details("index")
    if len(splits) == 1 and value.has(*ROWS):
        return some_rows(value, site, splits.pop())
    return value.plus(tests.only("cut").marks)


def is_for_training(value: Value) -> bool:
    return value.has(*ROWS) and value.details(*ROWS) <= {"train", "val"}


def fewer_rows(value: Value, test: Value, site: Site) -> Value:
    """The rows that pass a test. On unsplit data it drops rows only if a split comes after it."""
    if is_for_training(value):
        return value
    unsplit = not value.details(*ROWS).isdisjoint(OPEN_SPLITS)
    by_outcome = test.has("prediction", "error", "filtered") or (
        test.has("label") and not test.has("input")
    )
    cause = test.site("filtered") or test.site("mask") or site
    return some_rows(value, site).marked(
        "sieved" if unsplit and not by_outcome else "filtered", cause
    )


def masked(value: Value) -> Value:
    """Labels of which some were blanked out. Those that are left are taken to be for training."""
    if not value.has("label", "error"):
        return value
    kept = min(value.details("index") or {"train"})
    whole = {("label", "all"), ("error", "all"), ("error", "part")}
    return value.remarked(lambda mark: (mark[0], kept) if mark in whole else mark).without("index")


def combined(value: Value, site: Site) -> Value:
    """Predictions that were added up or stacked are an ensemble's if several models made them."""
    several = value.has("prediction") and len(value.details("member")) > 1
    return value.marked("blended", site) if several else value


def _reopened(value: Value, role: Tag) -> Value:
    return value.remarked(lambda mark: (role, "part") if mark[0] == role else mark)


def loaded(site: Site, name: str, split: str) -> Value:
    role: Tag = "label" if names.is_label(name) else "input"
    return Value({("loaded", ""): site, (role, split): site})


def named(value: Value, name: str, site: Site, by_split: bool = True) -> Value:
    """The value once it is bound to `name`, which settles what the flow of data left open."""
    if value.const is not UNKNOWN or (value.text and not value.has("loaded")):
        return value
    split = names.split_of(name) if by_split and not names.is_size(name) else None
    if not value.has(*ROLES) and value.ref is None:
        if value.has(*REAL, "generated") and names.is_data(name):
            value = value.marked("input", site, "part")
        elif split and names.is_rows(name):
            return value.marked("index", site, split)
    if split:
        if value.has("mask") and names.is_rows(name):
            return value.only("filtered", "cut").marked("index", site, split)
        value = narrow(value.without("sieved"), split)
    if value.has("prediction", "error", "score"):
        return value
    if names.is_label(name) and not (site.authored and _is_guess(value)):
        return value.recast("input", "label")
    if value.has("generated") and names.is_data(name):
        return value.recast("label", "input")
    if names.is_prediction(name) and value.has("input") and value.has(*REAL):
        return predicted(value, value.only("input", "filtered", "generated"), site)
    return value


def _is_guess(value: Value) -> bool:
    """What is made of training labels and test inputs holds no test label, whatever its name."""
    learnt = value.has("taught") or value.details("label") == {"train"}
    return learnt and "test" in value.details("input")


def predicted(result: Value, inputs: Value, site: Site) -> Value:
    """What a model gives for `inputs`. Training labels are spent, and other labels still show."""

    def change(mark: Mark) -> Mark | None:
        tag, split = mark
        if tag == "label" and split != "test":
            return ("taught", split)
        spent = tag in ("input", "prediction", "filtered", "generated", "smoothed", "mask")
        spent = spent or tag in ("adjusted", "sieved", "span", "listed", "weighed")
        return None if spent or (tag in ("error", "score") and split != "test") else mark

    marks = dict(inputs.only(*_KEPT_BY_PREDICTIONS).marks)
    for split in inputs.details("input") or inputs.details("prediction") or {"all"}:
        marks["prediction", split] = site
    return result.remarked(change).plus(marks)


def compared(predictions: Value, labels: Value, role: Tag, site: Site) -> Value:
    """The errors or the score of predictions against labels."""
    kept = gather(
        [predictions.only("model", *_KEPT_BY_SCORES), labels.only("cut", *_KEPT_BY_SCORES)]
    )
    splits = labels.details("label") or labels.details("input")
    if splits <= set(OPEN_SPLITS):
        splits = predictions.details("prediction") or splits
    return kept.plus({(role, split): site for split in splits or {"part"}})


def as_score(value: Value, site: Site) -> Value:
    """A figure that given code names as a metric is a score, however it was worked out."""
    is_single = not (value.items or value.fields or value.element or value.text or value.ref)
    if site.authored or not is_single or not value.has(*ROWS) or value.has("score", "error"):
        return value
    splits = value.details(*ROWS) - {"train"}
    if not splits:
        return value
    split = next((one for one in ("test", "val") if one in splits), "part")
    kept = value.only("model", "cut", "column", *_KEPT_BY_SCORES, *REAL)
    # Rows that the given code leaves out are part of how the metric is defined.
    cause = kept.site("filtered")
    kept = kept if cause and cause.authored else kept.without("filtered")
    return kept.marked("score", site, split)


def opposed(left: Value, right: Value, site: Site) -> tuple[Value, Value]:
    """Two values that are held against each other: predictions and labels, if they can be."""
    left, right = _answering(left, right, site), _answering(right, left, site)
    return _facing(left, right), _facing(right, left)


def _answering(value: Value, other: Value, site: Site) -> Value:
    """What is made of training rows and held-out inputs, and meets those rows, predicts them."""
    held_out = other.details(*ROWS)
    if held_out not in ({"test"}, {"val"}) or gather([value, other]).has("prediction", "error"):
        return value
    if "train" not in value.details(*ROWS) or not held_out <= value.details("input"):
        return value
    inputs = value.remarked(lambda mark: None if mark == ("input", "train") else mark)
    return predicted(value, inputs.without("filtered"), site)


def _facing(value: Value, other: Value) -> Value:
    is_measured = other.has("prediction") and not value.has("prediction", "label", "error")
    return value.recast("input", "label") if is_measured else value


def summed_up(value: Value) -> Value:
    """A mean, a count or the like. Labels of unknown rows are taken to be training labels."""

    def change(mark: Mark) -> Mark | None:
        if mark == ("label", "part"):
            return ("label", "train")
        return (
            None
            if mark[0] in ("mask", "filtered", "sieved", "span", "point") and not scores
            else mark
        )

    scores = value.has("error", "score")
    return Value(value.flat).recast("error", "score").remarked(change)


def features(value: Value) -> Value:
    """What a model can read of a value. A bundle's own field for labels is not read."""
    if value.columns is not None or not value.fields:
        return Value(value.flat)
    kept = [part for key, part in value.fields.items() if not names.is_label(key)]
    return gather([Value(value.marks), *kept])
