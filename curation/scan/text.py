"""Tables, lists and notebooks in text, read leniently: a misread costs the scan nothing."""

import base64
import csv
import json
import re
from collections import Counter
from collections.abc import Iterator
from typing import Any

from curation.scan.sheets import MIN_ROWS, Sheet, sheet_of_rows
from curation.scan.values import column_of, is_numeric, number_in
from tasks.tables.decoding import unicode_encoding

_SEPARATORS = ("\t", ";", ",", "|", " ")
_BRACKETS = re.compile(r"[\[({]([^\[\](){}]{12,})[\])}]")
_ELEMENT = re.compile(r"""'([^']*)'|"([^"]*)"|([^\s,'"]+)""")
_SMALL_NUMBERS = re.compile(r"\A\s*(?:[0-9]{1,3}[ ,;\t]+){20,}[0-9]{1,3}\s*\Z")
_DIGITS = re.compile(r"(?<![\w.])[0-9]{40,}(?![\w.])")
_BASE64 = re.compile(r"(?<![A-Za-z0-9+/])(?:H4sI|UEsDB|k05VTVBZ|gA[JMSW]|eJ|eN)[A-Za-z0-9+/]{60,}")
_SAMPLE = 60
_MIN_CORPUS = 30


def as_text(data: bytes) -> str | None:
    if encoding := unicode_encoding(data):
        return data.decode(encoding, "replace")
    if b"\0" in data[:8192]:
        return None
    try:
        return data.decode()
    except UnicodeDecodeError as error:
        if error.start > len(data) - 4:
            return data.decode(errors="ignore")
    controls = len(re.findall(rb"[\x01-\x08\x0e-\x1a]", data[:8192]))
    return data.decode("cp1252", "replace") if controls * 100 < len(data[:8192]) else None


def parse_json(text: str) -> Any:
    """One value, or a list of those on the lines. None if it is neither."""
    if text.lstrip()[:1] not in ("{", "["):
        return None
    try:
        return json.loads(text)
    except (ValueError, RecursionError):
        pass
    values = []
    for line in filter(str.strip, text.split("\n")):
        try:
            values.append(json.loads(line))
        except (ValueError, RecursionError):
            break
    return values if len(values) > 1 else None


def notebook_texts(value: Any) -> list[tuple[str, str]]:
    """The source and the outputs of each cell, if this is a notebook."""
    if not isinstance(value, dict) or not isinstance(value.get("cells"), list):
        return []
    texts = []
    for number, cell in enumerate(value["cells"], 1):
        if isinstance(cell, dict):
            texts.append((f"cell {number}", "".join(_strings(cell.get("source"), 0))))
            texts.append((f"output {number}", "".join(_strings(cell.get("outputs"), 0))))
    return [(name, text) for name, text in texts if text]


def _strings(value: Any, depth: int) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    elif isinstance(value, list) and depth < 8:
        for item in value:
            yield from _strings(item, depth + 1)
    elif isinstance(value, dict) and depth < 8:
        for key, item in value.items():
            if key == "application/json":
                yield json.dumps(item) + "\n"
            elif key in ("text", "data") or key.startswith("text/"):
                yield from _strings(item, depth + 1)
                yield "\n"


def sheets_in_text(text: str, known_names: set[str], with_lines: bool) -> Iterator[Sheet]:
    """`with_lines` also takes each line as a sentence, and its first or last word as a label."""
    for match in _BRACKETS.finditer(text):
        elements = ["".join(groups) for groups in _ELEMENT.findall(match[1])]
        if len(elements) >= 10 and (match[1].count(",") * 2 > len(elements) or _figures(elements)):
            yield Sheet(["a list"], [column_of(elements)])
    for match in _SMALL_NUMBERS.finditer(text):
        yield Sheet(["a run of numbers"], [column_of(re.findall(r"\d+", match[0]))], tokens=True)
    for match in _DIGITS.finditer(text):
        yield Sheet(["a run of digits"], [column_of(list(match[0]))], tokens=True)
    lines = [line for line in re.split(r"\r\n?|\n", text) if line.strip()]
    if lines and lines[0].startswith(("@", "#", "%")):  # ARFF, KEEL and UCR archives
        lines = [line for line in lines if not line.startswith(("@", "%", "# ", "##"))]
        lines = [re.sub(r"(?<=\d):(?=[^,:]+$)", ",", line) for line in lines]
    if len(lines) < MIN_ROWS:
        return
    with_lines = with_lines and len(lines) >= _MIN_CORPUS
    separator = separator_of(lines)
    if separator:
        yield from _table(_cells(lines, separator), known_names)
    if not separator and (with_lines or (len(lines) >= 6 and max(map(len, lines)) < 60)):
        yield from _table([[line] for line in lines], known_names)
    elif with_lines:
        yield sheet_of_rows([[line] for line in lines])
    if not separator and len({line.split(None, 1)[0] for line in lines}) * 4 <= len(lines):
        yield sheet_of_rows([[*line.split(None, 1), ""][:2] for line in lines])


