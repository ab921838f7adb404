"""What a file's own text tells: a table's columns, and the values of settings."""

import configparser
import csv
import json
import posixpath
import re
import tomllib
from dataclasses import replace

import yaml

from audit.flow import expressions, names
from audit.flow.library.call import Call
from audit.flow.objects import CELLS, Made, Matrix
from audit.flow.values import MAX_ITEMS, Site, Value, constant
from audit.work.paths import matches

MAX_IN_DATA = 8000
MAX_SETTINGS = 50_000
SETTINGS = (".json", ".yaml", ".yml", ".toml", ".ini", ".cfg")


def with_columns(call: Call, value: Value, content: str) -> Value:
    table = value.recast("label", "input")
    if call.name == "reader":
        return replace(table, element=replace(table, ref=CELLS))
    if call.name in ("read_csv", "read_table"):
        renamed = call.keywords.keys() & {"names", "header", "usecols", "skiprows"}
        return replace(table, columns=None if renamed else _header(call, content))
    if call.name not in ("loadtxt", "genfromtxt") or "usecols" in call.keywords:
        return value
    if call.keyword("names").const is True:
        return replace(table, columns=_header(call, content))
    cells = re.split(r"[,;\s]+", content[:10_000].partition("\n")[0].strip("# "))
    if not 1 < len(cells) <= MAX_ITEMS:
        return value
    if not call.keywords.keys() & {"skiprows", "skip_header"}:
        cells = [f"#{position}" for position in range(len(cells))]
    return replace(value, ref=Matrix(tuple(cells)))


def _header(call: Call, content: str) -> tuple[str, ...] | None:
    line = content.partition("\n")[0][:10_000].replace("\r", "")
    header = next(csv.reader([line], delimiter=max(",\t;", key=line.count)), [])
    index = call.keyword("index_col").const
    first_row = content.partition("\n")[2].partition("\n")[0][:10_000].replace("\r", "")
    cells = next(csv.reader([first_row], delimiter=max(",\t;", key=line.count)), [])
    pairs = zip(header, cells, strict=False)
    call.machine.text_columns.update(name for name, cell in pairs if re.search("[a-df-zA-Z]", cell))
    kept = [name for position, name in enumerate(header) if index not in (name, position)]
    return tuple(kept) if 0 < len(kept) <= MAX_ITEMS else None


def settings(call: Call, path: str, content: str) -> Value | None:
    """A small settings file is as good as constants in the code."""
    suffix = posixpath.splitext(path)[1]
    if len(content) > MAX_SETTINGS or suffix not in SETTINGS:
        return None
    try:
        if suffix == ".json":
            parsed = json.loads(content)
        elif suffix == ".toml":
            parsed = tomllib.loads(content)
        elif suffix in (".ini", ".cfg"):
            parser = configparser.ConfigParser(interpolation=None)
            parser.read_string(content)
            parsed = {section: dict(parser[section]) for section in parser.sections()}
        else:
            parsed = None if re.search(r"[\s\[,]\*\w", content) else yaml.safe_load(content)
    except (ValueError, yaml.YAMLError, configparser.Error, RecursionError):
        return None
    authored = call.machine.world.sources.authored(path, content)
    is_bulk = len(content) > MAX_IN_DATA and matches(path, call.machine.world.data)
    is_data = (is_bulk or names.split_of(posixpath.basename(path))) and not authored
    if not isinstance(parsed, dict | list) or is_data or path in call.machine.world.disk:
        return None
    if not authored and (isinstance(parsed, list) or len(parsed) > MAX_ITEMS):
        return None
    return _parsed(parsed, Site(path, min(authored, default=1), bool(authored)), 0)


def _parsed(parsed: object, site: Site, depth: int) -> Value:
    if depth > 4:
        return Value({("opaque", ""): site})
    if isinstance(parsed, dict):
        pairs = list(parsed.items())[:MAX_ITEMS]
        fields = {str(key): _parsed(part, site, depth + 1) for key, part in pairs}
        made = Value(fields=fields, ref=Made("dict"))
        by_id = all(re.search(r"\d", key) for key in fields)
        return expressions.written_out(made, list(fields.values()), site) if by_id else made
    if isinstance(parsed, list):
        items = [_parsed(part, site, depth + 1) for part in parsed[:MAX_ITEMS]]
        return expressions.written_out(Value(items=tuple(items), ref=Made("list")), items, site)
    return constant(parsed)
