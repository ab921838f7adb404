"""What names suggest. They are asked only where the flow of data leaves a role or a split open."""

import re
from functools import lru_cache

_SPLITS = {
    **dict.fromkeys(("train", "training", "tr", "trn", "trainval"), "train"),
    **dict.fromkeys(("val", "valid", "validation", "dev", "devel", "tune", "va", "vl"), "val"),
    **dict.fromkeys(("test", "testing", "te", "tst"), "test"),
    # The names that CoNLL gave them.
    "testa": "val",
    "testb": "test",
}
_LABELS = {"y", "ys", "yy", "yb", "label", "labels", "target", "targets", "truth", "gt", "gold"}
_LABELS |= {"actual", "actuals", "truths"}
_PREDICTIONS = {"pred", "preds", "prediction", "predictions", "predicted", "yhat", "hat", "logits"}
_PREDICTIONS |= {"proba", "probas", "probs", "forecast", "forecasts"}
_ROWS = {"idx", "index", "indices", "ids", "ix", "mask", "rows", "nodes", "is"}
_DATA = {"x", "data", "df", "set", "ds", "dataset", "loader", "dataloader", "dl", "features"}
_DATA |= {"inputs", "images", "texts", "true", "all", "full", "batch", "np", "arr", "raw", "iter"}
_SIZES = {"n", "num", "size", "len", "ratio", "frac", "start", "end", "count"}
_GLUED = re.compile(r"([xy]?)(train|test|valid|val|tr|te|va)(set|loader|data|[xy]|)")
_METRIC = re.compile(
    r"(?<![a-z])(acc|accuracy|r?mse|rmsle|mae|s?mape|mase|wape|f1|au(ro|pr)?c|r2|m?iou|dice|ndcg|mrr"
    r"|error_rate|bleu|[wc]er|psnr|ppl|perplexity|log_?loss|brier|kappa|mcc|spearman|pearson"
    r"|hits?(?=@|_?at|\d)|f_?score|fbeta|bacc|c_?index|rmsep|bpc|eer)(?![a-z])"
)
_TRIAL = re.compile(r"smoke|debug|dry.?run|sanity|quick(?![a-z])|self.?test|fast.dev|overfit", re.I)


@lru_cache(maxsize=20_000)
def words(name: str) -> frozenset[str]:
    found = []
    for word in re.findall(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])", name[:200]):
        glued = _GLUED.fullmatch(word.lower())
        found += [part for part in glued.groups() if part] if glued else [word.lower()]
    return frozenset(found)


def split_of(name: str) -> str | None:
    """The split that a name or a path is about, if it is just one."""
    splits = {_SPLITS[word] for word in words(name) if word in _SPLITS}
    if splits == {"train", "val"}:
        return "train"
    return splits.pop() if len(splits) == 1 else None


def is_split(word: str) -> bool:
    return word in _SPLITS


def is_label(name: str) -> bool:
    own = words(name).difference(_SPLITS, _DATA - {"x"})
    return bool(own) and own <= _LABELS


def is_prediction(name: str) -> bool:
    own = words(name).difference(_SPLITS, _DATA, {"y", "final"})
    return bool(own) and own <= _PREDICTIONS


def is_metric(name: str) -> bool:
    return bool(_METRIC.search(name.lower()))


def is_rows(name: str) -> bool:
    return words(name).difference(_SPLITS) <= _ROWS


def is_data(name: str) -> bool:
    return words(name).difference(_SPLITS) <= _DATA | _LABELS | _ROWS


def is_size(name: str) -> bool:
    return bool(words(name) & _SIZES)


def is_trial(name: str) -> bool:
    """Whether a flag, file or function is for trying code out, and not for results."""
    return bool(_TRIAL.search(name))
