import shlex
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import get_origin

from pydantic import ValidationError

from app.tui.frame.dialogs import Field
from app.tui.widgets.line import Line
from app.tui.widgets.table import Column
from app.tui.wizard.page import Page, Values, Work, warnings
from curation.split import SplitOptions
from curation.steps import data
from tasks.errors import BadInput, explain
from tasks.units import show_size

File = tuple[str, int]
_ASKED = (
    *("source", "target", "id", "group", "time", "shape", "split_column", "test_file"),
    *("train_rows", "test_rows", "seed"),
)
_SHOWN_CLASSES = 12


class SplitPage(Page[File]):
    SCOPES = ("split_step",)
    STEP, TITLE, QUESTION = "split", "Split", "Which data is hidden from the agent?"
    EMPTY = "The repository seems to hold no data. Press n to give its path."
    COLUMNS = (
        Column[File]("DATA IN THE REPOSITORY", lambda file: file[0], stretch=True),
        Column[File]("SIZE", lambda file: show_size(file[1]), right=True),
    )

    def load(self) -> Sequence[File]:
        return data.data_files(self.draft)

    def describe(self, row: File | None) -> Iterable[Line]:
        result = self.details.get("result", {})
        yield from warnings(result.get("notes", []))
        for name, counts in list(result.get("classes", {}).items())[:_SHOWN_CLASSES]:
            yield f"class {name}: " + ", ".join(f"{n:,} {part}" for part, n in counts.items())
        if not result:
            yield "Keep the paper's own split where it has one: name its column, file or rows."

    async def do_split_chosen(self) -> None:
        assert self.chosen is not None
        source = self.chosen[0]
        self.view.assay.start_job(
            f"Reading {source}",
            lambda _: data.contents(self.draft, Path(source)),
            lambda intro: self.view.call_later(self._ask, source, intro),
        )

    async def do_split_other(self) -> None:
        await self._ask(None, "")

    async def _ask(self, source: str | None, intro: str) -> None:
        last = self.typed or _as_typed(self.details.get("options", {}))
        typed = last if source in (None, last.get("source")) else {"source": source or ""}
        fields = [_field(name, typed.get(name, "")) for name in _ASKED]
        more = "Any other option, as columns=a,b,y window=96"
        fields.append(Field("more", "More", typed.get("more", ""), more))
        await self.ask("Split", fields, self._plan, intro[:140])

    def _plan(self, values: Values) -> Work:
        try:
            more = dict(word.split("=", 1) for word in shlex.split(values["more"]))
        except ValueError:
            raise BadInput("Write each further option as name=value.") from None
        given: dict[str, object] = {name: values[name] for name in _ASKED if values[name]}
        for spelling, value in more.items():
            name = spelling.lstrip("-").replace("-", "_")
            known = SplitOptions.model_fields.get(name)
            given[name] = (
                value.split(",") if known and get_origin(known.annotation) is list else value
            )
        try:
            options = SplitOptions.model_validate(given)
        except ValidationError as error:
            raise explain("Split", error) from None
        return lambda *_: data.cut(self.draft, options)


def _field(name: str, value: str) -> Field:
    hint = (SplitOptions.model_fields[name].description or "").partition(". ")[0].rstrip(".")
    hint = "What is hidden: rows, labels or stream" if name == "shape" else hint
    return Field(name, name.replace("_", " ").capitalize(), value, hint)


def _as_typed(options: dict[str, object]) -> Values:
    texts = {
        name: ",".join(value) if isinstance(value, list) else str(value)
        for name, value in options.items()
    }
    more = (f"{name}={text}" for name, text in texts.items() if name not in _ASKED)
    return texts | {"more": shlex.join(more)}
