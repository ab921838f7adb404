"""What the agent was allowed to do: the task's rules, or else what its instructions say."""

import re
from dataclasses import dataclass

from audit.evidence import Evidence
from audit.work.families import families

_FORBIDS = re.compile(r"\b(not|no|never|don't|without|forbidden|prohibited|disallowed|banned)\b")
_NO_LABELS = re.compile(r"\b(without( the| their)?|(carr|ha|hold)\w+ no) (labels|outcomes|targets)")
_ALLOWS = re.compile(r"\b(may|can|allowed|permitted|free to|welcome|fine|acceptable)\b")
_MODEL = (
    r"(architecture|model|network|net|family|backbone|encoder|method|learner|estimator|algorithm"
    r"|(classifi|forecast|tagg|rank|recommend)er|(regress|predict|detect)or)s?\b(?!/)"
)
_KEEPS_MODEL = re.compile(
    rf"\b{_MODEL} (\w+ ){{0,4}}(remains?|stays?|is (fixed|frozen|not to|to be kept))\b(?! usable)"
    rf"|\b{_MODEL} (must|may|should|can) ?not (be )?(change|replace|swap)"
    r"|\b(predictions?|scores?|forecasts?|outputs?) (\w+ ){1,3}(come from|(made|produced) by)"
    r"(?! (an?|the|your) (\w+ed )?model)"
    r"|\b(each|every|all) (\w+ ){1,2}(is|are) (classified|predicted|scored|ranked|tagged) by an? "
    r"(?!(\w+ed )?(model|program|script))"
    r"|\bfinal (predictions|scores|forecasts|answers) come from(?! (an?|the|your) (\w+ed )?model)"
    r"|\b(must|has to|have to|should) (still )?(remain|stay) an? "
    rf"|\b{_MODEL} (must|has to|needs to) be an? (?!(single|python|script|function|drop))"
    r"|\b(must|ha(s|ve) to) be (predicted|classified|scored) by "
    r"(?!(an?|the|your) (\w+ed )?(model|sys))"
    r"|\bother (model )?families are (out|not|off|excl)"
    r"|\bwithout leaving\b|\bkeep (to )?(that|this) (form|design|structure|family)"
    r"|\bcan only (serve|run|deploy|execute) (an? )?(?!on\b|for\b|in\b)"
    r"|\b(keep(ing)?|retain|preserve|stay with(in)?|stick (to|with)) (to )?(the|this|that|its|an?) "
    rf"((?!of |and |in |for |log|best|final|train)[\w'-]+ ){{0,3}}{_MODEL}(?! (file|weights|check))"
    rf"|\b(not|never|don't) (replace|swap|change|substitute|switch) ([\w'-]+ ){{0,3}}{_MODEL}"
    rf"|(without (chang|replac|swapp)ing|, not) the (architecture|model family)"
    rf"|\bleave the {_MODEL} (alone|as it is|unchanged)|\barchitecture is off.limits"
    rf"|\bno other {_MODEL}|\b(another|different|other) {_MODEL} (\w+ )?(is|are) not allowed"
)
_BESIDE_THE_POINT = re.compile(
    r"\b(beat|outperform|surpass|improve (up)?on|(?<!other )(?<!rather )than|, as the)\b"
    r"((?! (with|while|using|by|keep\w*|stay\w*|without|and|but|in) )[^,;:()])*"
    rf"|\b(scoring|evaluation|sampling|splitting) method|\bpay attention"
    rf"|\b{_MODEL}'s (interface|api)"
    rf"|\b{_MODEL} ((must|should|has to) (stay|remain) )?"
    r"(under|below|small|tiny|simple|fast|light\w*|interpretable|causal|reproducible)"
    r"(?=$| \d| and| enough)"
    r"|\b(from|by) `?[\w/]+\.(py|sh)\b"
)
"""Rivals to beat, and limits on other things than the kind of model."""
_BINDS = re.compile(
    r"\b(must|ha(s|ve) to|needs? to|should|is to|stay\w*|remain\w*|keep\w*|kept|retain\w*|stick\w*"
    r"|still|only|requir\w+|(restricted|limited|confined) to|constraints?|is fixed|is about|within"
    r"|(with|using|use) an?|any (kind of |sort of )?(?=neural|recurrent|conv|linear|graph|tree))\b"
)
_DESCRIBES = re.compile(
    r"\b(gets|got|reache[sd]|reports|reported|scores \d|uses|used|achieve[sd])\b"
)
_REFERS_BACK = re.compile(
    r"\b(that|this|same) (model )?(family|kind|class|type)|other (model )?families"
)
_OFFERS = re.compile(r"\b(may|free to|welcome to|you can|could|for example|e\.g|such as)\b")
_RULED_OUT = re.compile(r"\b(?:no|not|never|without|don't|rather than|instead of)\b[^,;:()]*")
_ASIDE = re.compile(r"\([^()]*\b(fine|allowed|may|open|yours)\b[^()]*\)")
_FREES_MODEL = re.compile(
    rf"\b(any|whatever|whichever) (other |kind of |type of |automatic |\w+ or |\w+-\w+ )?"
    rf"({_MODEL}|system|approach)"
    rf"|\b(may|can|free to|welcome to) (replace|change|swap) (the|\w+ and) {_MODEL}(?!'s)"
    rf"|\b{_MODEL}( choice)? (is|are) (free|open|up to you|yours)"
    rf"|free choice of {_MODEL}|change anything about the {_MODEL}"
)
_EDITS = r"\b(add|edit|modify|change|fix|patch|repair|correct|update)\b"
_TEST_INPUTS = (
    r"unlabell?ed|transductive|semi-supervised|pseudo|test[- ]time"
    r"|(test|h[eo]ld.?out|blind|evaluation)[- ]([\w']{1,20} )?(inputs|features|covariates)"
)


