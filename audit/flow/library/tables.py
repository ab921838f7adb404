"""Tables and arrays: columns, rows, stacking, and moving along time."""

import ast
import re
from dataclasses import replace

from audit.flow import access, columns, cuts, names, operators, roles, rows
from audit.flow.library.call import Call
from audit.flow.objects import CELLS, Function, Made, Method
from audit.flow.values import NOTHING, ROLES, ROWS, Value, any_of, blend, constant, gather

_STACKS = {"concat", "concatenate", "vstack", "cat", "hstack", "column_stack", "stack", "append"}
_WINDOWS = {"rolling", "ewm", "expanding"}
_LOOKS_BOTH_WAYS = {"savgol_filter", "filtfilt", "gaussian_filter1d", "uniform_filter1d"}
_LOOKS_BOTH_WAYS |= {"medfilt", "median_filter", "gradient", "seasonal_decompose", "lowess"}
_FEWER_ROWS = {"head", "tail", "sample", "dropna", "drop_duplicates", "delete", "filter"}
_OPERATORS: dict[str, ast.operator] = {
    "subtract": ast.Sub(),
    "logical_xor": ast.Sub(),
    "logical_and": ast.BitAnd(),
    "logical_or": ast.BitOr(),
}
_WINDOW, _GROUPS = Made("window"), Made("groups")


def handle(call: Call) -> Value | None:
    name, subject = call.name, call.subject
    if name == "DataFrame":
        return _frame(call.argument(0, "data"), call.keyword("columns"))
    if name in _STACKS:
        return _stack(call)
    if name in ("array", "asarray", "tensor", "Series", "from_numpy", "as_tensor"):
        row = subject.element or NOTHING
        return replace(subject, ref=None) if row.fields or row.ref == CELLS else Value(subject.flat)
    if name in ("where", "select") and len(call.operands) == 3:
        return _where(call)
    if name in ("where", "mask") and call.receiver and len(call.arguments) == 1:
        return _blanked(call)
    if name in ("isin", "in1d") and len(call.operands) > 1:
        named = operators.split_mask(call.machine, call.operands[1], negated=False)
        mask = gather(call.operands).marked("mask", call.site)
        return named or cuts.by_value(call.machine, mask, "In", call.operands[1])
    if name == "between" and len(call.operands) > 2:
        low, high = (
            operators.compare(call.machine, op, subject, bound)
            for op, bound in zip((ast.GtE(), ast.LtE()), call.operands[1:], strict=False)
        )
        return operators.binary(call.machine, ast.BitAnd(), low, high)
    if name in _OPERATORS and len(call.operands) == 2:
        return operators.binary(call.machine, _OPERATORS[name], *call.operands)
    if name in ("between", "notna", "notnull", "isfinite", "duplicated", "contains"):
        return gather(call.operands).marked("mask", call.site)
    if name in ("split", "array_split") and not call.receiver:
        return roles.some_rows(subject, call.site)
    if not subject.has(*ROLES):
        return None
    return _in_time(call) or _columns(call) or _rows(call)


def _frame(data: Value, header: Value) -> Value:
    record = data.element or any_of(data.items or [data])
    if header.items and record.items and not record.fields:
        pairs = zip(header.items, record.items, strict=False)
        record = Value(fields={name.text: cell for name, cell in pairs})
    if not record.fields:
        return Value(data.flat)
    shared = gather(record.fields.values()).only("loaded", "input")
    marks = gather([shared, Value(data.marks), Value(record.marks)]).without("table").marks
    known = all(len(key) and "…" not in key for key in record.fields) and not data.element
    return Value(marks, fields=record.fields, columns=tuple(record.fields) if known else None)


def _stack(call: Call) -> Value:
    parts = list(call.subject.items or call.operands[: 2 if call.name == "append" else 1])
    whole = blend(parts) if call.name in ("hstack", "column_stack") else gather(parts)
    if call.name == "stack":
        whole = roles.combined(whole, call.site)
    if not any(part.fields or part.columns for part in parts):
        return whole.plus(call.subject.marks) if call.subject.items else whole
    merged = any_of(parts)
    if call.keyword("axis").const == 1:
        return replace(merged, columns=None, ref=None)
    # A column that was put in only some of the parts takes its other rows from the rest.
    fields = {
        name: gather(columns.take(call.machine, part, name) for part in parts)
        for name in merged.fields
    }
    return replace(merged, fields=fields, ref=None)


def _where(call: Call) -> Value:
    operands = call.operands
    test, *choices = [operands[1], operands[0], operands[2]] if call.receiver else operands
    result = gather([*choices, test.without("mask", "listed", "table")])
    if test.has("index", "mask") and not all(choice.has(*ROLES) for choice in choices):
        result = roles.masked(result)
    typed = any(not choice.has(*ROLES, "loaded", "opaque") for choice in choices)
    if typed and test.has("listed", "table") and gather(choices).has("prediction"):
        return result.marked("override", call.site)
    if result.has("error") and gather(choices).has("label"):
        return result.without("error")
    caps = typed and gather(choices).has("error") and not test.has("index")
    return result.marked("trimmed", call.site) if caps else result


def _blanked(call: Call) -> Value:
    """A column with gaps where a test fails, or for `mask`, where it holds."""
    test = call.arguments[0]
    if call.name == "mask" and test.has("index"):
        test = cuts.the_rest(call.machine, test)
    return roles.masked(call.subject.plus(test.only("index").marks))


