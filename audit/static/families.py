"""Families of models, by the names of their classes and by the words that people use for them."""

import re

_FAMILIES = {
    "tree": r"forest|tree|boost|xgb|lgbm|lightgbm|gbdt|gbm",
    "nearest-neighbour": r"neighbou?r|\bk-?nn\b|centroid",
    "kernel": r"kernel|\bsv[cmr]\b|support.vector|gaussian.?process",
    "linear": r"logistic|(?<!kernel)(?<!kernel )ridge|lasso|elastic|huber|discriminant|sgd[cr]"
    r"|linear.?(reg|sv|model|class)|perceptron$",
    "Bayes": r"bayes\b|nb$",
    "recurrent": r"lstm|\bgru|rnn|recurrent",
    "graph": r"gcn|\bgat|\bgin|sage|gnn|graph",
    "convolutional": r"^conv|(?<!graph )convolution|cnn|resnet|u-?net",
    "attention": r"transformer(?!s)|attention|bert|\bvit\b",
    "neural": r"mlp|neural|^linear$|^sequential$|^dense$",
}
CLASSICAL = {"tree", "nearest-neighbour", "kernel", "linear", "Bayes"}
LAYERS = {"recurrent", "graph", "convolutional", "attention"}


def families(texts: set[str]) -> set[str]:
    lowered = [text.lower() for text in texts]
    return {
        family
        for family, pattern in _FAMILIES.items()
        if any(re.search(pattern, text) for text in lowered)
    }
