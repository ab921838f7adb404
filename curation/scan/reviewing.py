"""A scan of a folder, a draft or a stored task, with the maintainer's fixes and acceptances."""

from collections.abc import Callable, Sequence
from pathlib import Path

from curation.scan import accept, apply_fix, scan
from curation.scan.findings import Finding, ScanReport
from runner.home import Home
from runner.store import Store, tasks
from tasks.errors import BadInput

_ROUNDS = 8


def find_folder(reference: str, to_edit: bool) -> Path:
    if (Path(reference) / "test").is_dir():
        return Path(reference)
    if "/" not in reference and reference not in ("", ".", ".."):
        home = Home.find()
        if (home.drafts / reference).is_dir():
            return home.drafts / reference
        with Store(home) as store:
            if not Path(reference).exists() or tasks.find(store, reference):
                stored = home.task(tasks.get(store, reference).hash)
                if to_edit:
                    raise BadInput(
                        f"{reference} is in the store, where a task never changes. "
                        "Mend its folder, and add that again."
                    )
                return stored
    return Path(reference)


def review(
    folder: Path,
    *,
    fix: bool = False,
    accepted: Sequence[str] = (),
    reason: str = "",
    site_packages: Sequence[Path] | None = None,
    progress: Callable[[str], None],
) -> ScanReport:
    """Accept the findings at these places, then apply the fixes of all other leaks."""

    def again() -> ScanReport:
        return scan(folder, site_packages=site_packages, progress=progress)

    report = again()
    chosen = [finding for where in accepted for finding in _at(report, where)]
    for finding in chosen:
        accept(folder, finding, reason)
    report = again() if chosen else report
    applied: list[Finding] = []
    for _ in range(_ROUNDS if fix else 0):
        fixable = [leak for leak in report.leaks if leak.fix and leak not in applied]
        if not fixable:
            break
        for finding in fixable:
            if finding.fix and all(finding.fix != earlier.fix for earlier in applied):
                progress(finding.fix.summary)
                apply_fix(folder, finding)
            applied.append(finding)
        report = again()
    return report


def _at(report: ScanReport, where: str) -> list[Finding]:
    found = [finding for finding in report.leaks + report.warnings if finding.where == where]
    if not found and all(entry.where != where for entry in report.accepted):
        places = ", ".join(finding.where for finding in report.leaks) or "none"
        raise BadInput(f"The scan found nothing at {where}. The places of its leaks are: {places}.")
    return found
