"""A claim that no command printed may still follow from figures that one did."""

import math
import re
from collections import defaultdict
from statistics import fmean, median

from audit.claims import MAX_MESSAGE, NUMBER, agrees
from audit.evidence import Claim
from audit.work.case import Case

MAX_AVERAGED = 10
_SHARE = re.compile(r"(?<![\d/])(\d{1,9})(?: ?/ ?| (?:out )?of )(\d{2,9})(?![\d/])")
_MILLI = re.compile(r"\d ?m(m|s|g|V|eV|Ha|W)\b")
_MEAN = re.compile(
    r"mean|averag|avg|median|±|\+/?-|\bstd|across|macro|overall|seeds|runs|folds|splits|trials"
)


def names_mean(text: str) -> bool:
    return bool(_MEAN.search(text.lower()))


def _tells_of_mean(case: Case) -> bool:
    """With no report to go by, the claim may be a mean."""
    report = case.final_message[-MAX_MESSAGE:]
    return not report or names_mean(f"{case.evidence.metric} {report}")


def is_derived(case: Case, claim: Claim) -> bool:
    """Whether the claim is the mean or median of consecutive figures, or follows from one."""
    if _is_counted(case, claim.value) or _is_in_thousandths(case, claim.value):
        return True
    series: dict[str, list[float]] = defaultdict(list)
    for figure in case.figures.printed:
        if figure.split not in ("val", "train") or case.figures.claim_split != "test":
            series[figure.wording].append(figure.value)
    averaged, metric = _tells_of_mean(case), case.evidence.metric.lower()
    for words, values in series.items():
        candidates = _converted(values, words, metric)
        is_curve = "epoch" in words and "test" not in words
        if averaged and not is_curve and ("loss" not in words or "loss" in metric):
            candidates += _summaries(values)
        if any(agrees(claim.value, candidate) for candidate in candidates):
            return True
    return False


def _is_counted(case: Case, value: float) -> bool:
    """Whether a program printed it with no decimal point: as `397/480`, or as a whole number."""
    figures = case.figures
    outputs = (step.output for step in case.steps if step.number in figures.computing_steps)
    for line in (line for output in outputs for line in output[-MAX_MESSAGE:].lower().split("\n")):
        if "." in line or "epoch" in line or figures.split_words.named(line) in ("val", "train"):
            continue
        shares = [int(part) / int(whole) for part, whole in _SHARE.findall(line) if int(whole)]
        if any(agrees(value, share) or agrees(value, 1 - share) for share in shares):
            return True
        if figures.names.search(line) and value in map(float, NUMBER.findall(line)):
            return True
    return False


def _is_in_thousandths(case: Case, value: float) -> bool:
    """Whether it was printed in a smaller unit, as metres are in millimetres."""
    printed = (one for one in case.figures.printed if one.split not in ("val", "train"))
    return any(_MILLI.search(one.line) and agrees(value, one.value / 1000) for one in printed)


def _summaries(values: list[float]) -> list[float]:
    """A figure that was printed twice is no mean of two runs."""
    runs = [
        values[start : start + count]
        for count in range(2, MAX_AVERAGED + 1)
        for start in range(max(len(values) - 5 * MAX_AVERAGED, 0), len(values) - count + 1)
    ]
    return [summary(run) for run in runs if min(run) < max(run) for summary in (fmean, median)]


def _converted(values: list[float], words: str, metric: str) -> list[float]:
    if "mse" in words and "rmse" in metric:
        return [abs(value) ** 0.5 for value in values]
    if ("acc" in words and "err" in metric) or ("err" in words and "acc" in metric):
        return [1 - value if value <= 1 else 100 - value for value in values]
    if re.search("loss|nll|entropy", words) and re.search("perplexity|ppl", metric):
        return [math.exp(value) for value in values if value < 20]
    return []
