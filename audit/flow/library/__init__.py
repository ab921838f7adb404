"""What Python's built-ins and the usual libraries do to values. Each file covers one subject."""

from collections.abc import Callable

from audit.flow.library import builtin, chance, files, metrics, models, settings, strings, tables
from audit.flow.library.call import Call
from audit.flow.library.files import split_asked
from audit.flow.values import Value, blend, gather

__all__ = ["call", "split_asked"]

_HANDLERS: list[Callable[[Call], Value | None]] = [
    part.handle for part in (strings, settings, files, chance, metrics, builtin, models, tables)
]
_PURE = {"", "numpy", "math", "torch", "pandas", "scipy", "statistics", "itertools", "functools"}
_PURE |= {"base64", "zlib", "gzip", "struct", "json", "binascii", "codecs", "collections", "ast"}


def call(made: Call) -> Value:
    """By default a result has the marks of all that went into it."""
    for handle in _HANDLERS:
        if (result := handle(made)) is not None:
            return result
    result = blend(made.everything)
    if made.module.partition(".")[0] in _PURE:
        return result
    return gather([result, made.machine.opaque()])
