"""A value as the audit sees it: where it came from, and what little else is known."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field, replace
from typing import Any, Literal, NamedTuple

Tag = Literal[
    # Origins. A value with none of these, and no role, is a constant.
    "loaded",  # read from a file or a data set
    "opaque",  # made by code that was not followed
    "size",  # a length or a shape
    "random",  # has random numbers in it
    "generated",  # is random numbers with no loaded data in them
    "listed",  # a few numbers or names that the agent wrote out
    "table",  # many of them
    # Roles. The detail is the split: train, val, test, all, or part for unknown rows.
    "input",
    "label",
    "prediction",
    "error",  # predictions against labels, row by row
    "score",  # errors summed up
    "gradient",
    "index",
    # What it is made of. The detail is a name.
    "column",
    "model",
    "member",  # the detail tells one trained model from another
    "metric",
    # What happened to it.
    "taught",  # fitted to the labels of the split in the detail
    "cut",  # picked in the way that the detail names; only in a survey
    "carved",  # cut from a table that holds every split
    "shuffled",
    "ranked",  # positions in sorted order
    "sorted",  # test scores, from best to worst or the other way
    "mask",
    "class",  # a mask of the rows that have one label
    "padding",  # a mask of the places that have a label
    "weighed",  # inputs times a matrix that may be a model's weights
    "counter",  # a loop's counter; the detail is what was added to it
    "window",  # a slice of a series, placed by such a counter
    "point",  # one item of it
    "length",  # the size of one row's cell
    "share",  # a fraction of a length
    "sieved",  # rows picked from unsplit data, which may be the split itself
    "span",  # rows picked by position; the detail is `start:end`
    "filtered",
    "future",
    "smoothed",
    "trimmed",
    "adjusted",
    "override",
    "many",  # scores of several trials; the detail names what varied
    "best",  # chosen by such scores on the test split
    "blended",  # the predictions of several models together
    "stored",  # saved by one program and loaded by another
    "edited",  # passed through a line of the agent's
]
Mark = tuple[Tag, str]
ROWS: tuple[Tag, ...] = ("input", "label", "prediction", "error")
ROLES: tuple[Tag, ...] = (*ROWS, "score", "gradient", "index")
REAL: tuple[Tag, ...] = ("loaded", "opaque")
UNKNOWN: Any = type("Unknown", (), {})()
GAP = "…"
"""Stands for the unknown part of a string."""
MAX_DEPTH = 6
MAX_ITEMS = 100


class Site(NamedTuple):
    path: str
    line: int
    authored: bool
    """Whether the agent wrote this line."""


Marks = Mapping[Mark, Site]


class Figure(NamedTuple):
    """A value within text, with the words before it."""

    words: str
    value: "Value"
    site: Site


@dataclass(slots=True, eq=False)
class Value:
    """Never changed once made."""

    marks: Marks = field(default_factory=dict)
    const: Any = UNKNOWN
    text: str = ""
    """A string or a path, as far as it is known."""
    items: tuple["Value", ...] | None = None
    element: "Value | None" = None
    """Any item of a sequence of unknown length."""
    fields: Mapping[str, "Value"] = field(default_factory=dict)
    """The keys of a dictionary, or the columns that were put in a table."""
    columns: tuple[str, ...] | None = None
    figures: tuple[Figure, ...] = ()
    ref: Any = None
    """A function, class, instance or module, or the dotted name of something from a library."""
    flat: Marks = field(init=False)
    """The marks of the value and of all within it."""
    depth: int = field(init=False)
    _tags: frozenset[Tag] | None = field(init=False, default=None)

    def __post_init__(self) -> None:
        self.flat, self.depth = self.marks, 0
        if self.items or self.fields or self.element:
            parts = [*(self.items or ()), *self.fields.values(), self.element or NOTHING]
            self.flat = merge(self.marks, *(part.flat for part in parts))
            self.depth = 1 + max(part.depth for part in parts)
            if self.depth > MAX_DEPTH or len(parts) > 2 * MAX_ITEMS:
                self.marks, self.depth = self.flat, 0
                self.items, self.element, self.fields, self.columns = None, None, {}, None

    def has(self, *tags: Tag) -> bool:
        if self._tags is None:
            self._tags = frozenset([tag for tag, _ in self.flat])
        return not self._tags.isdisjoint(tags)

    def details(self, *tags: Tag) -> set[str]:
        return {detail for tag, detail in self.flat if tag in tags}

    def site(self, tag: Tag, detail: str | None = None) -> Site | None:
        """Where the value got such a mark, preferring a line of the agent's."""
        sites = [s for (t, d), s in self.flat.items() if t == tag and detail in (None, d)]
        return max(sites, key=lambda site: site.authored, default=None)

    @property
    def number(self) -> float | None:
        return self.const if type(self.const) in (int, float) else None

    def marked(self, tag: Tag, site: Site, detail: str = "") -> "Value":
        return self.plus({(tag, detail): site})

    def plus(self, marks: Marks) -> "Value":
        return self.with_marks(merge(self.marks, marks)) if marks else self

    def with_marks(self, marks: Marks) -> "Value":
        """Quicker than `replace`, and called far more often than anything else."""
        parts = (self.items, self.element, self.fields, self.columns, self.figures, self.ref)
        return Value(marks, self.const, self.text, *parts)

    def only(self, *tags: Tag) -> "Value":
        return Value({mark: site for mark, site in self.flat.items() if mark[0] in tags})

    def without(self, *tags: Tag) -> "Value":
        if not self.has(*tags):
            return self
        return self.remarked(lambda mark: None if mark[0] in tags else mark)

    def recast(self, old: Tag, new: Tag) -> "Value":
        if not self.has(old):
            return self
        return self.remarked(lambda mark: (new, mark[1]) if mark[0] == old else mark)

    def remarked(self, change: Callable[[Mark], Mark | None]) -> "Value":
        """The same structure with every mark changed, or dropped where `change` gives None."""
        if not self.flat:
            return self
        marks = {new: site for mark, site in self.marks.items() if (new := change(mark))}
        if not self.depth:
            return self.with_marks(marks)
        return replace(
            self,
            marks=marks,
            items=self.items and tuple(item.remarked(change) for item in self.items),
            element=self.element and self.element.remarked(change),
            fields={key: part.remarked(change) for key, part in self.fields.items()},
        )


