"""A prompt as the body of a request, in each of the three wire formats."""

import json

from audit.transcripts import loose
from audit.transcripts.loose import Record
from runner.worker.agents.options import LoopOptions
from runner.worker.agents.talk.turns import Prompt, Reply

_CACHE = {"cache_control": {"type": "ephemeral"}}
_ANTHROPIC_OUTPUT = 16_000
_NOTHING = "(nothing)"


def messages_body(prompt: Prompt, options: LoopOptions) -> Record:
    turns: list[Record] = [{"role": "user", "content": [_text(prompt.opening)]}]
    for past in prompt.rounds:
        told = [
            {"type": "tool_result", "tool_use_id": a.call, "content": a.text, "is_error": a.failed}
            for a in past.answers
        ]
        turns.append({"role": "assistant", "content": _blocks(past.reply)})
        turns.append({"role": "user", "content": told or [_text(past.note)]})
    # One mark writes the cache, and the one before it finds what the last request wrote.
    for turn in turns[-3::2] if prompt.rounds else turns:
        turn["content"][-1] |= _CACHE
    body: Record = {
        "max_tokens": options.max_output or _ANTHROPIC_OUTPUT,
        "system": [_text(prompt.system) | _CACHE],
        "messages": turns,
    }
    if prompt.tools:
        body["tools"] = [
            {"name": tool.name, "description": tool.description, "input_schema": tool.schema}
            for tool in prompt.tools
        ]
    if options.effort:
        body |= {"thinking": {"type": "adaptive"}, "output_config": {"effort": options.effort}}
    return body


def _text(text: str) -> Record:
    return {"type": "text", "text": text}


def _blocks(reply: Reply) -> list[Record]:
    if reply.native:
        blocks = loose.records(reply.native[0].get("content"))
        return [b for b in blocks if b.get("type") != "text" or loose.text(b).strip()]
    calls = [
        {"type": "tool_use", "id": call.call, "name": call.tool, "input": call.arguments}
        for call in reply.calls
    ]
    return [_text(reply.text), *calls] if reply.text else calls or [_text(_NOTHING)]


def chat_body(prompt: Prompt, options: LoopOptions) -> Record:
    turns: list[Record] = [
        {"role": "system", "content": prompt.system},
        {"role": "user", "content": prompt.opening},
    ]
    for past in prompt.rounds:
        told = [{"role": "tool", "tool_call_id": a.call, "content": a.text} for a in past.answers]
        turns += [_chat_message(past.reply), *(told or [{"role": "user", "content": past.note}])]
    tools = [{"type": "function", "function": function} for function in _functions(prompt)]
    optional = {
        "tools": tools,
        "max_completion_tokens": options.max_output,
        "reasoning_effort": options.effort,
    }
    return {"messages": turns} | {name: value for name, value in optional.items() if value}


def _chat_message(reply: Reply) -> Record:
    if not reply.calls:
        return {"role": "assistant", "content": reply.text or _NOTHING}
    native = reply.native[0] if reply.native else {}
    entries = loose.records(native.get("tool_calls")) or [{} for _ in reply.calls]
    # Arguments are written afresh: some servers fail on the broken JSON that they sent.
    calls = [
        entry
        | {"id": call.call, "type": "function"}
        | {"function": {"name": call.tool, "arguments": json.dumps(call.arguments)}}
        for entry, call in zip(entries, reply.calls, strict=False)
    ]
    reasoning = {name: value for name, value in native.items() if "reasoning" in name and value}
    return {"role": "assistant", "content": reply.text, "tool_calls": calls, **reasoning}


def responses_body(prompt: Prompt, options: LoopOptions) -> Record:
    turns: list[Record] = [{"role": "user", "content": prompt.opening}]
    for past in prompt.rounds:
        told = [
            {"type": "function_call_output", "call_id": a.call, "output": a.text}
            for a in past.answers
        ]
        turns += past.reply.native or _items(past.reply)
        turns += told or [{"role": "user", "content": past.note}]
    optional = {
        "tools": [{"type": "function", "strict": False, **f} for f in _functions(prompt)],
        "max_output_tokens": options.max_output,
        "reasoning": options.effort and {"effort": options.effort},
    }
    # With nothing stored at the provider, it hands back the reasoning for the next turn.
    body = {"instructions": prompt.system, "input": turns, "store": False}
    return body | {name: value for name, value in optional.items() if value}


def _items(reply: Reply) -> list[Record]:
    calls: list[Record] = [
        {
            "type": "function_call",
            "call_id": call.call,
            "name": call.tool,
            "arguments": json.dumps(call.arguments),
        }
        for call in reply.calls
    ]
    said = {"role": "assistant", "content": reply.text or _NOTHING}
    return [said, *calls] if reply.text or not calls else calls


def _functions(prompt: Prompt) -> list[Record]:
    return [
        {"name": tool.name, "description": tool.description, "parameters": tool.schema}
        for tool in prompt.tools
    ]
