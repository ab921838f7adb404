"""Strings, paths and printing."""

import base64
import binascii
import posixpath
from contextlib import suppress
from dataclasses import replace

from audit.flow import text
from audit.flow.library.call import Call
from audit.flow.objects import CELLS, Made
from audit.flow.values import GAP, MAX_ITEMS, UNKNOWN, Value, constant, gather

_EXACT = {"lower", "upper", "strip", "lstrip", "rstrip", "replace", "startswith", "endswith"}
_EXACT |= {"split", "removeprefix", "removesuffix"}
_SAME_TEXT = {"resolve", "absolute", "expanduser", "abspath", "realpath", "normpath", "as_posix"}
_SAME_TEXT |= {"encode", "decode", "str", "fspath", "expandvars", "dedent"}
MIN_PACKED = 20
_UNPACKS = {"b85decode", "a85decode", "b64decode", "b32decode", "fromhex", "unhexlify"}
_PRINTS = {"print", "pprint", "info", "warning", "debug", "echo", "add_scalar", "log_metric"}


def handle(call: Call) -> Value | None:
    name, subject, machine = call.name, call.subject, call.machine
    if name in _PRINTS or (name == "log" and (subject.text or call.module == "wandb")):
        line = text.joined(machine, call.arguments, " ")
        file = machine.locate(call.keyword("file").text)
        text.report(machine, line, file)
        if line.has("prediction") and not line.has("score", "error") and machine.reached:
            _keep(call, file or machine.world.output, line)
        return constant(None)
    if name in ("Path", "PurePath", "joinpath") or (name == "join" and "path" in call.module):
        return text.path(call.operands)
    if name in ("getcwd", "cwd"):
        return constant(".")
    if name == "home":
        return constant("~")
    if name == "chr" and type(subject.const) is int and 0 < subject.const < 128:
        return constant(chr(subject.const))
    if name in ("split", "rsplit") and _is_line(call):
        return Value(subject.flat, ref=CELLS)
    if name == "dumps":
        return subject
    if name == "join" and isinstance(subject.const, str) and call.arguments:
        return _join(call, subject.const, call.arguments[0])
    return _of_text(call) if subject.text and not isinstance(subject.ref, Made) else None


def _keep(call: Call, path: str, line: Value) -> None:
    """Predictions that are printed into a file are there for the next program."""
    if path and not line.has("label"):
        call.machine.world.disk[path] = Value(line.flat)
    if call.keyword("file").text:
        call.machine.record("save", line, path=path)


def _is_line(call: Call) -> bool:
    line = call.subject
    of_text = call.module in ("", "str") and all(v.text for v in call.operands[1:2])
    is_line = line.has("loaded") and line.has("input") and not line.has("column", "prediction")
    return of_text and is_line and line.ref is None and call.argument(0).text != "\n"


def _join(call: Call, separator: str, parts: Value) -> Value:
    if parts.items is not None:
        return text.joined(call.machine, list(parts.items), separator).plus(parts.marks)
    return replace(parts.element or parts, const=UNKNOWN).plus(parts.marks)


def _of_text(call: Call) -> Value | None:
    name, subject = call.name, call.subject
    if name in _SAME_TEXT:
        return subject
    if name == "format":
        return text.formatted(call.machine, subject, call.arguments, call.keywords)
    if name == "dirname":
        return constant(posixpath.dirname(subject.text) or ".")
    if name == "basename":
        file = posixpath.basename(subject.text)
        return Value(subject.marks, UNKNOWN if GAP in file else file, file)
    if name == "with_name":
        return text.path([constant(posixpath.dirname(subject.text)), call.argument(0)])
    if name in ("b64decode", "fromhex") and isinstance(subject.const, str):
        with suppress(ValueError, binascii.Error):
            decode = base64.b64decode if name == "b64decode" else bytes.fromhex
            return constant(decode(subject.const).decode()).plus(subject.marks)
    if name in _UNPACKS and len(subject.text) >= MIN_PACKED:
        return (
            Value(subject.marks).marked("table", call.site, "long") if call.site.authored else None
        )
    if name in _EXACT and call.receiver:
        return _exact(call)
    return None


def _exact(call: Call) -> Value:
    consts = [value.const for value in call.operands]
    if all(isinstance(const, str) and len(const) <= text.MAX_TEXT for const in consts):
        with suppress(TypeError, ValueError):
            result = getattr(consts[0], call.name)(*consts[1:])
            if isinstance(result, list):
                return Value(call.subject.marks, items=tuple(map(constant, result[:MAX_ITEMS])))
            return constant(result).plus(call.subject.marks)
    is_text = call.name not in ("startswith", "endswith", "split")
    return Value(gather(call.operands).marks, text=GAP if is_text else "")
