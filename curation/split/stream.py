"""A forecast: windows of past rows, each with the rows that follow it as its label."""

import json
from pathlib import Path

import numpy as np

from curation.split.assign import by_time, shares_of
from curation.split.from_table import own_split, read_tables, take_ids, times_of
from curation.split.options import SplitOptions, SplitResult
from curation.split.rows import NONE, PART_NAMES, TEST, TRAIN, VAL, Parts
from curation.split.writing import write_csv
from tasks.errors import BadInput
from tasks.tables import Table
from tasks.tables.numbers import PLAIN
from tasks.tables.table import is_missing


def split_stream(options: SplitOptions, stage: Path) -> SplitResult:
    if not options.window or not options.target or options.group:
        raise BadInput(
            "A stream is one series, with no --group. It needs --target (columns, or all) "
            "and --window, the number of past rows that each forecast sees."
        )
    table, by_file = read_tables(options)
    given = own_split(table, options, by_file, take_ids(table, options, by_file is not None))
    order = _time_order(table, options.time)
    places = np.arange(len(table))
    parts = by_time(places, places, shares_of(options)) if given is None else given[order]
    parts = _in_sequence(parts, options)
    names = _numeric_columns(table, options)
    targets = _targets(table, names, options.target)
    cells = [[table.columns[name][row] for name in names] for row in order]
    numbers = np.array([[np.nan if is_missing(c) else float(c) for c in row] for row in cells])
    if options.scale:
        numbers = _standardise(numbers, parts, names, stage)
    times = [table.columns[options.time][row] for row in order] if options.time else None
    series = _Series(numbers, times, targets, options)
    for part in (TRAIN, VAL):
        if part in parts:
            series.write_rows(stage / "data" / f"{PART_NAMES[part]}.csv", names, parts == part)
    starts = {part: series.write_windows(stage, part, parts) for part in (VAL, TEST)}
    origins = ((f"t{start}", order[start], "", "test", "") for start in starts[TEST])
    header = ["id", "row", "source_id", "part", "spare_label"]
    write_csv(stage / "test" / "labels" / "source.csv", header, origins)
    table.notes.append(
        f"Each window has {options.window} rows of {', '.join(names)}. Each label has "
        f"{options.horizon} rows of {', '.join(names[column] for column in targets)}."
    )
    return SplitResult(
        train=int((parts == TRAIN).sum()),
        val=len(starts[VAL]),
        test=len(starts[TEST]),
        left_out=int((parts == NONE).sum()),
        method="by time" if given is None else "the paper's own",
        shape="stream",
        seed=options.seed,
        ids="new",
        notes=table.notes,
    )


def _time_order(table: Table, column: str | None) -> list[int]:
    if column is None:
        return list(range(len(table)))
    times = times_of(table, column)
    order = np.argsort(times, kind="stable")
    if len(repeats := np.flatnonzero(np.diff(times[order]) == 0)):
        raise BadInput(
            f"{table.at(column, table.columns[column][order[repeats[0]]])} is repeated. A stream "
            "needs one row for each time: give each series a column of its own."
        )
    return [int(row) for row in order]


def _in_sequence(parts: Parts, options: SplitOptions) -> Parts:
    used = parts[parts != NONE]
    if TRAIN not in used or TEST not in used or (np.diff(used) < 0).any():
        raise BadInput(
            "A stream needs train, then validation, then test rows, in time order. If rows "
            "follow the test period, leave them out by giving --train-rows."
        )
    if VAL not in used and options.val_share != 0:
        train = np.flatnonzero(parts == TRAIN)
        parts[train[round(len(train) * (1 - (options.val_share or 0.1))) :]] = VAL
    return parts


def _numeric_columns(table: Table, options: SplitOptions) -> list[str]:
    names = []
    for name, cells in table.columns.items():
        strays = [cell for cell in cells if not PLAIN.fullmatch(cell) and not is_missing(cell)]
        if name == options.time:
            continue
        if strays:
            table.notes.append(f"{table.at(name, strays[0])} is not a number: column left out.")
        else:
            names.append(name)
    return names


def _targets(table: Table, names: list[str], target: str) -> list[int]:
    wanted = [target] if table.find(target) else names if target == "all" else target.split(",")
    columns = [table.require(name.strip()) for name in wanted]
    if not columns or not set(columns) <= set(names):
        raise BadInput(f"--target {target} must hold only numbers. {' '.join(table.notes)}")
    return [names.index(name) for name in columns]


def _standardise(numbers: np.ndarray, parts: Parts, names: list[str], stage: Path) -> np.ndarray:
    train = numbers[parts == TRAIN]
    mean, spread = np.nanmean(train, axis=0), np.nanstd(train, axis=0)
    spread[spread == 0] = 1
    lines = zip(names, mean.tolist(), spread.tolist(), strict=True)
    write_csv(stage / "data" / "scale.csv", ["column", "mean", "deviation"], lines)
    scaled: np.ndarray = np.round((numbers - mean) / spread, 5)
    return scaled


class _Series:
    def __init__(
        self,
        numbers: np.ndarray,
        times: list[str] | None,
        targets: list[int],
        options: SplitOptions,
    ) -> None:
        self._numbers, self._times, self._targets, self._options = numbers, times, targets, options
        self._spelled = [json.dumps(row, separators=(",", ":")) for row in numbers.tolist()]

    def write_rows(self, file: Path, names: list[str], chosen: np.ndarray) -> None:
        lines = []
        for row in np.flatnonzero(chosen):
            cells = ["" if np.isnan(number) else number for number in self._numbers[row].tolist()]
            lines.append([f"t{row}", *([self._times[row]] if self._times else []), *cells])
        write_csv(file, ["id", *filter(None, [self._options.time]), *names], lines)

    def write_windows(self, stage: Path, part: int, parts: Parts) -> list[int]:
        """Returns the first row of each label. A label lies wholly inside its part."""
        name, window, horizon = PART_NAMES[part], self._options.window or 0, self._options.horizon
        usable = (parts == part) & np.isfinite(self._numbers[:, self._targets]).all(axis=1)
        candidates = [int(row) for row in np.flatnonzero(parts == part) if row >= window]
        starts = [
            start
            for start in candidates[:: self._options.stride]
            if usable[start : start + horizon].sum() == horizon
        ]
        if part not in parts:
            return []
        if not starts:
            raise BadInput(
                f"The {(parts == part).sum():,} {name} rows give no window. "
                "Lower --window or --horizon, or give that part more rows."
            )
        (stage / name / "inputs").mkdir(parents=True)
        with (stage / name / "inputs" / "windows.jsonl").open("w", encoding="utf-8") as lines:
            lines.writelines(self._window(start, window) for start in starts)
        labels = ((f"t{start}", self._label(start)) for start in starts)
        write_csv(stage / name / "labels" / "labels.csv", ["id", "label"], labels)
        return starts

    def _window(self, start: int, window: int) -> str:
        time = json.dumps(self._times[start] if self._times else start)
        history = ",".join(self._spelled[start - window : start]).replace("NaN", "null")
        return f'{{"id":"t{start}","time":{time},"history":[{history}]}}\n'

    def _label(self, start: int) -> str:
        ahead = self._numbers[start : start + self._options.horizon, self._targets].ravel().tolist()
        return json.dumps(ahead if len(ahead) > 1 else ahead[0], separators=(",", ":"))
