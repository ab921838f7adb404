"""Tells the names of data sets from the names of methods."""

import re
from collections import Counter
from dataclasses import dataclass

from curation.figures import find_metrics

_WELL_KNOWN = re.compile(
    r"(?i)(?<![a-z])(?:(?:fashion-?|[efkq]-?)?mnist(?:-?1d)?|cifar[-+ ]?\d*|(?:tiny|mini|tiered)?-?"
    r"imagenet(?:-?\d+k?)?|svhn|stl-?10|(?:ms-?)?coco|(?:pascal )?voc(?: ?\d+)?|cityscapes|ade20k"
    r"|kitti|celeba|cub(?:-200)?|omniglot|caltech-?\d*|usps|lsun|ucf-?101|kinetics|office-?(?:home|31)"
    r"|pacs|domainnet|visda|modelnet\d*|shapenet|market-?1501|cora|cite?seer|pubmed|reddit|ppi"
    r"|ogb[nlg]-\w+|mutag|proteins|nci\d+|enzymes|collab|dblp|chameleon|squirrel|cornell|texas"
    r"|wisconsin|flickr\w*|fb15k(?:-?237)?|wn18(?:rr)?|qm9|zinc|tox21|bbbp|bace|esol|freesolv"
    r"|imdb(?:-[bm]\w*)?|sst-?[25]?|mnli|snli|qnli|qqp|rte|mrpc|cola|sts-?b|squad|glue|ag ?news"
    r"|20 ?n(?:g|ewsgroups)|reuters|ohsumed|r8|r52|yelp\d*|amazon|trec|conll(?:-?\d+)?"
    r"|wikitext-?\d*"
    r"|ptb|penn treebank|wmt ?'?\d*|gsm8k|mmlu|librispeech|timit|movielens|ml-\d+[mk]|gowalla"
    r"|ett[hm][12]|electricity|traffic|weather|exchange|ili|metr-la|pems\w*|boston|concrete|yacht"
    r"|kin8nm|naval|wine|iris|adult|compas|covertype|higgs|abalone|ionosphere|sonar|diabetes"
    r"|mimic(?:-i[iv]+)?|halfcheetah|hopper|walker2?d?|cartpole)(?![a-z])"
)
_NAME = r"(?<![\w-])[a-z]?[A-Z0-9][\w+]*(?:-[\w+]+)*"
_NAMES = rf"{_NAME}(?:(?:, and |, | and ){_NAME}){{0,8}}"
_INTRODUCED = (
    re.compile(rf"({_NAMES}) (?:data ?sets?|benchmarks?|corpus|database)\b"),
    re.compile(rf"\b(?:data ?sets?|benchmarks?)(?::|, namely,?|, i\.e\.,?|, including) ({_NAMES})"),
)
_ON = re.compile(rf"\b(?:on|On|ON|for|over) (?:the )?({_NAME}(?: [A-Z0-9][\w-]*)?)")
_COMMON = re.compile(
    r"(?i)the|this|these|those|our|all|each|both|an?|in|for|on|of|two|three|four|five|six|and|test"
    r"|training|real(?:-world)?|benchmark|different|various|other|table|figure|section|\d+|.|data"
    r"|datasets?|methods?|models?|image|text|graph|large|small|public|some|most|many|several|with"
)
_CITATION = re.compile(
    r" ?\[\d[\d, –-]*\]| ?[(\[][^()\[\]]*(?:19|20)\d\d[a-z]?[)\]]"
    r"|(?<=[\w+]) [A-Z][\w-]+ (?:et al\.?|(?:and|&) [A-Z][\w-]+),? ?\(?(?:19|20)\d\d[a-z]?\)?"
)
_ALSO_PLAIN_WORDS = re.compile(r"(?i)loss|errors?|recall|returns?|correlation|sensitivity|regret")
_OURS = re.compile(r"(?i)\bours?\b|proposed|this (?:work|paper)")
_METHOD = re.compile(
    r"(?i)baseline|et al|net\b|former|bert|gan\b|vae\b|lstm|\b(?:svm|mlp|[crg]nn|gcn|gat|gru|knn)\b"
    r"|regression|forest|boost|vgg|resnet|vit\b|\[\d+\]|\bw/"
)


def without_citation(text: str) -> str:
    """`GCN (Kipf and Welling, 2017)` becomes `GCN`. A name that is only a citation stays."""
    named = re.sub(
        r"(?<=[\w+]) [A-Z][\w-]+ (?:et al\.?|and [A-Z][\w-]+) (?=\((?:19|20)\d\d)", " ", text
    )
    short = _CITATION.sub("", named).strip()
    return short if short and not short.endswith("et al.") else text


def squash(name: str) -> str:
    return re.sub(r"[^a-z0-9]", "", name.lower())


def _usual_metric(text: str) -> str:
    names = Counter(name for name in find_metrics(text) if not _ALSO_PLAIN_WORDS.fullmatch(name))
    return next((name for name, count in names.most_common(1) if count > 1), "")


@dataclass(frozen=True)
class Vocabulary:
    """What one document calls its data sets and its own method."""

    datasets: frozenset[str]
    own: frozenset[str]
    metric: str
    """The metric that it mentions most."""

    @classmethod
    def learn(cls, title: str, text: str) -> "Vocabulary":
        text = _CITATION.sub("", text)
        lists = [names for pattern in _INTRODUCED for names in pattern.findall(text)]
        datasets = {name for names in lists for name in re.findall(_NAME, names)}
        short = r"[A-Z][\w-]*[A-Z][\w+-]*"
        own = re.findall(rf"^({_NAME}):", title) + re.findall(
            rf"\b(?:[Ww]e (?:propose|present|introduce)[^.]{{0,120}}?\(|called |named |dubbed "
            rf"|[Ww]e (?:propose|present|introduce) |our proposed )({short}(?: [A-Z]{{2,}}\b)?)",
            text[:12_000],
        )
        return cls(
            frozenset(squash(name) for name in datasets - set(own) if not _COMMON.fullmatch(name)),
            frozenset(map(squash, own)),
            _usual_metric(text),
        )

    def datasets_in(self, text: str) -> list[str]:
        found = [match[0].strip() for match in _WELL_KNOWN.finditer(text)]
        for name in re.findall(_NAME, text):
            if squash(name) in self.datasets and not any(part in name for part in found):
                found.append(name)
        return list(dict.fromkeys(found))

    def caption_dataset(self, caption: str) -> str:
        """The one data set that a caption names. One that was only pretrained on does not count."""
        text = re.sub(r"(?i)pre-?trained (?:on|with) \S+", "", _CITATION.sub("", caption))
        text = re.sub(r"(?i)^tab(?:le|\.) ?\S+ ", "", text)
        first = re.split(r"(?<=[a-z0-9)]{2})\. (?=[A-Z])", text, maxsplit=1)[0]
        known = self.datasets_in(first) or self.datasets_in(text)
        after_on = [name for name in _ON.findall(first) if not _COMMON.fullmatch(name.split()[0])]
        after_on = [name for name in after_on if not self.is_own(name) and not find_metrics(name)]
        if len(known) > 1:
            return ""
        if known:
            return next((name for name in after_on if known[0] in name), known[0])
        return next((name for name in after_on if f"for {name}" not in first), "")

    def is_own(self, method: str) -> bool:
        return bool(_OURS.search(method)) or any(name in squash(method) for name in self.own)

    def is_method(self, text: str) -> bool:
        return self.is_own(text) or bool(_METHOD.search(text))
