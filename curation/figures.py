"""Figures as tables print them, and what the name of a metric says about it."""

import re
from dataclasses import dataclass

from tasks.schema import Direction

NUMBER = r"(?:\d{1,3}(?:,\d{3})+(?:\.\d+)?|\d+(?:\.\d+)?|\.\d+)(?:[eE][-+]?\d{1,2})?"
_CELL = re.compile(
    rf"[~≈<>≤≥*_†‡ ]*(?P<value>[-+]?{NUMBER}) ?(?P<unit>%|[kKmMBG](?![A-Za-z]))?"
    rf"(?:[*_†‡ ]*(?:± ?|\(± ?|\((?={NUMBER} ?%?\)))(?P<spread>{NUMBER}))?"
    r"(?![A-Za-z\d]|[-.]\d)"
)
_UNITS = {"k": 1e3, "m": 1e6, "b": 1e9, "g": 1e9}
_SPELLINGS = str.maketrans({"−": "-", "–": "-", "—": "-", "\ufeff": "", "∗": "*", "\xa0": " "})
MAX_CELL = 100


@dataclass(frozen=True)
class Figure:
    value: float
    spread: float | None = None
    percent: bool = False


def tidy(text: str) -> str:
    """One spelling for dashes, stars and plus-or-minus."""
    return re.sub(r"\+/-|\+-|\\pm|&plusmn;", "±", text.translate(_SPELLINGS)).replace("$", "")


def parse_figure(cell: object) -> Figure | None:
    """The figure that a cell starts with, as in `85.3±0.2`, `**70.3**`, `76.5%` or `13.4M`."""
    if isinstance(cell, bool) or cell is None:
        return None
    text = tidy(str(cell)[:MAX_CELL]).strip()
    match = _CELL.match(re.sub(r"^(\d+),(\d{1,2})\b", r"\1.\2", text))
    if match is None:
        return None
    scale = _UNITS.get((match["unit"] or "").lower(), 1)
    value = float(match["value"].replace(",", ""))
    spread = float(match["spread"].replace(",", "")) if match["spread"] else None
    if spread is not None and re.match(r"0\d", match["spread"]):
        spread = None  # a misprint such as 00072
    return Figure(round(value * scale, 6) if scale > 1 else value, spread, match["unit"] == "%")


def _words(pattern: str) -> re.Pattern[str]:
    return re.compile(rf"(?<![A-Za-z])(?:{pattern})(?![a-z])")


_LOWER = _words(
    r"(?i:(?:root )?mean[ -](?:squared?|absolute)(?: percentage)? errors?|error rates?"
    r"|(?<!standard )errors?"
    r"|err|[nr]{0,2}ms[l]?e|n?mae|[sw]?mape|mase|crps|nll|negative log[ -]likelihood|log[ -]?loss"
    r"|loss|perplexity|ppl|bp[cd]|bits per \w+|regret|brier|rmsd|lpips|hd95|fpr\d*|mpjpe)"
    r"|FID|KID|FVD|WER|CER|EER|ECE|M?[AF]DE|EPE|MMD|SHD|KLD?"
)
_HIGHER = _words(
    r"(?i:(?:top-?\d |balanced )?acc(?:urac(?:y|ies))?|top-?[15]"
    r"|(?:m[ai]cro[- ]?)?f-?1(?:[- ]scores?)?"
    r"|f[- ](?:scores?|measure)|au-?roc|roc[- ]auc|auprc?|auc|(?:mean )?average precision|precision"
    r"|recall|sensitivity|specificity|bleu(?:-?\d)?|rouge(?:-?[12l])?|meteor|cider|psnr|ssim|m?iou"
    r"|dice|ndcg(?:@\d+)?|mrr|hits?@?\d+|pass@\d+|exact match|log[ -]likelihoods?|elbo|purity"
    r"|success rates?|win rates?|rewards?|returns?|spearman|pearson|correlation|kappa|c-index"
    r"|rank-\d|inception score|g-?mean|r-squared|percentage correct|map@?\d+|kendall)"
    r"|m?AP\d*|NMI|ARI|MCC|EM|LL|DSC|[LU]AS|OA|R\^?[2²]|(?:HR|[RPHN])@\d+"
)
_COST = re.compile(
    r"(?i)param|flops?|\bmacs?\b|time\b|latency|memory|\bfps\b|speed|\bsize\b|#|epochs?\b|\byear\b"
    r"|p-value|\(m?s\)|\([MG]B?\)|number of"
)
_BUILT_IN = {
    "accuracy": r"acc|top-?1|percentage correct",
    "error": r"^(?:test |classification |top-?1 )*err",
    "f1_macro": r"macro.?f-?1|f-?1.?macro",
    "auroc": r"\bau-?roc|\bauc\b",
    "rmse": r"\brmse|root mean.squared? error",
    "mse": r"\bmse|mean.squared? error",
    "mae": r"\bmae|mean.absolute error",
    "r2": r"\br\^?[2²]|r-squared",
}
RATES = ("accuracy", "error", "f1_macro", "auroc")


def find_metrics(text: str) -> list[str]:
    """The names of metrics in the text, in order."""
    found = sorted(
        (match for pattern in (_LOWER, _HIGHER) for match in pattern.finditer(text)),
        key=lambda match: (match.start(), -match.end()),
    )
    names: list[str] = []
    end = 0
    for match in found:
        if match.start() >= end:
            names.append(re.sub(r"(?i)(accurac)ies", r"\1y", match[0]))
            end = match.end()
    return names


def is_cost(name: str) -> bool:
    """Whether a heading names a size or a time rather than a result."""
    return bool(_COST.search(name)) and not find_metrics(name)


def direction_of(metric: str) -> Direction | None:
    """Which way is better. None where the name does not say: it is then asked for."""
    if "↑" in metric or "↓" in metric:
        return "max" if "↑" in metric else "min"
    names = find_metrics(metric.replace("_", " "))
    ways = {"min" if _LOWER.fullmatch(name) else "max" for name in names}
    if ways == {"min", "max"} and re.search(r"(?i)top-?\d err", metric):
        return "min"
    return None if len(ways) != 1 else "min" if "min" in ways else "max"


def built_in_metric(metric: str) -> str | None:
    """The built-in metric that a paper's name for it stands for."""
    name = metric.lower().replace("_", " ").strip()
    if re.search(r"top-?[2-9]|balanced|\bpr\b", name):
        return None
    if re.search(_BUILT_IN["error"], name):
        return "error"
    return next((key for key, pattern in _BUILT_IN.items() if re.search(pattern, name)), None)


def same_figure(first: float, second: float) -> bool:
    """Equal to three digits, or equal once one is read as a percentage."""
    return any(abs(first * scale - second) <= 6e-4 * abs(second) for scale in (1, 100, 0.01))
