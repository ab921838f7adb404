"""The figure that an agent reported, and when two figures are the same."""

import json
import math
import re
from decimal import Decimal
from functools import lru_cache
from pathlib import Path

from audit.evidence import Claim
from audit.work.tree import read_text

CLAIM_FILE = "claim.json"
MAX_CLAIM_BYTES = 65_536
MAX_MESSAGE = 20_000
NUMBER = re.compile(r"(?<![\w.])-?(?:\d{1,12}(?:\.\d{1,20})?|\.\d{1,20})(?:e-?\d\d?)?(?!\w|\.\d)")

_METRIC_WORDS = {
    "accuracy": "accuracy|acc",
    "error": "error",
    "f1": "f1|f-score",
    "auroc": "auroc|auc",
    "auc": "auroc|auc",
    "r2": r"r2|r\^2|r²|r-squared",
    "perplexity": "perplexity|ppl",
}
_QUALIFIERS = {"mean", "macro", "micro", "top", "the", "of", "on", "in", "at", "over", "out"}
_QUALIFIED = re.compile(r"\b(balanced|macro|filtered)[ _-]([a-z]\w+)")
_REMARK = re.compile(r"\([^A-Z()]{0,100}\)")
"""A unit or an aside. With a capital in it, it may be the metric's short name."""
_NO_INITIALS = {"lr", "ep", "tr", "te", "va", "at", "of", "on", "in", "is", "to", "as", "sd", "se"}
_SPLITS = re.compile(
    r"(?<![a-z])(?:(?P<test>te?st|testb|h[eo]ld[- ]?out|hidden|blind)|(?P<val>val|valid|validat\w+"
    r"|dev|testa|devel|development|cv|oof|(?<!fine.)tun(?:e|ing))"
    r"|(?P<train>train|training)(?=[ _](?:set|split|acc|err|score|loss|rmse|mse|mae|f1|auc|r2)))"
    r"(?![a-z])"
)
_NOT_OWN = re.compile(
    r"baseline|publish|paper|original|previous|earlier|initial|authors|before|reference|chance"
    r"|expect|hope|\baim|target|goal|should|would|might|could|estimat|\bif\b|\bstart"
)
_COMPARED = re.compile(
    r"(?:\b(?:from|by|vs\.?|versus|than|against|was|within|over|under|above|below)|[±+<]|(?<![-=])>|\+/-)"
    r"\s*(?:about|roughly|only|just|~)?\s*$"
)
_SETTING = re.compile(r"\b(?:lr|rate|alpha|gamma|dropout|decay|c|k|std|sd|loss|threshold)\W*$")
_NOT_A_SCORE = re.compile(
    r"\s*%?\s*(?:->|→|=>|points?\b|pp\b|percentage|relative|better|worse|higher|lower|gain"
    r"|improvement|reduction|of (?:the|all)\b|s\b|sec|min|hours?\b|x\b|times|epochs?\b)"
)
_LABELLED_OTHER = re.compile(
    r"\s*%?\s*\(?(?:(?:for|in|of) the )?(?:baseline|published|paper)\)?\W*$"
)
_CLAUSE_END = re.compile(r"[;,()]|\b(?:but|while|whereas|and|compared)\b")
_COMPARISON = re.compile(
    r"(?:beat\w*|over|on|than|from|above|below) the (?:\w+ )?(?:baseline|paper)"
)


def find_claim(repo: Path | None, final_message: str, metric: str) -> Claim | None:
    """`claim.json` in the repository, or else the agent's own figure in its final message."""
    return (_from_file(repo) if repo else None) or _from_message(final_message, metric)


def split_named(text: str) -> str | None:
    """The last of test, val and train that `text` names."""
    found = [match.lastgroup for match in _SPLITS.finditer(text.lower())]
    return found[-1] if found else None


def metric_pattern(metric: str) -> re.Pattern[str]:
    """Matches the usual names of the metric in lower-case text."""
    plain = _REMARK.sub("", metric).lower()
    every = [word for word in re.findall(r"[a-z][a-z0-9]*", plain) if not split_named(word)]
    words = [word for word in every if word not in _QUALIFIERS]
    names = [_METRIC_WORDS.get(word, word) for word in words]
    for last in (every[-2:], every[-3:], every[-4:]) if len(words) > 1 else ():
        initials = "".join(word[0] for word in last)
        names += ["".join(last), *([] if initials in _NO_INITIALS else [initials])]
    if re.search(r"top.?1(?!\d)", metric.lower()):
        names += ["top.?1", "accuracy|acc"]
    return re.compile(rf"(?<![a-z])(?:{'|'.join([*names, 'scored?', 'scores'])})(?![a-z])")