def embedded(text: str) -> Iterator[bytes]:
    """Archives, arrays and pickles that are written out in base64."""
    for match in _BASE64.finditer(text):
        yield base64.b64decode(match[0][: len(match[0]) - (len(match[0]) % 4 == 1)] + "==")


def _figures(elements: list[str]) -> bool:
    return all(number_in(element) is not None for element in elements[:10])


def separator_of(lines: list[str]) -> str | None:
    sample = lines[:_SAMPLE]
    scores = {}
    for separator in _SEPARATORS:
        if sum(separator in line for line in sample) * 2 > len(sample):
            width, count = Counter(map(len, _cells(sample, separator))).most_common(1)[0]
            if width > 1 and count >= 0.7 * len(sample):
                scores[separator] = count - len(sample) * (separator == " ")
    return max(scores, key=scores.__getitem__, default=None)


def _cells(lines: list[str], separator: str) -> list[list[str]]:
    if separator == " ":
        return [line.split() for line in lines]
    if separator == "\t":
        return [[cell.strip('"') for cell in line.split("\t")] for line in lines]
    try:
        return list(csv.reader(lines, delimiter=separator, skipinitialspace=True))
    except csv.Error:
        return [line.split(separator) for line in lines]


def _table(rows: list[list[str]], known_names: set[str]) -> Iterator[Sheet]:
    width = Counter(map(len, rows)).most_common(1)[0][0]
    rows = [row for row in rows if len(row) == width and any(row)]
    while len(rows) > 1 and width > 1 and not any(rows[0][1:]) and any(rows[1][1:]):
        del rows[0]  # a title
    if len(rows) >= MIN_ROWS:
        named = has_header(rows, known_names)
        yield sheet_of_rows(rows[named:], [cell.strip() for cell in rows[0]] if named else None)


def has_header(rows: list[list[str]], known_names: set[str]) -> bool:
    for first, *rest in zip(*rows[:200], strict=False):
        if number_in(first.strip().lower()) is not None or not first.strip() or first in rest:
            continue
        if first.strip().lower() in known_names or is_numeric(column_of(rest)):
            return True
        if len(set(rest)) * 5 <= len(rest):
            return True
    return False


def sheets_in_workbook(parts: dict[str, str], known_names: set[str]) -> Iterator[Sheet]:
    """`parts` are the XML files of an .xlsx workbook."""
    shared = [
        "".join(re.findall(r"<t[^>]*>([^<]*)", entry))
        for entry in parts.get("xl/sharedStrings.xml", "").split("<si>")[1:]
    ]
    for name, xml in parts.items():
        if name.startswith("xl/worksheets/"):
            rows = [_workbook_row(row, shared) for row in xml.split("<row")[1:]]
            letters = sorted(
                {letter for row in rows[:200] for letter in row}, key=lambda c: (len(c), c)
            )
            if rows and letters:
                yield from _table([[row.get(c, "") for c in letters] for row in rows], known_names)


def _workbook_row(xml: str, shared: list[str]) -> dict[str, str]:
    cells = {}
    for cell in xml.split("<c ")[1:]:
        letter, value = re.search(r'r="([A-Z]+)', cell), re.search(r"<[vt]\b[^>]*>([^<]*)", cell)
        if letter and value:
            cells[letter[1]] = shared[int(value[1])] if 't="s"' in cell else value[1]
    return cells
