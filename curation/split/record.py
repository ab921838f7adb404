"""split.json: how a task's data was split."""

from pathlib import Path, PurePosixPath

from pydantic import ValidationError

from curation.split.options import SplitResult
from tasks.errors import BadInput, explain


def recorded_split(folder: Path) -> SplitResult | None:
    file = folder / "split.json"
    if not file.is_file():
        return None
    try:
        result = SplitResult.model_validate_json(file.read_bytes())
    except ValidationError as error:
        raise explain(file, error) from None
    for name in result.files:
        parts = PurePosixPath(name).parts
        if len(parts) != 2 or parts[0] not in ("data", "val", "test") or parts[1] == "..":
            raise BadInput(f"{file} lists {name!r:.60}, which no split writes. Remove that entry.")
    return result