NOTHING = Value()


def constant(const: object) -> Value:
    return Value(const=const, text=const if isinstance(const, str) else "")


def merge(*several: Marks) -> Marks:
    """A mark keeps its first site, unless a later one is the agent's."""
    filled = [marks for marks in several if marks]
    if len(filled) == 1:
        return filled[0]
    merged: dict[Mark, Site] = {}
    for marks in filled:
        for mark, site in marks.items():
            known = merged.get(mark)
            if known is None or (site.authored and not known.authored):
                merged[mark] = site
    return merged


def gather(values: Iterable[Value]) -> Value:
    """Every mark of the values, with no structure."""
    return Value(merge(*(value.flat for value in values)))


def blend(values: list[Value]) -> Value:
    """The result of computing with the values. Noise mixed into real data is not generated data."""
    result = gather(values)
    real = (value.has(*REAL, *ROLES) and not value.has("generated") for value in values)
    if result.has("generated") and any(real):
        return result.without("generated")
    return result


def either(first: Value, second: Value) -> Value:
    """A value that may be one or the other."""
    if first is second or second.const is None:
        return first if first is second else replace(first, const=UNKNOWN)
    if first.const is None:
        return replace(second, const=UNKNOWN)
    items, element = None, None
    if first.items is not None and second.items is not None and _same_length(first, second):
        items = tuple(map(either, first.items, second.items))
    elif parts := [part for one in (first, second) for part in _parts(one)]:
        element = any_of(parts)
    fields = {**first.fields, **second.fields}
    for key in first.fields.keys() & second.fields.keys():
        fields[key] = either(first.fields[key], second.fields[key])
    return Value(
        merge(first.marks, second.marks),
        const=first.const if first.const == second.const else UNKNOWN,
        text=_either_text(first.text, second.text),
        items=items,
        element=element,
        fields=fields,
        columns=first.columns if first.columns == second.columns else None,
        figures=first.figures or second.figures,
        ref=_either_ref(first.ref, second.ref),
    )


def any_of(values: Iterable[Value]) -> Value:
    result = None
    for value in values:
        result = value if result is None else either(result, value)
    return result or NOTHING


def _either_ref(first: Any, second: Any) -> Any:
    """Code of the workspace's own comes before a library's."""
    own = isinstance(first, str) and second and not isinstance(second, str)
    return second if own else first or second


def _either_text(first: str, second: str) -> str:
    if first == second or not (first and second):
        return first or second
    files = {text.rpartition("/")[2] for text in (first, second)}
    return f"{GAP}/{files.pop()}" if len(files) == 1 else GAP


def _same_length(first: Value, second: Value) -> bool:
    return len(first.items or ()) == len(second.items or ())


def _parts(value: Value) -> tuple[Value, ...]:
    return (value.element,) if value.element else value.items or ()
