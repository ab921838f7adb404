"""The user's settings.toml. Each part of assay reads and checks its own table."""

import tomllib
from pathlib import Path
from typing import TypeVar

from pydantic import BaseModel, ValidationError

from tasks.errors import BadInput, explain

Table = TypeVar("Table", bound=BaseModel)


def read_table(file: Path, name: str, model: type[Table]) -> Table:
    """The table `name`, or the model's defaults where the file or the table is absent."""
    try:
        tables = tomllib.loads(file.read_text(encoding="utf-8-sig")) if file.exists() else {}
        return model.model_validate(tables.get(name, {}))
    except ValidationError as error:
        raise explain(f"{file} [{name}]", error) from None
    except (OSError, ValueError) as error:
        raise BadInput(f"{file} cannot be read: {error}. Mend the file, or remove it.") from None
