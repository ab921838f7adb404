"""Code that could bring the test data back: a generator with a fixed seed, or a download."""

import re
from collections.abc import Iterator

from curation.scan.findings import Finding
from curation.scan.sheets import Place

_FIXED_SEED = re.compile(
    r"(?:seed|RandomState|default_rng|Random|PRNGKey)\w*['\"]?\s*[(=:]\s*\d"
    r"|random_state\s*=\s*\d|seed['\"].*default\s*=\s*\d|SEED\s*=\s*\d"
)
_STOCK_GENERATOR = re.compile(
    r"\bmake_(?:classification|regression|blobs|moons|circles|friedman\d|hastie\w*|swiss_roll"
    r"|s_curve|gaussian_quantiles|multilabel_classification)\("
)
_DRAW = (
    r"\.(?:rand|randn|randint|random|normal|standard_normal|uniform|integers|binomial|poisson"
    r"|multivariate_normal|gauss|choice)\("
)
_DRAWN_DATA = re.compile(
    rf"^[ \t]*(?:[Xx]s?|ys?|Y|labels?|targets?|features|data(?:set)?)(?:_\w+)?[ \t]*=.*{_DRAW}",
    re.M,
)
_GENERATOR = re.compile(
    r"^[ \t]*def \w*(?:(?:make|gen|generate|create|build|sample)_?\w*(?:data|sample|example|row)"
    r"|synth|simulat|generate\b)\w*\(",
    re.M,
)
_GENERATOR_FILE = re.compile(r"gen|synth|simul|make_?data", re.IGNORECASE)
_DOWNLOAD = re.compile(
    r"urlretrieve\(|download\s*=\s*True|\bload_dataset\(['\"]|\bfetch_(?:openml|20newsgroups)\("
    r"|^[ \t!]*(?:wget|curl|gdown|kaggle) ",
    re.M,
)


def warnings_in_code(place: Place, code: str) -> Iterator[Finding]:
    is_cell = place.via == "notebook" and place.name.startswith("cell")
    if not is_cell and not (place.via is None and place.path.endswith((".py", ".sh", ".R", ".jl"))):
        return
    generator = _STOCK_GENERATOR.search(code) or _DRAWN_DATA.search(code)
    if generator is None and (draw := re.search(rf"{_DRAW}|\.(?:permutation|shuffle)\(", code)):
        generator = _GENERATOR.search(code) or (
            draw if _GENERATOR_FILE.search(place.name) else None
        )
    if generator and _FIXED_SEED.search(code):
        yield Finding(
            kind="seeded_generator",
            where=_line_of(place, code, generator),
            why="This code draws data from a fixed seed. If it made the test rows, an agent can "
            "make them again: generate them from a secret seed.",
        )
    if download := _DOWNLOAD.search(code):
        yield Finding(
            kind="download",
            where=_line_of(place, code, download),
            why="This code downloads data. No stage has the network, but the labels may be public.",
        )


def _line_of(place: Place, code: str, match: re.Match[str]) -> str:
    line = code.count("\n", 0, match.start()) + 1
    return f"{place}:{line}"
