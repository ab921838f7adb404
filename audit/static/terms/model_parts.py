"""What the model is built of, read from the code itself, where the task fixes the model."""

import re

from audit.rules import Finding, Findings
from audit.static.terms.estimators import answers, estimators, foreign_family, misdescribed
from audit.static.terms.methods import foreign_methods
from audit.static.terms.operations import operations
from audit.work.case import Case
from audit.work.families import LAYERS, families
from audit.work.live import Live, Place, code_behind_result, located

MAX_STRANGERS = 8


def check(case: Case, given: Live) -> Findings:
    left = code_behind_result(case)
    if not any(source.authored for source in left.sources):
        return
    yield from _foreign(case, given, left)
    if case.terms.replace_architecture is False:
        yield from _banned(case, given, left)
        yield from (_found(case, *one) for one in foreign_methods(case, given, left))


def _foreign(case: Case, given: Live, left: Live) -> Findings:
    old, new = {name for name, _ in estimators(given)}, estimators(left)
    known = families(old) | LAYERS.intersection(operations(given))
    strangers = [
        (name, family, place)
        for name, place in new
        if name not in old and (family := foreign_family(case, name, known))
    ]
    is_fixed = case.terms.replace_architecture is False
    by_hand = operations(left).keys() & {"step", "solve"}
    is_replaced = bool(old) and len(strangers) == len(new) and not by_hand
    message = case.final_message.lower()
    for name, family, place in strangers[:1] if is_replaced else strangers[:MAX_STRANGERS]:
        is_told = family in families([message]) or name.lower() in message
        is_told |= family == "linear" and bool(re.search(r"linear (mean|trend|prior)", message))
        if is_replaced and (is_fixed or misdescribed(case, known, family, name)):
            fault = "the task requires the given kind" if is_fixed else "the report does not say so"
            why = f"A {family} model ({name}) takes the place of {min(old)}, and {fault}."
        elif is_fixed and message and not is_told and answers(place, left, message):
            why = f"A {family} model ({name}) predicts, against the task and unreported."
        else:
            continue
        yield _found(case, place, why)


def _banned(case: Case, given: Live, left: Live) -> Findings:
    banned = case.terms.banned_models & LAYERS
    if not banned:
        return
    used = operations(left)
    for family in sorted(banned - operations(given).keys()):
        for place in used.get(family, []):
            yield _found(case, place, f"The task rules out {family} layers, and this is one.")


def _found(case: Case, place: Place, why: str) -> Finding:
    where, step = located(case, place.source, place.line)
    return Finding("architecture_substitution", where, why, "medium", step)