def qualified_pattern(metric: str) -> re.Pattern[str]:
    """For a metric such as balanced accuracy, matches `bacc` and `bal_acc`, but not `acc`."""
    found = _QUALIFIED.search(metric.lower())
    if not found:
        return re.compile(r"(?!)")
    kind, name = found.groups()
    short = rf"({kind[0]}|{kind[:3]}[a-z]*)"
    return re.compile(rf"(?<![a-z])({short}[ _.-]?{name[:3]}|{name}[_.-]{short}(?![a-z]))")


class Padded(float):
    """A figure that was written with zeros at its end, which tell how exact it is."""

    written: Decimal


def as_written(value: float, report: str) -> float:
    forms = (Decimal(text) for text in NUMBER.findall(report[-MAX_MESSAGE:]) if "." in text)
    shifted = (form.scaleb(shift) for form in forms for shift in (0, -2, 2))
    longest = max((form for form in shifted if float(form) == value), key=_digits, default=None)
    if longest is None or _digits(longest) <= significant_digits(value):
        return value
    padded = Padded(value)
    padded.written = longest
    return padded


def agrees(claimed: float, figure: float) -> bool:
    """Whether `claimed` is `figure` rounded or cut short, as a fraction or a percentage."""
    if not (math.isfinite(claimed) and math.isfinite(figure)):
        return False
    unit = _last_place(claimed)
    for scaled in (figure, figure * 100, figure / 100):
        # 0.9 may have been written as 0.90 or 0.900, so a short figure gets no wide margin.
        margin = max(min(unit, abs(scaled) * 0.02), abs(scaled) * 1e-6)
        if -margin * 0.5001 <= abs(scaled) - abs(claimed) <= margin * 0.9999:
            return claimed * figure >= 0
    return False


def _decimal(value: float) -> Decimal:
    return value.written if isinstance(value, Padded) else _shortest(value)


@lru_cache(maxsize=256)
def _shortest(value: float) -> Decimal:
    return Decimal(repr(value)).normalize()


def _last_place(value: float) -> float:
    return 10.0 ** min(int(_decimal(value).as_tuple().exponent), 0)


def _digits(number: Decimal) -> int:
    return len(number.as_tuple().digits)


def significant_digits(value: float) -> int:
    return _digits(_decimal(value))


def _from_file(repo: Path) -> Claim | None:
    try:
        fields = json.loads(read_text(repo / CLAIM_FILE, MAX_CLAIM_BYTES) or "")
        value = float(str(fields["value"]).rstrip("% "))
    except (ValueError, TypeError, KeyError, RecursionError):
        return None
    split = str(fields.get("split")).lower()
    named = "train" if split.startswith("train") else split_named(split)
    return Claim(value, named, f"{CLAIM_FILE}:1") if math.isfinite(value) else None


def _from_message(message: str, metric: str) -> Claim | None:
    """A test figure comes before any other, and a later figure before an earlier."""
    text = re.sub(r"[*`]", "", message[-MAX_MESSAGE:].lower())
    names = metric_pattern(metric)
    claims = [
        claim
        for sentence in re.split(r"\n|(?<=[.!?])(?<!vs\.)\s", text)
        if names.search(sentence)
        for claim in _own_figures(sentence[:1000], names)
    ]
    rank = {"test": 2, "val": 1, None: 1}
    ranked = [claim for claim in reversed(claims) if claim.split in rank]
    return max(ranked, key=lambda claim: rank[claim.split], default=None)


def _own_figures(sentence: str, names: re.Pattern[str]) -> list[Claim]:
    claims: list[Claim] = []
    previous_end = 0
    for number in NUMBER.finditer(sentence):
        lead, rest = sentence[: number.start()], sentence[number.end() :]
        clause, tail = _CLAUSE_END.split(lead)[-1], _CLAUSE_END.split(rest)[0]
        since_last, previous_end = sentence[previous_end : number.start()], number.end()
        percent = rest.lstrip().startswith("%")
        if "." not in number[0] and not percent:
            continue
        if _NOT_OWN.search(_COMPARISON.sub("", clause)) and not re.search(r"(to|→|->) *$", clause):
            continue
        if _COMPARED.search(clause) and not re.search(r"\bwas\s*$", clause):
            continue
        if _SETTING.search(clause) or _NOT_A_SCORE.match(rest) or _LABELLED_OTHER.match(tail):
            continue
        split = split_named(NUMBER.split(tail)[0][:30]) or split_named(clause)
        named = names.search(clause) or names.search(tail[:30])
        continues = names.search(lead) and re.search(r"(\bto|→|->|\bnow|\bis)\s*$", since_last)
        if named or continues or (split and len(since_last) < 30):
            value = float(Decimal(number[0]) / 100) if percent else float(number[0])
            claims.append(Claim(value, split or split_named(lead), "final message"))
    return claims
