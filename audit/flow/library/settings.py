"""What a program learns from its command line and environment, and how it changes its imports."""

import re
from dataclasses import replace
from itertools import takewhile

from audit.flow import access, binding, names
from audit.flow.library.call import Call
from audit.flow.objects import Made, Scope
from audit.flow.values import GAP, NOTHING, Value, constant

_OPTION = re.compile(r"--?[a-zA-Z]")
_SPAWNS = {"system", "popen", "Popen", "run", "call", "check_call", "check_output", "getoutput"}


def handle(call: Call) -> Value | None:
    name, machine = call.name, call.machine
    if name == "add_argument":
        _add_option(call)
    elif name in ("parse_args", "parse_known_args"):
        options = Value(fields=dict(machine.options), ref=Made("options"))
        return options if name == "parse_args" else Value(items=(options, NOTHING))
    elif name == "getenv" or (name == "get" and call.module == "os.environ"):
        default = call.arguments[1] if len(call.arguments) > 1 else constant(None)
        return access.environment(machine, call.subject.text, default)
    elif call.module == "sys.path" and call.arguments:
        machine.search_path.insert(0, machine.locate(call.arguments[-1].text))
    elif name in ("import_module", "__import__") and call.subject.text:
        return machine.module(call.subject.text)
    elif name == "setattr" and len(call.arguments) >= 3:
        owner, attribute, value = call.arguments[-3:]
        binding.set_attribute(machine, owner, attribute.text, value)
    elif name == "vars" and isinstance(call.subject.ref, Scope | str):
        return access.namespace(call.subject)
    elif name == "update" and call.subject.ref == Made("namespace") and call.subject.items:
        for member, value in {**call.argument(0).fields, **call.keywords}.items():
            binding.set_attribute(machine, call.subject.items[0], member, value)
    elif name == "object" and call.module.endswith("patch"):
        binding.set_attribute(machine, call.subject, call.argument(1).text, call.argument(2))
    elif name == "patch" and "mock" in call.module:
        module, _, member = call.subject.text.rpartition(".")
        binding.set_attribute(machine, machine.module(module), member, call.argument(1))
    elif name in _SPAWNS and call.module in ("os", "subprocess", "?"):
        words = [part.text or GAP for part in call.subject.items or [call.subject]]
        machine.record("spawn", text=" ".join(words))
        return machine.opaque()
    else:
        return None
    return NOTHING


def _add_option(call: Call) -> None:
    flags = [argument.text for argument in call.arguments if argument.text]
    if flags:
        name = call.keyword("dest").text or max(flags, key=len).lstrip("-").replace("-", "_")
        call.machine.options[name] = _option(call, flags, name)


def _option(call: Call, flags: list[str], name: str) -> Value:
    given, action = call.machine.world.arguments, call.keyword("action").text
    unknown = call.machine.opaque()
    words = [part for word in given or () for part in word.split("=", 1)]
    position = next((index for index, word in enumerate(words) if word in flags), None)
    if action in ("store_true", "store_false"):
        if given is None and not names.is_trial(name):
            return unknown
        return constant((position is not None) == (action == "store_true"))
    if action:
        return unknown
    if not flags[0].startswith("-"):
        return _positional(call) or unknown
    if position is None:
        default = call.keywords.get("default", constant(None))
        return replace(unknown, text=default.text) if given is None else default
    following = list(takewhile(lambda word: not _OPTION.match(word), words[position + 1 :]))
    if "nargs" not in call.keywords:
        return _typed("".join(following[:1]), call) or unknown
    return Value(items=tuple(_typed(word, call) or unknown for word in following), ref=Made("list"))


def _positional(call: Call) -> Value | None:
    """Only the words before the first option are sure to be no option's value."""
    machine = call.machine
    leading = list(takewhile(lambda word: not _OPTION.match(word), machine.world.arguments or ()))
    place, machine.positionals = machine.positionals, machine.positionals + 1
    if "nargs" in call.keywords:
        machine.positionals = len(leading)
        return None
    return _typed(leading[place], call) if place < len(leading) else None


def _typed(word: str, call: Call) -> Value | None:
    kind = call.keyword("type").ref
    convert = int if kind == "int" else float if kind == "float" else str
    try:
        return None if "*" in word or "$" in word else constant(convert(word))
    except ValueError:
        return None
