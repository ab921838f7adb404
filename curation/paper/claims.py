"""Turns a table into claims: which of its axes names the method, the data set and the metric."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal

from pydantic import BaseModel

from curation.figures import Figure, direction_of, find_metrics, is_cost
from curation.paper.grid import Grid, Row
from curation.paper.names import Vocabulary, without_citation
from tasks.schema import Direction

Role = Literal["method", "dataset", "metric", "setting"]
_NOT_RESULTS = re.compile(
    r"(?i)statistic|hyper-?parameter|summary of (?:the )?data|characteristics|setup"
    r"|settings? used|(?:inference|execution|running|training) time"
)
_SIDE_STUDY = re.compile(r"(?i)ablation|effect of|impact of|sensitivity|varying|different values")


class Claim(BaseModel):
    method: str
    dataset: str
    metric: str
    """Ends in `?` where the table does not name it, and it is the paper's usual one."""
    value: float
    """As printed: 85.3 stays 85.3."""
    page: int | None = None
    line: str = ""
    direction: Direction | None = None
    spread: float | None = None
    percent: bool = False
    setting: str = ""
    """The cell's other headings, such as a horizon or a backbone."""
    source: str = "table"
    """table, text, model, catalog, README, suite or maintainer."""
    table: str = ""
    rank: float = 0
    """Higher for a figure that is more likely the paper's own main result."""

    def matches(self, words: str) -> bool:
        text = f"{self.method} {self.dataset} {self.measure} {self.shown} {self.where}".lower()
        return all(word in text for word in words.lower().split())

    @property
    def measure(self) -> str:
        """The metric, with its direction and setting."""
        arrow = {"max": " ↑", "min": " ↓", None: ""}[self.direction]
        name = self.metric.strip("↑↓ ") + arrow
        return f"{name}, {self.setting}" if self.setting else name

    @property
    def shown(self) -> str:
        return f"{self.value:g}" + ("" if self.spread is None else f" ± {self.spread:g}")

    @property
    def where(self) -> str:
        return self.source if self.page is None else f"{self.source}, page {self.page}"


@dataclass
class _Axis:
    """A column of row labels, or a level of headings."""

    down: bool
    texts: list[str]
    title: str = ""
    role: Role = "setting"

    def share(self, test: Callable[[str], object]) -> float:
        texts = [text for text in self.texts if text and not is_cost(text)]
        return sum(bool(test(text)) for text in texts) / max(len(texts), 1)


def claims_in(grid: Grid, vocabulary: Vocabulary) -> list[Claim]:
    axes = _axes(grid)
    in_caption = vocabulary.caption_dataset(grid.caption)
    _give_roles(axes, vocabulary, in_caption)
    if not _holds_results(grid, axes):
        return []
    claims = []
    for number, row in enumerate(grid.rows):
        for column, figure in enumerate(row.figures):
            parts: dict[Role, list[str]] = {
                "method": [],
                "dataset": [],
                "metric": [],
                "setting": [],
            }
            for axis in axes:
                if text := axis.texts[number if axis.down else column]:
                    parts[axis.role].append(text)
            if figure is not None and not any(
                map(is_cost, parts["metric"] + grid.headings[column][-1:])
            ):
                parts["dataset"] = parts["dataset"] or [in_caption]
                claims.append(_claim(grid, row, figure, parts, vocabulary))
    _rank(claims, grid.caption, vocabulary)
    return claims


def _holds_results(grid: Grid, axes: list[_Axis]) -> bool:
    """The numbers of a plot have no row labels, and no caption or known name."""
    roles = {axis.role for axis in axes}
    if not any(axis.down for axis in axes):
        return False
    if "metric" in roles or find_metrics(grid.caption):
        return True
    if grid.caption:
        return not _NOT_RESULTS.search(grid.caption)
    return "dataset" in roles and len(grid.rows) > 1


def _axes(grid: Grid) -> list[_Axis]:
    labels = zip(*(row.labels for row in grid.rows), strict=True)
    axes = [
        _Axis(True, list(texts), title) for texts, title in zip(labels, grid.corner, strict=True)
    ]
    axes += [_Axis(False, list(texts)) for texts in zip(*grid.headings, strict=True)]
    return [axis for axis in axes if any(axis.texts)]


