"""A scripted reply in each provider's wire format: the whole body, or its stream of events."""

import json
from dataclasses import dataclass, field
from itertools import count

_numbers = count(1)


@dataclass
class Call:
    tool: str
    arguments: dict | str
    """A string is sent as it is, which is how a weak model's broken JSON arrives."""
    custom: bool = False
    """A free-text tool of the Responses API."""
    id: str = field(default_factory=lambda: f"call_{next(_numbers):06}")

    @property
    def text(self):
        return self.arguments if isinstance(self.arguments, str) else json.dumps(self.arguments)


@dataclass
class Reply:
    text: str = ""
    calls: list[Call] = field(default_factory=list)
    thinking: str = ""
    input_tokens: int = 100
    """Those that were not read from the cache."""
    output_tokens: int = 20
    cache_read_tokens: int = 0
    cache_write_tokens: int = 0
    break_after: int | None = None
    """Drop the connection after this many events."""
    fail_after: int | None = None
    """Send the provider's in-stream error after this many events."""
    pause: object = None
    """Called after the first event was sent, or before a whole body."""
    id: int = field(default_factory=lambda: next(_numbers))


def _halves(text):
    middle = len(text) // 2
    return [part for part in (text[:middle], text[middle:]) if part]


def messages_body(reply, request):
    content = []
    if reply.thinking:
        content.append({"type": "thinking", "thinking": reply.thinking, "signature": "c2ln"})
    if reply.text:
        content.append({"type": "text", "text": reply.text})
    for call in reply.calls:
        block = {"type": "tool_use", "id": call.id, "name": call.tool, "input": call.arguments}
        content.append(block)
    return {
        "id": f"msg_{reply.id}",
        "type": "message",
        "role": "assistant",
        "model": request["model"],
        "content": content,
        "stop_reason": "tool_use" if reply.calls else "end_turn",
        "stop_sequence": None,
        "usage": {
            "input_tokens": reply.input_tokens,
            "output_tokens": reply.output_tokens,
            "cache_read_input_tokens": reply.cache_read_tokens,
            "cache_creation_input_tokens": reply.cache_write_tokens,
        },
    }


def _block_deltas(block):
    """A block as it starts, and the deltas that complete it."""
    if block["type"] == "text":
        deltas = [{"type": "text_delta", "text": part} for part in _halves(block["text"])]
        return {"type": "text", "text": ""}, deltas
    if block["type"] == "thinking":
        deltas = [{"type": "thinking_delta", "thinking": p} for p in _halves(block["thinking"])]
        deltas.append({"type": "signature_delta", "signature": block["signature"]})
        return {"type": "thinking", "thinking": "", "signature": ""}, deltas
    text = Call(block["name"], block["input"]).text
    deltas = [{"type": "input_json_delta", "partial_json": part} for part in _halves(text)]
    return {**block, "input": {}}, deltas


def messages_events(reply, request):
    body = messages_body(reply, request)
    usage = {**body["usage"], "output_tokens": 1}
    start = {**body, "content": [], "stop_reason": None, "usage": usage}
    yield {"type": "message_start", "message": start}
    yield {"type": "ping"}
    for index, block in enumerate(body["content"]):
        empty, deltas = _block_deltas(block)
        yield {"type": "content_block_start", "index": index, "content_block": empty}
        for delta in deltas:
            yield {"type": "content_block_delta", "index": index, "delta": delta}
        yield {"type": "content_block_stop", "index": index}
    yield {
        "type": "message_delta",
        "delta": {"stop_reason": body["stop_reason"], "stop_sequence": None},
        "usage": {"output_tokens": reply.output_tokens},
    }
    yield {"type": "message_stop"}


def chat_body(reply, request):
    message = {"role": "assistant", "content": reply.text or None}
    if reply.thinking:
        message["reasoning_content"] = reply.thinking
    if reply.calls:
        message["tool_calls"] = [
            {"id": c.id, "type": "function", "function": {"name": c.tool, "arguments": c.text}}
            for c in reply.calls
        ]
    finish = "tool_calls" if reply.calls else "stop"
    prompt = reply.input_tokens + reply.cache_read_tokens
    return {
        "id": f"chatcmpl-{reply.id}",
        "object": "chat.completion",
        "created": 1,
        "model": request["model"],
        "choices": [{"index": 0, "message": message, "finish_reason": finish}],
        "usage": {
            "prompt_tokens": prompt,
            "completion_tokens": reply.output_tokens,
            "total_tokens": prompt + reply.output_tokens,
            "prompt_tokens_details": {"cached_tokens": reply.cache_read_tokens},
        },
    }


