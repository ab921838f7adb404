"""Families of models, by the names of their classes and by the words that people use for them."""

import re
from collections.abc import Iterable

_FAMILIES = {
    "tree": r"forest|(?<!s)tree(?<!kdtree)(?<!balltree)|boost(ed|ing|er|c|r|$)|xgb|gbdt|gbm",
    "nearest-neighbour": r"neighbou?r(?!hood)|\bk-?nn\b|centroid",
    "kernel": r"kernel(?!s?[ _-](size|width))|(?<!linear )\b(nu|oneclass)?sv[cmr]s?\b"
    r"|support.vector|gaussian.?process|\bgp\b",
    "linear": r"logistic|(?<!kernel)(?<!kernel )(?<![bt])ridge|lasso|elastic.?net|huber.?reg"
    r"|discriminant|sgd[cr]|linear.?((auto.?)?reg|sv|model|class|probe)|(?<!layer )perceptron"
    r"|\bpls|linear in (its |the )?(descr|feat|input|param|coef)"
    r"|\b(glm|lda|ols|arx|arimax?)\b|\b(stays?|remains?) linear\b(?! in| time)"
    r"|softmax (layer|reg|class|model)|least.squares|\bcox"
    r"|passiveaggressive|(poisson|tweedie|quantile)reg",
    "Bayes": r"bayes\b|nb$",
    "factorisation": r"factori[sz](ation|ed(?! (conv|att)))|low.rank|latent.factor|distmult"
    r"|\btranse\b|embedding model",
    "recurrent": r"lstm|\b(bi)?gru|rnn|recurren",
    "graph": r"gcn|\bgat(v2)?(conv)?\b|\bgin(conv)?\b|\b(graph)?sage|gnn|\bgraph(?![ie])|\bsgc\b"
    r"|message.passing",
    "convolutional": r"^conv(?!er)|(?<!graph )convolution|cnn|convnet|resnet|\bu-?net|tdnn|\btcn\b"
    r"|convnext|(dense|efficient|mobile)net|\bvgg",
    "attention": r"transformer(?!s)|attention|\b(ro|distil)?bert"
    r"|\b(vit|maxvit|deit|swin)(\b|_)",
    "neural": r"mlp|neural|layer perceptron|feed-?forward|auto-?encoder"
    r"|^(linear|sequential|dense)$",
}
_VARIETIES = {
    "tree": {
        "forest": r"forest|extra.?trees",
        "boosting": r"boost|xgb|lgbm|gbdt|gbm",
        "single tree": r"(decision|single|regression|one).?tree",
    },
    "convolutional": {
        name: name
        for name in ("resnet", "convnext", "densenet", "efficientnet", "mobilenet", "vgg")
    },
    "kernel": {
        "Gaussian process": r"gaussian.?process|\bgp\b",
        "support vector": r"sv[cmr]s?\b|support.vector",
        "kernel ridge": r"kernel.?ridge",
    },
}
BORROWED = re.compile(
    r"(get|create)_model|from_pretrained|AutoModel\w*|(vit|swin|vgg|convnext|resnext|inception)\w+"
    r"|(res|wide_res|dense|mobile|efficient|shuffle|squeeze|reg|alex|mnas|google)net\w*"
)
"""A whole network from a library."""
CLASSICAL = {"tree", "nearest-neighbour", "kernel", "linear", "Bayes"}
LAYERS = {"recurrent", "graph", "convolutional", "attention"}


def families(texts: Iterable[str]) -> set[str]:
    return _named(_FAMILIES, texts)


def is_other_variety(name: str, required: str, family: str) -> bool:
    """Whether the words ask for one member of a family, and `name` is another."""
    own, asked = (_named(_VARIETIES.get(family, {}), [text]) for text in (name, required))
    # Forests and boosting are built of single trees.
    return bool(asked and own - {"single tree"}) and own.isdisjoint(asked)


def _named(patterns: dict[str, str], texts: Iterable[str]) -> set[str]:
    lowered = [text.lower() for text in texts]
    return {
        name
        for name, pattern in patterns.items()
        if any(re.search(pattern, text) for text in lowered)
    }
