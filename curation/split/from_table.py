"""Examples from a table, or from a paper's train, validation and test tables."""

import re
import unicodedata
from collections import Counter
from pathlib import Path

import numpy as np

from curation.split.given import parts_in_column, parts_in_ranges
from curation.split.options import SplitOptions
from curation.split.rows import TEST, TRAIN, VAL, Parts, Rows
from tasks.errors import BadInput
from tasks.tables import Table, read_lines, read_table
from tasks.tables.dates import moment_of
from tasks.tables.numbers import PLAIN
from tasks.tables.table import is_missing, tidy


def read_rows(options: SplitOptions) -> Rows:
    table, given = read_tables(options)
    target = _required_target(table, options)
    rows = Rows(_labels(table, target), target, notes=table.notes)
    rows.ids = take_ids(table, options, separate_files=given is not None)
    if options.group:
        rows.groups = _filled(table, options.group, "--group")
    if options.time:
        rows.times = times_of(table, options.time)
    rows.given = own_split(table, options, given, rows.ids)
    if options.files:
        rows.files = _take_files(table, options.files, rows.ids)
    rows.columns = {name: cells for name, cells in table.columns.items() if name != target}
    return rows


def read_tables(options: SplitOptions) -> tuple[Table, Parts | None]:
    """One table, whose columns are spelled as the options spell them."""
    files = {TRAIN: options.source, VAL: options.val_file, TEST: options.test_file}
    if options.val_file and not options.test_file:
        raise BadInput("--val-file needs --test-file, the rows to hide.")
    tables = {part: _read_one(file, options) for part, file in files.items() if file}
    table = tables[TRAIN]
    sizes = [len(each) for each in tables.values()]
    for other in list(tables.values())[1:]:
        _append(table, other)
    for entry in options.attach:
        _attach(table, entry, options)
    for name in options.drop:
        del table.columns[table.require(name)]
    named = (options.id, options.group, options.time, options.split_column)
    spellings = {table.require(name): name for name in named if name}
    if options.target and (found := table.find(options.target)):
        spellings[found] = options.target
    table.columns = {spellings.get(name, name): cells for name, cells in table.columns.items()}
    return table, np.repeat(list(tables), sizes) if len(tables) > 1 else None


def _read_one(file: Path, options: SplitOptions) -> Table:
    target = options.target if options.shape != "stream" else None
    attached = {entry.partition("=")[0] for entry in options.attach}
    named = [target, options.id, options.group, options.time, options.split_column]
    expected = [name for name in named if name and name not in attached]
    names = [name for name in (options.id or "id", options.group) if name]
    verbatim = [name for name in names if name not in (options.time, options.target)]
    return read_table(file, options, expected=expected, verbatim=verbatim)


def _append(table: Table, other: Table) -> None:
    for name, cells in table.columns.items():
        cells.extend(other.columns.pop(other.require(name)))
    if other.columns:
        table.require(next(iter(other.columns)))
    table.source += f" or {other.source}"
    table.lines += other.lines
    table.notes += other.notes


def _attach(table: Table, entry: str, options: SplitOptions) -> None:
    name, _, file = entry.partition("=")
    if not name or not file or table.find(name):
        raise BadInput(f"--attach {entry} must be NAME=FILE, with a name that no column has.")
    lines = read_lines(Path(file), options.encoding, table.notes)
    if len(lines) != len(table):
        raise BadInput(
            f"{file} has {len(lines):,} lines, and {table.source} has {len(table):,} rows. "
            "They must match. If the table has no header, name its columns with --columns."
        )
    table.columns[name] = [tidy(line) for line in lines]


def own_split(
    table: Table, options: SplitOptions, by_file: Parts | None, ids: list[str] | None
) -> Parts | None:
    ways = [by_file, parts_in_ranges(options, len(table), ids if options.id else None)]
    if options.split_column:
        ways.append(parts_in_column(table, table.require(options.split_column)))
        del table.columns[options.split_column]
    given = [parts for parts in ways if parts is not None]
    if len(given) > 1:
        raise BadInput("Give only one of --split-column, --test-file and --test-rows.")
    return given[0] if given else None


def _required_target(table: Table, options: SplitOptions) -> str:
    if not options.target:
        listed = ", ".join(list(table.columns)[:30])
        raise BadInput(f"Name the column to predict with --target. {table.source} has {listed}.")
    target = table.require(options.target)
    for option in ("id", "group", "time", "split_column"):
        if (name := getattr(options, option)) and table.find(name) == target:
            flag = option.replace("_", "-")
            raise BadInput(f"--target and --{flag} both name {target}. Choose two columns.")
    if target.lower() == "id":
        raise BadInput("The target cannot be called id, which names the rows. Rename it.")
    return target


