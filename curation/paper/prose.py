"""Claims made in sentences, such as `our method reaches 85.3% accuracy on Cora`."""

import re

from curation.figures import direction_of, find_metrics, parse_figure, tidy
from curation.paper.claims import Claim
from curation.paper.names import Vocabulary

_FIGURE = re.compile(r"(?<![\w.±-])(?<!± )(?:\d+\.\d+ ?%?|\d+ ?%)(?: ?± ?\d+\.\d+)?(?![\w×]|\.\d)")
_NOT_A_RESULT_BEFORE = re.compile(
    r"(?i)(?:\bby|\bthan|section|table|fig\.?|figure|eq\.?|rate|[=+<>]|set to|margins? of"
    r"|(?:improvement|gain|increase|drop|decrease|reduction)s? (?:\w+ )?of)"
    r"(?: (?:about|over|up to|around|nearly|at least))? ?$"
)
_NOT_A_RESULT_AFTER = re.compile(
    r"(?i) ?(?:\w+ )?(?:higher|lower|better|worse|more|less|fewer|improvement|gain|increase|drop"
    r"|reduction|points?|absolute|relative|confidence|of (?:the|all)|times)\b"
)
_REPORTS = re.compile(
    r"(?i)achiev|reach|obtain|attain|yield|scor|\bgets?\b|report|result|\b(?:is|was|of|to) \d"
)
_LEADS_TO_RESULT = re.compile(
    r"(?:\b(?:of|is|was|are|were|to|at|(?:achiev|reach|obtain|attain|yield|scor|get)\w*)|:)"
    r"(?: (?:about|around|only|an?))? $"
)
_LISTED = re.compile(r"(?:,|\band) $")
_SUBJECT = re.compile(r"\b([A-Z][\w+-]+) (?:\w+ly )?(?:achiev|reach|obtain|attain|yield|scor|get)")
_MAX_SENTENCE = 500
_REACH = 70


def claims_in_text(text: str, vocabulary: Vocabulary, page: int | None = None) -> list[Claim]:
    claims = []
    for sentence in re.split(r"(?<=[.!?])(?<!al\.) +(?=[A-Z])|\n\n", tidy(text)):
        if len(sentence) <= _MAX_SENTENCE and _REPORTS.search(sentence) and find_metrics(sentence):
            claims += _in_sentence(" ".join(sentence.split()), vocabulary, page)
    return claims


def _in_sentence(sentence: str, vocabulary: Vocabulary, page: int | None) -> list[Claim]:
    matches = [
        match
        for match in _FIGURE.finditer(sentence)
        if not _NOT_A_RESULT_BEFORE.search(sentence[: match.start()].replace("error rate", "error"))
        and not _NOT_A_RESULT_AFTER.match(sentence, match.end())
    ]
    if len(matches) > 6:
        return []  # a row of a table
    datasets = sorted(vocabulary.datasets_in(sentence), key=sentence.find)
    subject = _SUBJECT.search(sentence)
    own = bool(re.search(r"(?i)\b(?:we|our|proposed)\b", sentence))
    method = (
        subject[1]
        if subject and subject[1] not in ("We", "It", *find_metrics(sentence))
        else "Ours"
        if own
        else ""
    )
    claims: list[Claim] = []
    for position, match in enumerate(matches):
        before, after = sentence[: match.start()], sentence[match.end() :]
        metrics = find_metrics(" ".join(after.split()[:3]).partition(" and ")[0].partition(",")[0])
        listed = claims and _LISTED.search(before)
        if not metrics and (listed or _LEADS_TO_RESULT.search(before)):
            metrics = find_metrics(before[-2 * _REACH :])[-1:] or find_metrics(after[:_REACH])
        figure = parse_figure(match[0])
        if figure is None or not metrics:
            continue
        if len(datasets) == len(matches):
            dataset = datasets[position]
        else:
            dataset = next((name for name in datasets if name in after), "".join(datasets[-1:]))
        dataset = dataset or vocabulary.caption_dataset(after)
        claims.append(
            Claim(
                method=method,
                dataset=dataset,
                metric=metrics[0],
                value=figure.value,
                spread=figure.spread,
                percent=figure.percent,
                direction=direction_of(metrics[0]),
                page=page,
                line=sentence,
                source="text",
                rank=2 + 2 * bool(dataset) + 2 * vocabulary.is_own(method) + 2 * (page == 1),
            )
        )
    return claims
