"""The scan itself: every file that an agent's code can see, then the inputs' own tells."""

import os
import stat
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path

import numpy as np

from curation.scan.accepting import read_accepted
from curation.scan.columns import Level, judge_columns
from curation.scan.environment import Setting, installed_packages, read_setting
from curation.scan.findings import Accepted, Finding, Fix, ScanReport, Uninspected
from curation.scan.hidden import Hidden, load_hidden
from curation.scan.naming import name_signal, order_signal
from curation.scan.packages import search_packages
from curation.scan.reading import read_file
from curation.scan.search import Search
from curation.scan.sheets import Place
from curation.scan.windows import other_rows_answer
from curation.scan.wording import findings_of
from tasks.errors import BadInput
from tasks.tree import unreadable, walk

VISIBLE = ("task.md", "repo", "data", "assets", "val/inputs", "test/inputs")
_RENUMBER = Fix(action="renumber", summary="Shuffle the test rows, and give them new ids.")


def scan(
    folder: Path,
    *,
    site_packages: Sequence[Path] | None = None,
    progress: Callable[[str], None] | None = None,
) -> ScanReport:
    """With no `site_packages`, those of the task's environment, which is built if need be."""
    if not folder.is_dir():
        raise BadInput(f"{folder} is not a folder. Give a task folder.")
    log, report = progress or (lambda _: None), ScanReport()
    try:
        with np.errstate(all="ignore"):
            found = list(_findings(folder, site_packages, log, report))
    except OSError as error:
        raise unreadable(error) from None
    reasons = {(entry.kind, entry.where): entry.reason for entry in read_accepted(folder)}
    for level, finding in sorted(found, key=lambda entry: entry[1].where):
        if reason := reasons.get((finding.kind, finding.where)):
            report.accepted.append(Accepted(**finding.model_dump(exclude={"fix"}), reason=reason))
        else:
            (report.leaks if level == "leak" else report.warnings).append(finding)
    return report


def _findings(
    folder: Path, packages: Sequence[Path] | None, log: Callable[[str], None], report: ScanReport
) -> Iterator[tuple[Level, Finding]]:
    setting = read_setting(folder)
    hiddens = load_hidden(folder, setting.are_classes, setting.shape)
    search = Search(folder, hiddens, setting.shape)
    own = set(hiddens[0].inputs.sources.values()) if hiddens else set()
    if setting.shape == "stream":
        own.add("test/inputs/windows.jsonl")
    for part in VISIBLE:
        if (folder / part).exists():
            log(f"Reading {part}")
        for path, mode in _entries(folder / part):
            name = str(path.relative_to(folder))
            if stat.S_ISLNK(mode):
                yield from _link(folder, folder / part, path)
            elif stat.S_ISREG(mode) and (name not in own or name.startswith("data/")):
                report.files += 1
                read_file(path, Place(name), search)
    if packages is None:
        found = installed_packages(folder, setting.environment, log)
        packages = [found] if isinstance(found, Path) else []
        if isinstance(found, str):
            report.uninspected.append(Uninspected(where="the environment", why=found))
    search.finish()
    report.uninspected += search.uninspected()
    yield from findings_of(search)
    for root in packages:
        log("Reading the installed packages")
        if searched := search_packages(root, folder, hiddens, setting.shape, report):
            yield from findings_of(searched)
            yield from (found for files in searched.files for found in files.findings())
    yield from (("warning", warning) for warning in search.warnings)
    if not hiddens:
        why = "It holds no table of labels, so only exact copies of its files were looked for."
        report.uninspected.append(Uninspected(where="test/labels", why=why))
        return
    log("Trying the columns, ids and order of the test inputs")
    yield from search.files[0].findings()
    yield from search.files[0].names_and_times()
    yield from _tells(hiddens[0], setting, search)


def _entries(root: Path) -> Iterator[tuple[Path, int]]:
    if root.is_symlink() or root.is_file():
        yield root, root.lstat().st_mode
    elif root.is_dir():
        yield from walk(root)


def _link(folder: Path, part: Path, link: Path) -> Iterator[tuple[Level, Finding]]:
    target, name = Path(os.path.realpath(link)), str(link.relative_to(folder))
    if link != part and target.is_relative_to(part.resolve()):
        return
    labels = (folder / "test" / "labels").resolve()
    reaches = target.is_relative_to(labels) or labels.is_relative_to(target)
    what = "the test labels" if reaches else f"{link.readlink()}, which was not read"
    fix = Fix(action="remove", names=[name], summary=f"Remove {name}.")
    finding = Finding(kind="link", where=name, why=f"It is a link to {what}.", fix=fix)
    yield "leak" if reaches else "warning", finding


def _tells(hidden: Hidden, setting: Setting, search: Search) -> Iterator[tuple[Level, Finding]]:
    is_stream, inputs = setting.shape == "stream", hidden.inputs
    if answered := other_rows_answer(hidden, is_stream):
        yield "leak", answered
    if is_stream:
        return  # Its order is time, and the latest value is rightly a good guess at the next.
    yield from judge_columns(hidden, search.words[0])
    source = next(iter(hidden.shown), "test/inputs")
    fix = _RENUMBER if source.endswith(".csv") and setting.shape == "rows" else None
    for table, rows in hidden.shown.items():
        if signal := order_signal(rows.labels, np.arange(len(rows.rows)), rows.columns):
            why = f"The order of the test rows predicts the label: {signal}."
            yield "leak", Finding(kind="order", where=table, why=why, fix=fix)
    ids = [hidden.ids[row] for row in inputs.rows]
    if signal := name_signal(ids, inputs.labels, inputs.columns, setting.is_timed):
        why = f"The test ids predict the label: {signal}."
        yield "leak", Finding(kind="id", where=f"{source}:id", why=why, fix=fix)
    for name, values in inputs.counters.items():
        names = [str(value).removesuffix(".0") for value in values.tolist()]
        if signal := name_signal(names, inputs.labels, inputs.columns, setting.is_timed):
            why = f"The column {name} only names the rows, yet predicts the label: {signal}."
            drop = Fix(
                action="drop_columns", names=[name], summary=f"Drop {name} from every table."
            )
            where = f"{inputs.sources[name]}:{name}"
            yield "leak", Finding(kind="id", where=where, why=why, fix=drop if fix else None)
