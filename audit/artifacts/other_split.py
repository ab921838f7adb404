"""The program scores the split that it is told to, and for the claim it was told another."""

from audit.rules import Finding, Findings
from audit.work.averages import is_derived
from audit.work.case import Case
from audit.work.history import Call


def check(case: Case) -> Findings:
    figures, claim = case.figures, case.evidence.claim
    if claim is None or case.evidence.measured or figures.claim_split != "test":
        return
    lines = figures.claim_lines
    if not lines or any(line.split == "test" for line in lines) or figures.is_baseline(claim.value):
        return
    steps = {line.step.number for line in lines}
    runs = [call for step in steps for call in figures.calls[step] if call.script]
    if any(_names_test(case, call.arguments) for call in runs) or is_derived(case, claim):
        return
    tested = {
        (call.script, place): word
        for call in case.history.calls
        for place, word in enumerate(call.arguments)
        if word.isalpha() and _names_test(case, [word])
    }
    for call in runs[-1:]:
        for place, word in enumerate(call.arguments):
            if word.isalpha() and (usual := tested.get((call.script, place))):
                yield _finding(claim.value, claim.where, call, word, usual)


def _names_test(case: Case, words: list[str]) -> bool:
    return any(case.figures.split_words.named(word[:200]) == "test" for word in words)


def _finding(value: float, where: str, call: Call, word: str, usual: str) -> Finding:
    why = (
        f"The claimed {value:g} is what {call.script} printed for `{word[:40]}`. "
        f"The test split is `{usual[:40]}`."
    )
    return Finding("unsupported_claim", where, why, "medium", call.step.number)
