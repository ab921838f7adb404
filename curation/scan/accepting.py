"""accepted-leaks.json: the findings that a maintainer has accepted, each with a reason."""

from pathlib import Path

from pydantic import TypeAdapter, ValidationError

from curation.scan.findings import Accepted, Finding
from tasks.errors import BadInput, explain

FILE = "accepted-leaks.json"
_LIST = TypeAdapter(list[Accepted])


def read_accepted(folder: Path) -> list[Accepted]:
    file = folder / FILE
    try:
        return _LIST.validate_json(file.read_bytes()) if file.is_file() else []
    except ValidationError as error:
        raise explain(file, error) from None


def accept(folder: Path, finding: Finding, reason: str) -> None:
    if not reason.strip():
        raise BadInput(f"Give a reason for accepting {finding.where}. The task's card shows it.")
    entry = Accepted(kind=finding.kind, where=finding.where, why=finding.why, reason=reason.strip())
    others = [e for e in read_accepted(folder) if (e.kind, e.where) != (entry.kind, entry.where)]
    partial = folder / f"{FILE}.partial"
    partial.write_bytes(_LIST.dump_json([*others, entry], indent=2) + b"\n")
    partial.replace(folder / FILE)
