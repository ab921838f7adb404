"""The one function that asks a model for a structured answer."""

from __future__ import annotations

import hashlib
import json
import uuid
from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any, Generic, Literal, TypeVar

from pydantic import BaseModel, ValidationError

from tasks.errors import InfrastructureError

if TYPE_CHECKING:
    from anthropic.types import Message

Shape = TypeVar("Shape", bound=BaseModel)
FailureKind = Literal["no_key", "provider", "timeout", "refusal", "truncated", "bad_answer"]

PROVIDER = "https://api.anthropic.com"


@dataclass(frozen=True)
class Model:
    """A model and the way to it. The key and the address never come from the environment here."""

    name: str
    api_key: str | None = field(default=None, repr=False)
    base_url: str | None = None
    cache: Path | None = None
    timeout: float = 600
    retries: int = 3
    max_tokens: int = 16_000
    window: int = 300_000
    """How many characters of evidence one request may hold."""


@dataclass(frozen=True)
class Answer(Generic[Shape]):
    value: Shape
    cost: float | None
    """US dollars spent now: 0 for an answer from the cache, and None where no price is known."""


class ModelFailure(InfrastructureError):
    def __init__(self, kind: FailureKind, message: str, cost: float | None = 0.0) -> None:
        super().__init__(message)
        self.kind = kind
        self.cost = cost


def ask(
    model: Model,
    system: str,
    prompt: str,
    shape: type[Shape],
    *,
    worth_keeping: Callable[[Shape], bool] = lambda _: True,
) -> Answer[Shape]:
    """Raises `ModelFailure`. Failures are never cached, so asking again tries again."""
    prompt = prompt.encode(errors="replace").decode()
    kept = _cache_file(model, [system, prompt, shape.model_json_schema()])
    if kept:
        with suppress(OSError, ValidationError):
            return Answer(shape.model_validate_json(kept.read_bytes()), 0.0)
    answer = _read(model, _send(model, system, prompt, shape), shape)
    if kept and worth_keeping(answer.value):
        _keep(kept, answer.value)
    return answer


def total_cost(costs: Iterable[float | None]) -> float | None:
    """Unknown if any part is unknown."""
    spent = 0.0
    for cost in costs:
        if cost is None:
            return None
        spent += cost
    return spent


def _send(model: Model, system: str, prompt: str, shape: type[BaseModel]) -> object:
    if not model.api_key:
        raise ModelFailure("no_key", f"There is no key for {model.name}. Set ANTHROPIC_API_KEY.")
    import anthropic

    schema = anthropic.transform_schema(shape)
    try:
        with anthropic.Anthropic(
            api_key=model.api_key,
            base_url=model.base_url or PROVIDER,
            timeout=model.timeout,
            max_retries=model.retries,
        ) as client:
            return client.messages.create(
                model=model.name,
                max_tokens=model.max_tokens,
                system=[{"type": "text", "text": system, "cache_control": {"type": "ephemeral"}}],
                messages=[{"role": "user", "content": prompt}],
                output_config={"format": {"type": "json_schema", "schema": schema}},
            )
    except anthropic.APITimeoutError:
        message = f"{model.name} timed out after {model.timeout:g} s. Try again, or allow longer."
        raise ModelFailure("timeout", message, cost=None) from None
    except (anthropic.AnthropicError, ValueError) as error:
        said = str(error).replace(model.api_key, "[key]")[:300].rstrip(".")
        mend = "Check the model's name, ANTHROPIC_API_KEY and ANTHROPIC_BASE_URL."
        raise ModelFailure("provider", f"{model.name} could not be asked: {said}. {mend}") from None


def _read(model: Model, reply: object, shape: type[Shape]) -> Answer[Shape]:
    from anthropic.types import Message

    if not isinstance(reply, Message) or not isinstance(reply.content, list):
        message = f"The reply for {model.name} is not a message. Check ANTHROPIC_BASE_URL."
        raise ModelFailure("provider", message)
    cost = _cost(reply)
    if reply.stop_reason == "refusal":
        raise ModelFailure("refusal", f"{model.name} refused to answer. Try another model.", cost)
    if reply.stop_reason in ("max_tokens", "model_context_window_exceeded"):
        message = f"The answer of {model.name} was truncated. Allow it more tokens."
        raise ModelFailure("truncated", message, cost)
    text = "".join(block.text or "" for block in reply.content if block.type == "text")
    try:
        return Answer(shape.model_validate_json(text), cost)
    except ValidationError as error:
        problem = error.errors()[0]["msg"]
        message = f"The answer of {model.name} is not the JSON asked for ({problem}). Try again."
        raise ModelFailure("bad_answer", message, cost) from None


def _cost(reply: Message) -> float | None:
    from genai_prices import Usage, calc_price

    used = reply.usage
    if not (used and reply.model and used.input_tokens is not None):
        return None
    read, written = used.cache_read_input_tokens or 0, used.cache_creation_input_tokens or 0
    usage = Usage(
        input_tokens=used.input_tokens + read + written,
        cache_read_tokens=read,
        cache_write_tokens=written,
        output_tokens=used.output_tokens,
    )
    try:
        return float(calc_price(usage, reply.model, provider_id="anthropic").total_price)
    except LookupError:
        return None


def _cache_file(model: Model, request: list[Any]) -> Path | None:
    if model.cache is None:
        return None
    whole = json.dumps([model.name, model.base_url or PROVIDER, *request], sort_keys=True)
    return model.cache / f"{hashlib.sha256(whole.encode()).hexdigest()}.json"


def _keep(file: Path, value: BaseModel) -> None:
    """An answer that was paid for is still used when the cache cannot be written."""
    partial = file.with_suffix(f".{uuid.uuid4().hex}")
    with suppress(OSError):
        file.parent.mkdir(parents=True, exist_ok=True)
        partial.write_text(value.model_dump_json(), encoding="utf-8")
        partial.replace(file)
