"""Steps 4 and 5: the split, and the scan for ways to its test labels."""

import re
from pathlib import Path

from curation.draft import Draft, Log
from curation.instructions import write_instructions
from curation.scan import accept, apply_fix
from curation.scan.findings import Finding, ScanReport
from curation.scan.reviewing import review
from curation.source.checkout import files_in
from curation.split import SplitOptions, SplitResult, describe_source, split
from tasks.errors import BadInput

_DATA = re.compile(r"\.(?:[ct]sv|jsonl|parquet|np[yz]|pkl|pickle|txt|dat|data|graph)(?:\.gz)?$")
_MAX_LISTED = 2_000
_PATHS = ("source", "test_file", "val_file", "files")
_MAY_BE_PATHS = ("train_rows", "val_rows", "test_rows")


def data_files(draft: Draft) -> list[tuple[str, int]]:
    """The files of the repository that may be its data, with their sizes, the largest first."""
    draft.require("source")
    sizes = {
        str(path.relative_to(root)): path.lstat().st_size
        for root in (draft.pinned, draft.made, draft.repo)
        for path in files_in(root)
        if _DATA.search(path.name) and not path.name.startswith("requirements")
    }
    return sorted(sizes.items(), key=lambda item: (-item[1], item[0]))[:_MAX_LISTED]


def contents(draft: Draft, source: Path) -> str:
    """Its columns or arrays, or else what stands in the way of reading it."""
    try:
        names = describe_source(locate(draft, source))
    except BadInput as error:
        return str(error)
    return f"It holds {', '.join(names)}" if names else ""


def cut(draft: Draft, options: SplitOptions) -> SplitResult:
    draft.require("source")
    found: dict[str, object] = {}
    for name in (*_PATHS, *_MAY_BE_PATHS):
        if (value := getattr(options, name)) is not None:
            found[name] = type(value)(locate(draft, Path(value)))
    attached = (item.partition("=") for item in options.attach)
    found["attach"] = [f"{name}{sign}{locate(draft, Path(file))}" for name, sign, file in attached]
    result = split(options.model_copy(update=found), draft.folder, replace=True)
    draft.configure(data={"shape": result.shape})
    write_instructions(draft)
    counts = f"{result.train:,} train, {result.val:,} validation, {result.test:,} hidden"
    chosen = options.model_dump(mode="json", exclude_defaults=True)
    details = {"options": chosen, "result": result.model_dump(mode="json")}
    draft.finish("split", f"{counts}; {result.method}", details)
    return result


def locate(draft: Draft, path: Path) -> Path:
    """The pinned commit still has a file that the scan has removed from the repository."""
    for root in (draft.repo, draft.made, draft.pinned):
        inside = root / path.expanduser()
        # A graph is named by what its files start with.
        if path.name and (inside.exists() or any(inside.parent.glob(f"{path.name}.*"))):
            return inside
    return path.expanduser()


def scan_draft(draft: Draft, log: Log, *, fix_all: bool = False) -> ScanReport:
    draft.require("split")
    report = review(draft.folder, fix=fix_all, progress=log)
    record_scan(draft, report)
    return report


def record_scan(draft: Draft, report: ScanReport) -> None:
    summary = (
        f"Leaks {len(report.leaks)}, accepted {len(report.accepted)}, "
        f"warnings {len(report.warnings)}, not inspected {len(report.uninspected)}"
    )
    details = {"report": report.model_dump(mode="json")}
    if report.leaks:
        why = "The labels leak. Fix each leak, or accept it with a reason."
        draft.finish("scan", summary, details, status="failed", why=why)
    else:
        draft.finish("scan", summary, details)


def last_scan(draft: Draft) -> ScanReport:
    return ScanReport.model_validate(draft.step("scan").details.get("report", {}))


def fix(draft: Draft, finding: Finding, log: Log) -> ScanReport:
    apply_fix(draft.folder, finding)
    return scan_draft(draft, log)


def accept_finding(draft: Draft, finding: Finding, reason: str, log: Log) -> ScanReport:
    accept(draft.folder, finding, reason)
    return scan_draft(draft, log)
