"""What settles a table that could be read in more than one way."""

from typing import Literal

from pydantic import BaseModel, ConfigDict, Field


class ReadOptions(BaseModel):
    """Each field is also a command-line option, and messages name it as one."""

    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False)

    encoding: str | None = Field(None, description="The file's encoding, such as cp1252.")
    separator: str | None = Field(None, description="One character, or tab, or space.")
    decimal: Literal["point", "comma"] | None = Field(None, description="The decimal mark.")
    dates: Literal["day-first", "month-first", "text"] | None = Field(
        None, description="How to read 01/02/2024. With text, dates stay as they are written."
    )
    header_line: int | None = Field(None, ge=1, description="The line that names the columns.")
    columns: list[str] = Field([], description="Names for the columns of a file with no header.")