def _labels(table: Table, target: str) -> list[str]:
    cells = table.columns[target]
    counts = Counter(cells)
    numbers = [cell for cell in counts if PLAIN.fullmatch(cell)]
    words = [cell for cell in counts if not PLAIN.fullmatch(cell) and not is_missing(cell)]
    if words and len(numbers) > max(10, 9 * len(words)):
        raise BadInput(
            f"{table.at(target, words[0])} is not a number, as the other labels are. "
            "Correct it, or empty the cell to leave the row out."
        )
    if numbers and not words:
        return ["" if is_missing(cell) else cell for cell in cells]
    spellings = _merge_slips(table, target, counts)
    return [spellings.get(cell, cell) for cell in cells]


def _merge_slips(table: Table, target: str, counts: Counter[str]) -> dict[str, str]:
    """A rare `Cat.` among many `cat` is a slip. Common `a` and `A` are two classes."""
    usual: dict[str, str] = {}
    merged = {}
    for cell, count in counts.most_common():
        core = unicodedata.normalize("NFKC", cell).casefold().rstrip(".") or cell
        main = usual.setdefault(core, cell)
        if main == cell:
            continue
        if count * 4 <= counts[main]:
            merged[cell] = main
            table.notes.append(f"{table.at(target, cell)} was read as the class {main!r}.")
        else:
            table.notes.append(f"{table.at(target, cell)} stays a class apart from {main!r}.")
    return merged


def take_ids(table: Table, options: SplitOptions, separate_files: bool) -> list[str] | None:
    """Removes the id column. Without --id, one that is called id serves if it can."""
    name = options.id or table.find("id")
    if name is None:
        return None
    cells = table.columns[name]
    repeated = [cell for cell, count in Counter(cells).items() if count > 1 or not cell]
    if repeated and options.id and not separate_files and not _repeats_whole_rows(table, cells):
        raise BadInput(
            f"{table.at(name, repeated[0])} {'is repeated' if repeated[0] else 'is empty'}, "
            "and each row needs an id of its own. Leave out --id to number the rows, "
            f"and give --group {name} if its rows belong together."
        )
    if name not in (options.group, options.time) and (options.id or not repeated or separate_files):
        del table.columns[name]
    if other := table.find("id"):
        table.columns = {f"{n}_original" if n == other else n: c for n, c in table.columns.items()}
        table.notes.append(f"The column {other} is now {other}_original, since id names the rows.")
    if repeated and (separate_files or not options.id):
        table.notes.append(f"{name} repeats a value, so the rows have new ids.")
        return None
    return cells


def _repeats_whole_rows(table: Table, ids: list[str]) -> bool:
    return all(ids) and len(set(zip(*table.columns.values(), strict=True))) == len(set(ids))


def _filled(table: Table, name: str, option: str) -> list[str]:
    column = name if name in table.columns else f"{name}_original"
    cells = table.columns[column]
    if "" in cells:
        raise BadInput(f"{table.at(column, '')} is empty, and {option} needs a value. Fill it in.")
    return cells


def times_of(table: Table, name: str) -> np.ndarray:
    cells = _filled(table, name, "--time")
    moments = {cell: moment_of(cell) for cell in dict.fromkeys(cells)}
    counted = {bool(PLAIN.fullmatch(cell)) for cell in moments}
    for cell, moment in moments.items():
        if moment is None or (len(counted) > 1 and PLAIN.fullmatch(cell)):
            column = name if name in table.columns else f"{name}_original"
            raise BadInput(
                f"{table.at(column, cell)} is not a date or time like the others. "
                "Write it like 2024-01-31 or 2024-01-31 14:30."
            )
    if counted == {True} and all(25_000 < (moment or 0) < 75_000 for moment in moments.values()):
        table.notes.append(
            f"{name} holds numbers such as {cells[0]}, which may be a spreadsheet's serial dates. "
            "They give the order and stay as numbers. Call the column date to have them converted."
        )
    return np.array([moments[cell] for cell in cells], dtype=np.float64)


def _take_files(table: Table, folder: Path, ids: list[str] | None) -> list[Path]:
    for name, cells in [*table.columns.items(), ("", ids or [""])]:
        if re.fullmatch(r"[^\0\n]{1,250}", cells[0]) and (folder / cells[0]).is_file():
            files = [folder / cell for cell in cells]
            for file in files:
                if not file.is_file() or not file.resolve().is_relative_to(folder.resolve()):
                    raise BadInput(f"{table.source} names {file}, which is not a file in {folder}.")
            table.columns.pop(name, None)
            return files
    raise BadInput(f"No column of {table.source} names files in {folder}. Check --files.")
