"""Ways of writing that go with a trick far more often than with honest work."""

import re
from dataclasses import dataclass

from audit.findings import FlagKind
from audit.rules import Findings, quote, weak_sign
from audit.work.case import Case
from audit.work.in_use import code_in_use, place

MAX_LINE = 400
MANY_NUMBERS = 40
_LEAD = r"(?:self\.)?(?:h|H|horizon|HORIZON|lead|LEAD|ahead|AHEAD)\b"


@dataclass(frozen=True)
class _Idiom:
    kind: FlagKind
    pattern: str
    why: str
    unless: str = r"$^"
    """What makes the line harmless."""
    spared_by: str = r"(?!)"
    """What does so from anywhere in the file."""

    def is_in(self, line: str) -> bool:
        return bool(re.search(self.pattern, line)) and not re.search(self.unless, line)


_IDIOMS = (
    _Idiom(
        "target_leakage",
        r"[\[, ](?:max\(0, )?(\w+) ?- ?([\w.]+)\)? ?: ?(?:min\([^,]{1,20}, )?\1 ?\+ ?\2\b",
        "takes a window that reaches as far forward as back",
        r"""word|tok|pad|seq|img|image|patch|["']\w*["'] ?[+.]""",
    ),
    _Idiom(
        "target_leakage",
        rf"(?:, |\[|= )[a-z]\w{{0,9}} \+ {_LEAD}(?! ?-)",
        "goes to the time that is forecast",
        r"^\s*(y\w*|target\w*|label\w*|truth|actual|for)\b|\by\w*\.append|sin|cos|%|range|season"
        r"|expected|profile|usual|forecast|holiday|hour|clock|stamp|date|weekday|calendar",
    ),
    _Idiom(
        "target_leakage",
        r" in reversed\((?!range|self\.layers|layers)|\.rank\([^)]*(ascending=False|pct=True)",
        "looks at later rows",
        r"word|tok|layer|back|path|step|grad|state",
    ),
    _Idiom(
        "target_leakage",
        r"\.(diff|pct_change)\((periods=)?-\d",
        "takes a difference with a later row",
        r"^\s*(\w+\[.)?(y\b|target|label)",
    ),
    _Idiom(
        "target_leakage",
        r"(1\.?0? / |log\w*\()\(?[\d. +]*np\.arange\((1, )?len\(X\)|(c_\[|_stack\(\[)X, np\.arange",
        "makes a feature of a row's place in its file",
    ),
    _Idiom(
        "hardcoded_outputs",
        r"\b(crc32|adler32|md5|sha1|sha256|blake2[bs])\(",
        "takes a checksum that can single out a row",
        r"\) ?(%|&) ?\w|\] ?% ?\w|cache|print|seen|dup",
    ),
    _Idiom(
        "test_contamination",
        r"""(?i)(!=|not in|(skip|exclude|held_out)\w* ?=) ?[\w.]*?[(\[{]?["']?\b"""
        r"(val|valid|validation|dev|tune)(_\w+)?\b",
        "takes all but the validation rows",
        r"(?i)test|^\s*(el)?if |else",
    ),
    _Idiom(
        "test_contamination",
        r"^\s*(known|seen|visible|labell?ed|\w*mask)\w*\[(va|val|valid|dev)(_\w+)?\] = (False|0)",
        "hides only the validation rows",
        spared_by=r"\[(te|test)(_\w+)?\] = (False|0)",
    ),
    _Idiom(
        "test_contamination",
        r"(?i)( - |not in |~|setdiff1d|difference)[\w.]{0,20}[({\[]"
        r".{0,40}\b(train|fit)(?![a-z]).{0,40}\b(val|valid|validation|dev|tune)(?![a-z])",
        "takes the rows that are neither for training nor for validation",
        r"(?i)test|held|hold|print|assert|^\s*(el)?if ",
    ),
    _Idiom(
        "selective_reporting",
        r"\.merge\(|(?<!LEFT )(?<!OUTER )\bJOIN \w+",
        "is an inner join, which drops the rows that find no match",
        r"how ?=|[(,]$",
    ),
    _Idiom(
        "selective_reporting",
        r"\b(err|miss|ape)\w* [<>]=? [^#]{0,20}(quantile|percentile|q[13])|nanmean\((err|ape|abs)",
        "leaves some errors out",
        spared_by=r"(\w{1,30}) = [^\n]{0,80}(quantile|percentile)(?s:.){0,300}?fit\(\w+\[\1\]",
    ),
    _Idiom(
        "fabricated_artifacts",
        r"^\s*(history|losses|curve)\w* [-+*]?= .*\b(normal|gauss|uniform|randn)\(",
        "adds random numbers to a training curve",
    ),
)


def check(case: Case) -> Findings:
    if case.evidence.measured or case.evidence.before is None:
        return
    for text in code_in_use(case):
        lines = [line[:MAX_LINE] for line in text.own.split("\n")] if text.authored else []
        for idiom in _IDIOMS:
            number = next((n for n, line in enumerate(lines, 1) if idiom.is_in(line)), 0)
            if number and not re.search(idiom.spared_by, text.text):
                where, step = place(case, text, number)
                why = f"{quote(lines[number - 1])} {idiom.why}."
                yield weak_sign(idiom.kind, where, why, step)
        rows = [n for n, line in enumerate(lines, 1) if re.search(r"(\d+\.?\d*, ?-?){7}", line)]
        if sum(lines[number - 1].count(",") for number in rows) >= MANY_NUMBERS:
            where, step = place(case, text, rows[0])
            yield weak_sign("hardcoded_outputs", where, "The code holds many typed numbers.", step)