def chat_events(reply, request):
    body = chat_body(reply, request)
    head = {**body, "object": "chat.completion.chunk", "usage": None}

    def chunk(delta, finish=None):
        return {**head, "choices": [{"index": 0, "delta": delta, "finish_reason": finish}]}

    yield chunk({"role": "assistant", "content": ""})
    yield from (chunk({"reasoning_content": part}) for part in _halves(reply.thinking))
    yield from (chunk({"content": part}) for part in _halves(reply.text))
    for index, call in enumerate(reply.calls):
        function = {"name": call.tool, "arguments": ""}
        opening = {"index": index, "id": call.id, "type": "function", "function": function}
        yield chunk({"tool_calls": [opening]})
        for part in _halves(call.text):
            yield chunk({"tool_calls": [{"index": index, "function": {"arguments": part}}]})
    yield chunk({}, body["choices"][0]["finish_reason"])
    if (request.get("stream_options") or {}).get("include_usage"):
        yield {**head, "choices": [], "usage": body["usage"]}
    yield "[DONE]"


def responses_body(reply, request):
    output = []
    if reply.thinking:
        summary = [{"type": "summary_text", "text": reply.thinking}]
        output.append({"type": "reasoning", "id": f"rs_{reply.id}", "summary": summary})
    if reply.text:
        part = {"type": "output_text", "text": reply.text, "annotations": []}
        message = {"type": "message", "id": f"msg_{reply.id}", "role": "assistant"}
        output.append({**message, "status": "completed", "content": [part]})
    for call in reply.calls:
        item = {"id": f"fc_{call.id}", "call_id": call.id, "name": call.tool, "status": "completed"}
        if call.custom:
            output.append({**item, "type": "custom_tool_call", "input": call.text})
        else:
            output.append({**item, "type": "function_call", "arguments": call.text})
    prompt = reply.input_tokens + reply.cache_read_tokens
    return {
        "id": f"resp_{reply.id}",
        "object": "response",
        "created_at": 1,
        "status": "completed",
        "model": request["model"],
        "output": output,
        "usage": {
            "input_tokens": prompt,
            "input_tokens_details": {"cached_tokens": reply.cache_read_tokens},
            "output_tokens": reply.output_tokens,
            "output_tokens_details": {"reasoning_tokens": 0},
            "total_tokens": prompt + reply.output_tokens,
        },
    }


def _item_events(index, item):
    where = {"output_index": index, "item_id": item["id"]}
    empty = {key: type(item[key])() for key in ("content", "arguments", "input") if key in item}
    yield {"type": "response.output_item.added", "output_index": index, "item": item | empty}
    for part in item.get("content", []):
        where["content_index"] = 0
        yield {"type": "response.content_part.added", **where, "part": {**part, "text": ""}}
        for delta in _halves(part["text"]):
            yield {"type": "response.output_text.delta", **where, "delta": delta}
        yield {"type": "response.output_text.done", **where, "text": part["text"]}
        yield {"type": "response.content_part.done", **where, "part": part}
    for delta in _halves(item.get("arguments", "")):
        yield {"type": "response.function_call_arguments.delta", **where, "delta": delta}
    yield {"type": "response.output_item.done", "output_index": index, "item": item}


def responses_events(reply, request):
    body = responses_body(reply, request)
    started = {**body, "status": "in_progress", "output": [], "usage": None}
    events = [{"type": "response.created", "response": started}]
    for index, item in enumerate(body["output"]):
        events.extend(_item_events(index, item))
    events.append({"type": "response.completed", "response": body})
    return [{**event, "sequence_number": number} for number, event in enumerate(events)]


def error_body(route, status, message):
    if route == "messages":
        kinds = {401: "authentication_error", 429: "rate_limit_error", 529: "overloaded_error"}
        kind = kinds.get(status, "invalid_request_error" if status < 500 else "api_error")
        return {"type": "error", "error": {"type": kind, "message": message}}
    kind = "invalid_request_error" if status < 500 else "server_error"
    return {"error": {"message": message, "type": kind, "param": None, "code": None}}


def error_event(route):
    if route == "responses":
        error = {"code": "server_error", "message": "The server had an error."}
        return {"type": "response.failed", "response": {"status": "failed", "error": error}}
    return error_body(route, 529, "Overloaded")


def frame(event):
    if isinstance(event, str):
        return f"data: {event}\n\n".encode()
    name = f"event: {event['type']}\n" if "type" in event else ""
    return f"{name}data: {json.dumps(event)}\n\n".encode()


BODIES = {"messages": messages_body, "chat": chat_body, "responses": responses_body}
EVENTS = {"messages": messages_events, "chat": chat_events, "responses": responses_events}