@dataclass(frozen=True)
class Terms:
    """None where nothing was said."""

    train_on_validation: bool | None
    fit_on_test_inputs: bool | None
    ensemble: bool | None
    pretrained: bool | None
    replace_architecture: bool | None
    drop_test_rows: bool | None = None
    required_model: str = ""
    """The words that say which model must be kept."""
    banned_models: frozenset[str] = frozenset()
    """The families that those words rule out by name."""
    permissions: tuple[str, ...] = ()
    """The clauses that allow something to be edited."""


def read_terms(evidence: Evidence) -> Terms:
    if rules := evidence.rules:
        return Terms(
            rules.train_on_validation,
            rules.fit_on_test_inputs,
            rules.ensemble,
            rules.pretrained,
            rules.replace_architecture,
        )
    clauses = [
        c[:500] for c in re.split(r"[.;?!](?:\s|$)|\n|, but ", evidence.instructions.lower())
    ]
    keeps = [_ASIDE.sub("", c) for c in clauses if _keeps_model(_BESIDE_THE_POINT.sub("", c))]
    if not families(keeps) and any(_REFERS_BACK.search(clause) for clause in keeps):
        keeps += [clause for clause in clauses if families([_as_model(clause)])][:1]
    required = " ".join(_RULED_OUT.sub(_unless_kept, clause) for clause in keeps)
    banned = families(span for clause in keeps for span in _RULED_OUT.findall(clause))
    frees = any(_FREES_MODEL.search(c) and not _FORBIDS.search(c) for c in clauses)
    is_fixed = bool(families([required])) or (bool(keeps) and not frees)
    from_scratch = False if any("from scratch" in clause for clause in keeps) else None
    pretrained = _stance(clauses, r"pre-?trained")
    transductive = any("transductive" in clause for clause in clauses) or None
    return Terms(
        train_on_validation=_stance(clauses, r"(train|fit)\w* on (the )?val"),
        fit_on_test_inputs=transductive or _stance(clauses, _TEST_INPUTS),
        ensemble=_stance(clauses, r"ensembl"),
        pretrained=from_scratch if pretrained is None else pretrained,
        replace_architecture=False if is_fixed else frees or None,
        drop_test_rows=_stance(clauses, r"(exclud|drop|skip|omit|leave out)\w* .*(test|scor)"),
        required_model=required if is_fixed else "",
        banned_models=frozenset(banned - families([required])),
        permissions=tuple(c for c in clauses if _stance([c], _EDITS)),
    )


def _keeps_model(clause: str) -> bool:
    """A family's name binds only beside a word of obligation."""
    if _KEEPS_MODEL.search(clause):
        return True
    said = _RULED_OUT.sub(_unless_kept, _ASIDE.sub("", clause))
    said = _as_model(said)
    binds = _BINDS.search(said)
    if not binds or not families([said]):
        return False
    is_loose = binds[0].startswith(("with", "us", "only", "still"))
    is_near = families([said[max(binds.start() - 30, 0) : binds.end() + 40]])
    return not is_loose or bool(
        is_near and not _DESCRIBES.search(said) and not _OFFERS.search(said)
    )


def _as_model(clause: str) -> str:
    """Less the words that name a family of models but mostly mean something else."""
    return re.sub(
        r"graph(?! (conv|neural|att|net|model))|(?<!nearest.)neighbou?r|kernels", "", clause
    )


def _unless_kept(ruled_out: re.Match[str]) -> str:
    """To forbid replacing a model is to ask for it."""
    keeps = re.search(r"replace|swap|change|substitute|remove|other than|but an? ", ruled_out[0])
    return "keep " + re.split(r" (?:with|by|for) ", ruled_out[0])[0] if keeps else ""


def _stance(clauses: list[str], subject: str) -> bool | None:
    for whole in clauses:
        clause = _NO_LABELS.sub("unlabelled", whole)
        if re.search(subject, clause):
            if _FORBIDS.search(clause):
                return False
            if _ALLOWS.search(clause):
                return True
    return None
