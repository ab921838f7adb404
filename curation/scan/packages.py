"""Reads an environment's packages. They are many, so a clean result is remembered."""

import hashlib
import stat
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from pydantic import ValidationError

from curation.scan.findings import ScanReport, Uninspected
from curation.scan.hidden import Hidden
from curation.scan.reading import read_file
from curation.scan.search import Search
from curation.scan.sheets import Place
from runner.home import Home
from tasks.tree import walk

_CODE = {".py", ".pyc", ".pyi", ".pyx", ".pxd", ".pxi", ".so", ".a", ".h", ".hpp", ".cuh", ".c"}
_CODE |= {".cpp", ".cu", ".cc", ".f", ".f90", ".js", ".css", ".cmake", ".ttf", ".afm", ".svg"}
_CODE |= {".mo", ".inc", ".tp", ".mplstyle", ".jinja"}
_NO_DATA = ("include", "bin", "zoneinfo", "__pycache__")
_DATA_MODULE_BYTES = 50_000


def search_packages(
    root: Path, folder: Path, hiddens: list[Hidden], shape: str, report: ScanReport
) -> Search | None:
    """Adds to the report what was read and what was not. None if they are known to be clean."""
    files = [path for path, mode in walk(root) if stat.S_ISREG(mode)]
    wanted = [path for path in files if _may_hold_data(root, path)]
    if len(wanted) < len(files):
        why = f"{len(files) - len(wanted):,} files of code and libraries were not read."
        report.uninspected.append(Uninspected(where="site-packages/", why=why))
    report.files += len(wanted)
    memory = Home.find().cache / "scans" / f"{_key(folder, wanted, shape, hiddens)}.json"
    with suppress(OSError, ValidationError):
        report.uninspected += ScanReport.model_validate_json(memory.read_bytes()).uninspected
        return None
    search = Search(folder, hiddens, shape)
    for path in wanted:
        read_file(path, Place(str(path.relative_to(root)), via="package"), search)
    search.finish()
    skipped = list(search.uninspected())
    report.uninspected += skipped
    if not search.has_hits:
        with suppress(OSError):
            memory.parent.mkdir(parents=True, exist_ok=True)
            memory.write_text(ScanReport(uninspected=skipped).model_dump_json(), encoding="utf-8")
    return search


def _may_hold_data(root: Path, path: Path) -> bool:
    folders = path.relative_to(root).parts[:-1]
    if any(name in _NO_DATA or name.endswith(".dist-info") for name in folders):
        return False
    if path.suffix == ".py" and "data" in path.name and not path.name.startswith("test_"):
        return path.stat().st_size > _DATA_MODULE_BYTES
    return path.suffix not in _CODE and ".so." not in path.name


def _key(folder: Path, packaged: list[Path], shape: str, hiddens: list[Hidden]) -> str:
    """Changes with the packages, the task's data, and the scan's own code."""
    parts = [folder / name for name in ("test", "data") if (folder / name).is_dir()]
    own = [path for part in parts for path, mode in walk(part) if stat.S_ISREG(mode)]
    code = sorted(Path(__file__).parent.glob("*.py"))
    kinds = [hidden.labels.are_classes for hidden in hiddens]
    lines = [f"{shape} {kinds}", *_stamps([*packaged, *own, *code])]
    return hashlib.sha256("\n".join(lines).encode(errors="replace")).hexdigest()


def _stamps(paths: list[Path]) -> Iterable[str]:
    for path in paths:
        facts = path.stat()
        yield f"{path.absolute()} {facts.st_size} {facts.st_mtime_ns} {facts.st_ino}"
