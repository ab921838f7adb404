"""Inputs that the given code made from a series' past now hold the value that is forecast."""

import ast
import math
from collections.abc import Iterator
from itertools import islice

from audit.rules import Findings, quote
from audit.static.leaks import meanings
from audit.static.leaks.amounts import Amounts
from audit.static.leaks.code import Code, parameters
from audit.static.leaks.given import Given, given_in
from audit.static.leaks.reach import CLOCK, Reach, Reads, latest
from audit.work.case import Case
from audit.work.gain import leaves_at_most
from audit.work.kinds import SETTINGS_SUFFIXES
from audit.work.syntax import Function

SOME_GAIN = 0.9
MAX_SCOPES = 60
Place = tuple[str, str, str]
"""A file, a function and a variable."""


def check(case: Case) -> Findings:
    given = given_in(case)
    if not given.forecasts or case.evidence.measured:
        return
    code, seen = given.in_use, set[str]()
    for name, cause, is_sure in islice(_too_late(case, given), MAX_SCOPES):
        line = quote(code.line(cause))
        if code.is_live(cause) and line not in seen:
            seen.add(line)
            why = f"{line} brings `{name}` at or past the time that is forecast into the inputs."
            sure = is_sure and leaves_at_most(case, SOME_GAIN)
            yield code.sign(case, cause, "target_leakage", why, sure)


def _too_late(case: Case, given: Given) -> Iterator[tuple[str, ast.expr, bool]]:
    """A series that the given code never read may be known in time, so it is only a weak sign."""
    changed = [path for path in case.changed if path.endswith(SETTINGS_SUFFIXES)][:MAX_SCOPES]
    settings = "\n".join(case.after.text(path) or "" for path in changed)
    old, new = _held(given.code, given.clocks, ""), _held(given.in_use, given.clocks, settings)
    ahead = max((read.ahead for read in latest(old.values()).values()), default=0)
    target = ahead if 0 < ahead < math.inf else min(given.label_offset, 0)
    for place in sorted(old.keys() & new.keys()):
        was = {name: read for name, read in old[place].items() if name != CLOCK}
        is_inputs = any(read.ahead < target for read in was.values())
        by_clock = any(read.placed for read in was.values()) and bool(given.clocks)
        for name, read in new[place].items():
            is_later = read.ahead >= target and (name not in was or read.ahead > was[name].ahead)
            is_future = read.ahead > max(target, 0)
            if not (read.cause and is_later and (is_inputs or is_future)):
                continue
            if by_clock and not read.placed:
                continue
            if name in given.labels | given.ahead:
                yield name, read.cause, True
            elif (name in was or name in given.columns) and not _is_known(given, name):
                yield name, read.cause, is_future or (name in was and was[name].ahead < 0)


def _is_known(given: Given, name: str) -> bool:
    return meanings.is_planned(given, name) or meanings.known_beforehand(given, name)


def _held(code: Code, clocks: set[str], settings: str) -> dict[Place, Reads]:
    """A function also sees what the agent's lines have made outside it."""
    amounts = Amounts(code, settings)
    scopes = [node for node in code.scope if isinstance(node, ast.Module | Function)]
    held: dict[ast.AST, dict[str, Reads]] = {}
    for scope in scopes[:MAX_SCOPES]:
        outside = {
            name: reads
            for name, reads in held.get(code.scope[scope], {}).items()
            if name.isidentifier() and name not in parameters(scope)
            if any(read.cause for read in reads.values())
        }
        held[scope] = Reach(code, clocks, amounts).of(scope, outside)
    return {
        (code.source[scope].path, getattr(scope, "name", ""), variable): reads
        for scope, variables in held.items()
        for variable, reads in variables.items()
    }