def _in_time(call: Call) -> Value | None:
    name, subject, site = call.name, call.subject, call.site
    if name == "shift" or (name == "roll" and subject.has("label")):
        amount = call.operands[1] if len(call.operands) > 1 else call.keyword("periods", "shift")
        steps = 1 if amount is NOTHING else amount.number
        if steps == 0:
            return subject
        moved = Value(subject.flat).recast("label", "input").without("column", "smoothed")
        if steps is not None and steps < 0:
            return moved.marked("future", site)
        return moved if steps in (1, 2) else moved.without("future")
    centred = call.keyword("center").const is True
    same_length = name == "convolve" and call.argument(2, "mode").text == "same"
    if name in _WINDOWS or name in _LOOKS_BOTH_WAYS or same_length:
        smooth = Value(subject.flat, ref=_WINDOW if name in _WINDOWS else None)
        if call.keyword("closed").text == "left":
            return smooth.recast("label", "input")
        if subject.has("label") and (centred or name not in _WINDOWS):
            smooth = smooth.marked("future", site)
        return smooth.marked("smoothed", site)
    if name in ("clip", "winsorize") and subject.has("label"):
        return Value(subject.flat).marked("smoothed", site)
    if name in ("cumsum", "cumcount") and subject.ref == _GROUPS:
        # A running total less the row's own label is the usual way to encode the past.
        return Value(subject.flat).recast("label", "input")
    if name in ("sliding_window_view", "unfold"):
        return Value(subject.flat).recast("label", "input")
    return None


def _columns(call: Call) -> Value | None:
    name, table, machine = call.name, call.subject, call.machine
    if name == "drop" and ("columns" in call.keywords or call.argument(1, "axis").const == 1):
        dropped = call.argument(0, "columns", "labels")
        listed = [part.const for part in dropped.items or [dropped]]
        known = all(isinstance(column, str) for column in listed)
        rest = columns.drop(machine, table, listed) if known else None
        return _maybe_in_place(call, rest or columns.unknown(machine, table))
    if name == "select_dtypes" and table.columns and "exclude" not in call.keywords:
        wanted = call.argument(0, "include")
        textual = any(part.text in ("object", "category") for part in wanted.items or [wanted])
        kept = [column for column in table.columns if (column in machine.text_columns) == textual]
        return columns.keep(machine, table, kept)
    if name in ("select_dtypes", "get_dummies", "rename", "set_index", "pivot", "melt"):
        return replace(table, columns=None)
    if name == "assign":
        made = {key: _applied(call, value) for key, value in call.keywords.items()}
        return replace(table, fields={**table.fields, **made}, columns=None)
    if name == "filter" and call.keywords.keys() & {"regex", "like", "items"}:
        return columns.unknown(machine, table)
    if name == "groupby":
        return replace(table, ref=_GROUPS).plus(call.argument(0).only("label").marks)
    if name in ("merge", "join") and len(call.operands) > 1:
        other = call.operands[1]
        if other.fields or other.columns or other.has("input"):
            fields = {**other.fields, **table.fields}
            return Value(table.marks, fields=fields).plus(other.only("loaded").marks)
        return Value(table.marks, fields={**table.fields, "merged": other})
    if name in ("pipe", "apply", "map", "transform") and call.arguments:
        how = call.arguments[0]
        if isinstance(how.ref, Function | Method):
            return machine.call(how, replace(table, ref=None), *call.arguments[1:])
        if name == "transform":
            return roles.summed_up(table)
        found = how.without("table", "listed") if table.has("prediction") else how
        return gather([table, access.by_identifier(machine, found, table)])
    return None


def _applied(call: Call, value: Value) -> Value:
    return call.machine.call(value, call.subject) if isinstance(value.ref, Function) else value


def _rows(call: Call) -> Value | None:
    name, table, site = call.name, call.subject, call.site
    if name == "query":
        quoted = re.findall(r"==\s*['\"](\w+)['\"]", call.argument(0).text)
        if len(quoted) == 1 and (split := names.split_of(quoted[0])):
            return roles.some_rows(table, site, split)
        if asked := re.fullmatch(r"(\w+) *== *['\"]?(\w+)['\"]?", call.argument(0).text):
            mask = columns.take(call.machine, table, asked[1]).marked("mask", site)
            mask = cuts.by_value(call.machine, mask, "Eq", constant(asked[2]))
            return rows.take(call.machine, table, mask).plus(mask.only("cut").marks)
        return roles.fewer_rows(table, NOTHING, site)
    if name == "delete" and call.argument(1).has("index") and not call.argument(1).has("filtered"):
        return rows.take(call.machine, table, cuts.the_rest(call.machine, call.argument(1)))
    if name not in _FEWER_ROWS and name != "drop":
        return None
    keeps_all = call.keyword("frac").const == 1
    tidies = name in ("dropna", "drop_duplicates") and table.details(*ROWS) != {"test"}
    if keeps_all or tidies:
        return table
    return _maybe_in_place(call, roles.fewer_rows(table, NOTHING, site))


def _maybe_in_place(call: Call, result: Value) -> Value:
    return call.change_receiver(result) if call.keyword("inplace").const is True else result
