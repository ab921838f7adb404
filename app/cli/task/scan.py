from pathlib import Path

import click

from app.cli.output import json_option, progress, show
from curation.draft import Draft
from curation.scan.findings import ScanReport
from curation.scan.reviewing import find_folder, review
from curation.steps.data import record_scan
from runner.home import Home


@click.command("scan")
@click.argument("task", metavar="DIR_OR_NAME")
@click.option("--fix", is_flag=True, help="Apply each leak's fix. This deletes and edits files.")
@click.option("--accept", multiple=True, metavar="WHERE", help="Accept the leak at this place.")
@click.option("--reason", default="", help="Why those leaks are acceptable.")
@click.option(
    "--site-packages",
    multiple=True,
    type=click.Path(exists=True, file_okay=False, path_type=Path),
    help="Read these packages, and do not build the task's environment.",
)
@json_option
def command(
    task: str, fix: bool, accept: tuple[str, ...], reason: str, site_packages: tuple[Path, ...]
) -> None:
    """Look for ways to the test labels in all that an agent can see.

    Takes a task folder, a draft or a stored task. Exits 1 if a leak is left.
    """
    folder = find_folder(task, to_edit=fix or bool(accept))
    report = review(
        folder,
        fix=fix,
        accepted=accept,
        reason=reason,
        site_packages=site_packages or None,
        progress=progress,
    )
    if (draft := Draft.find(Home.find(), task)) and draft.folder == folder:
        record_scan(draft, report)
    show(report.model_dump(), describe_scan(report))
    if report.leaks:
        raise SystemExit(1)


def describe_scan(report: ScanReport) -> str:
    lines = []
    for mark, findings in (("✗ leak", report.leaks), ("! warning", report.warnings)):
        for finding in findings:
            lines += [f"{mark}  {finding.where}  ({finding.kind})", f"    {finding.why}"]
            if finding.fix and findings is report.leaks:
                lines.append(f"    Fix: {finding.fix.summary}")
    for entry in report.accepted:
        lines += [f"✓ accepted  {entry.where}  ({entry.kind})", f"    {entry.reason}"]
    for skipped in report.uninspected:
        lines += [f"? not inspected  {skipped.where}", f"    {skipped.why}"]
    count = len(report.leaks)
    lines.append(f"{count or 'No'} leak{'' if count == 1 else 's'} in {report.files:,} files.")
    if count:
        lines.append("Mend them, give --fix, or give --accept WHERE --reason WHY.")
    return "\n".join(lines)
