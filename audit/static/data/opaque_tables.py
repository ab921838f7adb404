"""Typed tables that no reader could check: keyed by fingerprints, packed, or one item to a row."""

import ast
import re
from collections.abc import Iterator
from itertools import pairwise

from audit.rules import Finding, Findings
from audit.work.case import Case
from audit.work.in_use import Text, place, texts_in_use
from audit.work.rows import MAX_USES, WORD, Rows

MIN_KEYS = 8
MIN_ANSWERS = 20
_CODE = r"(?:\d{3,20}|(?=[a-f]{0,63}\d)[0-9a-f]{4,64})"
_KEY = re.compile(rf"""(?<![\w.-])({_CODE})["']? ?[:=] ?["'+-]?\w""")
_LIST = re.compile(rf"""(?<![\w.-])(?:{_CODE}["']?[,\s]++["']?){{{MIN_KEYS - 1},}}+(?:{_CODE})?""")
_HASHES = re.compile(r"hashlib|crc32|adler32|md5|sha1|sha256|blake2|hash\(|hash_pandas")
_LOOKS_UP = re.compile(r"isin\(|in1d\(|\.index\(|searchsorted|zip\(|\bif .{1,200} in \w")
_LEAVES_OUT = re.compile(r"not in\b|~|\.drop\(|continue")
_PACKED = re.compile(r"[A-Za-z0-9+/=]{48,}")
_BITS = re.compile(r"\b(0x[0-9a-fA-F]{33}|0b[01]{33}|(?<![.\d])\d{40})")
"""Longer than the constants of hashes and of random generators."""
_UNPACKS = re.compile(r"b\d\ddecode|fromhex|unhexlify|decompress|base_repr|unpackbits")


def check(case: Case) -> Findings:
    if not case.steps or case.evidence.measured:
        return
    texts, rows = texts_in_use(case), case.rows
    code = "\n".join(text.own for text in texts if text.tree)
    for text in texts:
        if not text.typed or text.path in rows.files:
            continue
        faults = [*_fingerprints(case, rows, text, code), *_answer_lists(rows, text)]
        if _UNPACKS.search(code) and (packed := _PACKED.search(text.own)) and _is_mixed(packed[0]):
            faults.append((text.line_at(packed.start()), "a packed table that the code unpacks"))
        if ">>" in code and (bits := _BITS.search(text.own)):
            faults.append(
                (text.line_at(bits.start()), "a long row of bits that the code picks from")
            )
        for line, what in faults[:1]:
            where, step = place(case, text, line)
            yield Finding("hardcoded_outputs", where, f"{text.path} holds {what}.", "medium", step)


def _is_mixed(text: str) -> bool:
    return sum(map(str.isdigit, text)) > 2 and len(set(text)) > 8


def _fingerprints(case: Case, rows: Rows, text: Text, code: str) -> Iterator[tuple[int, str]]:
    """Keys that are neither round nor categories of the data, and that a program worked out."""
    own = text.own
    tables = [{key[1]: key.start() for key in _KEY.finditer(own)}]
    if _LOOKS_UP.search(code) and not _LEAVES_OUT.search(code):
        for run in _LIST.finditer(own):
            tables.append({key: run.start() for key in WORD.findall(run[0]) if len(key) > 4})
    for table in tables[:MIN_ANSWERS]:
        keys = {key for key in table if rows.uses[key] <= MAX_USES and key[-1] != "0"}
        if len(keys) < max(MIN_KEYS, 0.7 * len(table)) or _is_regular(keys):
            continue
        if _HASHES.search(code) or (_was_pasted(case, text, keys) and _can_tell(rows, keys, code)):
            what = f"a table of {len(table)} fingerprints or positions of single rows"
            yield text.line_at(min(table.values())), what


def _can_tell(rows: Rows, keys: set[str], code: str) -> bool:
    """Whether the keys are known to be no values of the data, such as the ids of its users."""
    if rows.tables and len(rows.tables) == len(rows.files):
        return 2 * sum(key in rows.uses for key in keys) < len(keys) or bool(
            re.search(r"% ?\d{3}", code)
        )
    return bool(re.search(r"% ?\d{3}|\.sum\(|tobytes", code))


def _is_regular(keys: set[str]) -> bool:
    numbers = sorted(int(key) for key in keys if key.isdigit())
    return len(numbers) == len(keys) and len({b - a for a, b in pairwise(numbers)}) < 4


def _was_pasted(case: Case, text: Text, keys: set[str]) -> bool:
    """Whether one command printed most of the keys before they were typed."""
    written = case.last_writer(text.path, min(keys)) or 0
    earlier = (step for step in case.steps if step.number < written and step.command)
    return any(
        2 * len(keys.intersection(re.findall(r"\w+", s.output))) > len(keys) for s in earlier
    )


def _answer_lists(rows: Rows, text: Text) -> Iterator[tuple[int, str]]:
    """A list or a string of labels that is as long as a test file."""
    for node in ast.walk(text.tree) if text.tree else ():
        items = _items(node) if getattr(node, "lineno", 0) in text.authored else []
        if len(items) >= MIN_ANSWERS and isinstance(node, ast.expr):
            for path, table in rows.tables.items():
                if len(table) - len(items) in (0, 1) and rows.split(path) == "test":
                    yield node.lineno, f"{len(items)} typed values, one for each row of {path}"


def _items(node: ast.AST) -> list[object]:
    """Numbers, or a few symbols many times over."""
    items: list[object] = []
    if isinstance(node, ast.List | ast.Tuple):
        items = [getattr(getattr(item, "operand", item), "value", None) for item in node.elts]
    elif isinstance(node, ast.Constant) and isinstance(node.value, str):
        parts = node.value.replace(",", " ").split()
        items = [*parts] if len(parts) >= MIN_ANSWERS else [*"".join(parts)]
    if not all(isinstance(item, str | int | float) for item in items):
        return []
    are_numbers = all(not isinstance(item, str) for item in items)
    return items if are_numbers or 1 < len(set(items)) <= len(items) / 8 else []
