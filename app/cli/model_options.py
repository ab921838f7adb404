"""Command-line options made from the fields of a pydantic model, so that the two cannot drift."""

from collections.abc import Callable, Collection
from pathlib import Path
from typing import Any, Literal, TypeVar, get_args, get_origin

import click
from pydantic import BaseModel, ValidationError
from pydantic.fields import FieldInfo

from app.cli.output import Function
from tasks.errors import BadInput

Model = TypeVar("Model", bound=BaseModel)


def model_options(
    model: type[BaseModel], without: Collection[str] = ()
) -> Callable[[Function], Function]:
    """The model's own fields come first, then those that it inherits."""
    inherited = getattr(model.__base__, "model_fields", {})
    fields = sorted(model.model_fields.items(), key=lambda field: field[0] in inherited)

    def decorate(function: Function) -> Function:
        for name, field in reversed(fields):
            if name not in without:
                function = _option(name, field)(function)
        return function

    return decorate


def build(model: type[Model], values: dict[str, Any]) -> Model:
    """The model, from the options that were given."""
    given = {name: value for name, value in values.items() if value not in (None, ())}
    for name, value in given.items():
        if isinstance(value, tuple):
            given[name] = [part.strip() for entry in value for part in entry.split(",")]
    try:
        return model.model_validate(given)
    except ValidationError as error:
        problem = error.errors()[0]
        flag = str(problem["loc"][0]).replace("_", "-")
        raise BadInput(f"--{flag} is {problem['input']!r}. {problem['msg']}.") from None


def _option(name: str, field: FieldInfo) -> Callable[[Function], Function]:
    flag, kind = f"--{name.replace('_', '-')}", field.annotation
    if kind is bool:
        flags = f"{flag}/--no-{flag[2:]}" if field.default else flag
        return click.option(flags, is_flag=True, default=field.default, help=field.description)
    if get_origin(kind) is list:
        return click.option(flag, multiple=True, metavar="A,B", help=field.description)
    if type(None) in get_args(kind):
        kind = get_args(kind)[0]
    text = field.description
    if field.default is not None:
        text = f"{text} The default is {field.default}."
    if get_origin(kind) is Literal:
        return click.option(flag, type=click.Choice(get_args(kind)), help=text)
    return click.option(flag, type=click.Path(path_type=Path) if kind is Path else kind, help=text)