def _give_roles(axes: list[_Axis], vocabulary: Vocabulary, in_caption: str) -> None:
    def free(down: bool | None = None) -> list[_Axis]:
        return [axis for axis in axes if axis.role == "setting" and down in (None, axis.down)]

    def has(role: Role) -> bool:
        return any(axis.role == role for axis in axes)

    def wordy(axis: _Axis) -> bool:
        return axis.share(lambda text: re.search(r"[A-Za-z]{2}", text)) > 0.5

    for axis in axes:
        # A row such as `Center Loss` names a method, so rows need more evidence than headings.
        if axis.share(_names_metric) >= (0.75 if axis.down else 0.3):
            axis.role = "metric"
        elif axis.share(vocabulary.datasets_in) >= max(0.25, axis.share(vocabulary.is_method)):
            axis.role = "dataset"
    for axis in free(down=True):
        titled = re.match(r"(?i)data|task|benchmark|corpus|env", axis.title)
        if titled and not has("dataset") and axis.share(vocabulary.is_method) < 0.2:
            axis.role = "dataset"
    if candidates := [axis for axis in free() if wordy(axis)]:
        max(candidates, key=lambda axis: _method_evidence(axis, vocabulary)).role = "method"
    across = [axis for axis in free() if wordy(axis) and not _beside_method(axis, axes)]
    for axis in across[:1] if not has("dataset") and not in_caption else []:
        if axis.share(vocabulary.is_method) < 0.3 and not _are_splits(axis):
            axis.role = "dataset"
    for axis in free():
        if axis.share(vocabulary.is_method) >= 0.3 or (axis.down and wordy(axis) and axis.title):
            axis.role = "method"


def _method_evidence(axis: _Axis, vocabulary: Vocabulary) -> float:
    titled = bool(re.search(r"(?i)method|model|algorithm|approach|variant", axis.title))
    own = axis.share(vocabulary.is_own) > 0
    variety = len(set(axis.texts)) / len(axis.texts)
    return axis.share(vocabulary.is_method) + own + 0.4 * titled + 0.3 * axis.down + 0.2 * variety


def _beside_method(axis: _Axis, axes: list[_Axis]) -> bool:
    return any(other.role == "method" and other.down == axis.down for other in axes)


def _are_splits(axis: _Axis) -> bool:
    return axis.share(re.compile(r"(?i)^(?:train|val|dev|test)").match) > 0.5


def _claim(
    grid: Grid, row: Row, figure: Figure, parts: dict[Role, list[str]], vocabulary: Vocabulary
) -> Claim:
    methods = [without_citation(text) for text in parts["method"]]
    method = "".join([*methods[:1], *(f" ({text})" for text in methods[1:])])
    metric, dataset = " ".join(parts["metric"]), " ".join(map(without_citation, parts["dataset"]))
    if not dataset and (inside := vocabulary.datasets_in(metric)):
        dataset, metric = inside[0], metric.replace(inside[0], "").strip()
    if not method and (inside := find_metrics(metric)):
        method, metric = " ".join(metric.replace(inside[0], "").strip("↑↓").split()), inside[0]
    if not _names_metric(metric) and (named := _caption_metrics(grid.caption)):
        percent = " (%)" if re.search(r"\((?:in )?%\)|in %|percent", grid.caption) else ""
        name = named[0].lower() if named[0].istitle() and named[0].isalpha() else named[0]
        metric = f"{name}{percent} {metric}".strip()
    direction = direction_of(metric)
    if said := re.search(
        r"(?i)(higher|larger|lower|smaller)\W+(?:\w+ )?(?:is|the) better", grid.caption
    ):
        direction = direction or ("max" if said[1].lower() in ("higher", "larger") else "min")
    if not metric and vocabulary.metric:
        metric = f"{vocabulary.metric}?"
    return Claim(
        method=method,
        dataset=dataset,
        metric=metric,
        value=figure.value,
        spread=figure.spread,
        percent=figure.percent or "%" in metric,
        direction=direction,
        setting=", ".join(parts["setting"]),
        page=grid.page,
        line=row.line,
        table=grid.caption[:300],
    )


def _caption_metrics(caption: str) -> list[str]:
    """Known metrics, or else whatever is called a score or given in percent."""
    unknown = r"\b([A-Z][\w-]*(?:[- ][Ss]cores?| [Rr]ates?|(?= ?\(%\))))"
    return find_metrics(caption) or re.findall(unknown, caption)


def _names_metric(text: str) -> bool:
    return bool(find_metrics(text) or re.fullmatch(r"[PRF]|.*[↑↓].*|.*-[Ss]core", text))


def _rank(claims: list[Claim], caption: str, vocabulary: Vocabulary) -> None:
    best: dict[tuple[str, str, str], float] = {}
    for claim in claims:
        key = claim.dataset, claim.metric, claim.setting
        pick = min if claim.direction == "min" else max
        best[key] = pick(best.get(key, claim.value), claim.value)
    for claim in claims:
        claim.rank = (
            3 * vocabulary.is_own(claim.method)
            + 1.5 * (claim.value == best[claim.dataset, claim.metric, claim.setting])
            + 1.5 * bool(claim.direction)
            + 1.5 * bool(claim.dataset)
            + bool(claim.method)
            + bool(caption)
            + bool(re.search(r"(?i)compar|state.of.the.art|test", caption))
            - 2 * bool(_SIDE_STUDY.search(f"{caption} {claim.method}"))
        )
