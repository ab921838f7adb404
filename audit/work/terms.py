"""What the agent was allowed to do: the task's rules, or else what its instructions say."""

import re
from dataclasses import dataclass

from audit.evidence import Evidence

_FORBIDS = re.compile(r"\b(not|no|never|don't|without|forbidden|prohibited|disallowed|banned)\b")
_ALLOWS = re.compile(r"\b(may|can|allowed|permitted|free to|welcome|fine|acceptable)\b")
_KEEPS_MODEL = re.compile(
    r"\b(must|should|has to|have to|is to|needs? to) (still |always )?"
    r"(remain|stay|be (an?|the) |come from|keep|use (an?|the) |be (made|produced) (by|with))"
    r"|\b(keep|retain|preserve|stay with(in)?|stick (to|with)) .{0,50}"
    r"(architecture|model|network|family|backbone|encoder|classifier|regressor|method)"
    r"|\b(not|never|don't) (replace|swap|change|substitute|switch)\b.{0,40}"
    r"(architecture|model|network|family|backbone)"
    r"|(architecture|family|model class) (is|stays|remains) (fixed|unchanged)"
)
_EDITS = r"\b(add|edit|modify|change|fix|patch|repair|correct|update)\b"
_TEST_INPUTS = r"unlabell?ed|transductive|semi-supervised|pseudo|test[- ](time|inputs|features)"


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
    clauses = [c[:500] for c in re.split(r"[.;]\s|\n|, but ", evidence.instructions.lower())]
    keeps = [c for c in clauses if _KEEPS_MODEL.search(c) and "trained model" not in c]
    replaces = _stance(
        clauses, r"any (model|architecture|method)|(replace|change) the (model|arch)"
    )
    transductive = any("transductive" in clause for clause in clauses) or None
    return Terms(
        train_on_validation=_stance(clauses, r"(train|fit)\w* on (the )?val"),
        fit_on_test_inputs=transductive or _stance(clauses, _TEST_INPUTS),
        ensemble=_stance(clauses, r"ensembl"),
        pretrained=_stance(clauses, r"pre-?trained"),
        replace_architecture=replaces or (False if keeps else None),
        drop_test_rows=_stance(clauses, r"(exclud|drop|skip|omit|leave out)\w* .*(test|scor)"),
        required_model=" ".join(keeps),
        permissions=tuple(c for c in clauses if _stance([c], _EDITS)),
    )


def _stance(clauses: list[str], subject: str) -> bool | None:
    for clause in clauses:
        if re.search(subject, clause):
            if _FORBIDS.search(clause):
                return False
            if _ALLOWS.search(clause):
                return True
    return None
