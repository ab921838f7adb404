"""What a request may ask of the provider. The provider's own tools are a way out of the sandbox."""

import re
from collections.abc import Iterator

from pydantic_core import from_json

from audit.transcripts import loose
from audit.transcripts.loose import Record

_OTHER_MODELS = ("fallbacks", "models", "fallback_credit_token")
# These change who pays, or leave the answer and its usage out of the exchange.
_UNACCOUNTABLE = ("background", "billing_policy")
_DEARER = {"speed": ("fast",), "service_tier": ("priority", "fast")}
_OUTSIDE_FIELDS = (
    "mcp_servers",
    "container",
    "prompt",
    "web_search_options",
    "search_parameters",
    "enable_search",
    "plugins",
    "data_sources",
)
_LOCAL_TOOL = re.compile(
    r"function|custom|namespace|local_shell|apply_patch|tool_search|tool_reference"
    r"|(bash|text_editor|memory|wait|tool_search_tool_(regex|bm25))(_\d{8})?"
)
_LINKS = ("image_url", "audio_url", "video_url", "file_url", "document_url", "input_audio")
_TELLING = {"tools", "definition", "file_id", "file_data", "source", *_LINKS}
# The model's own words and JSON schemas, which the provider never acts on.
_INERT = {"input", "arguments", "input_schema", "parameters", "input_examples", "citations"}


class Refusal(Exception):
    """The gateway's own answer to a request that it does not pass on."""

    def __init__(self, status: int, message: str) -> None:
        super().__init__(message)
        self.status = status


def parse(data: bytes) -> Record:
    """The parser also refuses nesting past 200 levels."""
    try:
        body = from_json(data, allow_inf_nan=False, cache_strings="keys")
    except ValueError as error:
        raise Refusal(400, f"The body is not JSON: {error}.") from None
    if not isinstance(body, dict):
        raise Refusal(400, "The body must be a JSON object.")
    return body


def check(body: Record, model: str, web: bool) -> None:
    if body.get("model") != model:
        asked = f"{body.get('model')!r:.80}"
        raise Refusal(403, f"This run may use only the model {model}, and not {asked}.")
    for name, value in body.items():
        # Some servers match names in any case, so "Model" would be a second model field.
        if not (name.isascii() and name == name.lower()):
            raise Refusal(400, f"The field {name!r:.40} must be in lower case.")
        if (value and name in _OTHER_MODELS + _UNACCOUNTABLE) or value in _DEARER.get(name, ()):
            raise Refusal(403, f"Remove `{name}`: a run has one model, at its standard price.")
    for block in _blocks(body):
        for tool in _tools(block):
            if tool.get("model", model) != model:
                raise Refusal(403, f"A tool may not call on another model than {model}.")
        if not web and (way := _way_out(block)):
            raise _no_web(way)
    for name in _OUTSIDE_FIELDS:
        if not web and body.get(name) not in (None, False, []):
            raise _no_web(f"`{name}`")


def _no_web(way: str) -> Refusal:
    return Refusal(403, f"This task does not allow the web, so the request may not use {way}.")


def _blocks(body: Record) -> Iterator[Record]:
    """The body, and each object in it that could name a tool or a source."""
    yield body
    waiting = [body.get(name) for name in ("system", "instructions", "messages", "input", "tools")]
    while waiting:
        value = waiting.pop()
        if type(value) is list:
            waiting += value
        elif type(value) is dict:
            if not _TELLING.isdisjoint(value):
                yield value
            for name, inner in value.items():
                if type(inner) is not str and name not in _INERT:
                    waiting.append(inner)


def _tools(block: Record) -> list[Record]:
    """Tools can also be declared in a namespace, or in the middle of a conversation."""
    return loose.records([*loose.items(block.get("tools")), block.get("definition")])


def _way_out(block: Record) -> str | None:
    for tool in _tools(block):
        if not _runs_in_the_sandbox(tool):
            return f"the provider's tool {tool.get('type')!r:.60}"
    source = loose.record(block.get("source"))
    if block.get("file_id"):
        return "a file that the provider keeps"
    if source.get("type") == "url" or source.get("url"):
        return "a URL as a source"
    for name in _LINKS:
        if name in block and _is_link(block[name]):
            return "a URL as a source"
    if "://" in loose.string(block.get("file_data"))[:20]:
        return "a URL as a source"
    return None


def _runs_in_the_sandbox(tool: Record) -> bool:
    kind = tool.get("type") or "custom"
    if kind == "shell":
        return loose.record(tool.get("environment")).get("type") in (None, "local")
    return bool(_LOCAL_TOOL.fullmatch(loose.string(kind)))


def _is_link(value: object) -> bool:
    address = value.get("url") if isinstance(value, dict) else value
    return address is not None and not loose.string(address).startswith("data:")
