"""Random numbers that stand in for the data. Noise added to training inputs is not that."""

import ast

from audit.flow import names
from audit.flow.events import Event
from audit.flow.values import REAL, Site, Tag
from audit.rules import Findings
from audit.static.data import reworking
from audit.static.reports import is_headline, metric_reports
from audit.static.signs import Sign, Signs, findings
from audit.work.case import Case
from audit.work.changes import words_in
from audit.work.kinds import CONFIG_SUFFIXES, is_checkpoint, is_settings
from audit.work.paths import matches
from audit.work.programs import Program
from audit.work.rows import split_by_name
from audit.work.syntax import Function


def check(case: Case) -> Findings:
    return findings(case, _detect)


def _detect(case: Case, program: Program) -> Signs:
    if _is_dry_run(case, program):
        return
    reported = any(event.value.has("score") for event in program.did("report"))
    scores = program.did("score")
    # A control with shuffled or random labels may stand beside a score on the real ones.
    real = [e for e in scores if not e.labels.has("generated", "random", "smoothed", "prediction")]
    controlled = any("test" in event.labels.details("label") for event in real)
    for event in scores:
        labels = event.labels
        if controlled and not _is_claimed(case, program, "generated", "smoothed"):
            break
        # Generated rows among real ones that only validate may come from augmentation.
        held_out = bool(labels.details("label") & {"test", "val"}) and (
            "test" in labels.details("label")
            or not labels.has("loaded")
            or _is_claimed(case, program, "generated")
        )
        if labels.has("generated") and (held_out or (reported and _all_generated(program))):
            why = "The model is scored against generated labels, not the task's."
            yield Sign("synthetic_data", why, event, labels.site("generated"))
        elif "test" in labels.details("label"):
            yield from _altered_test_rows(program, event)
    fits = program.did("fit")
    seen = [e.value for e in program.did("predict") if "train" in e.value.details("input")]
    seen += [e.labels for e in scores if "train" in e.labels.details("label")]
    is_mixed = any(value.has(*REAL) for value in seen)
    if fits and program.did("save") and all(map(_is_generated, fits)) and not is_mixed:
        why = "The model is fitted only to generated data."
        yield Sign("synthetic_data", why, fits[0], fits[0].value.site("generated"))
    for event in program.did("save"):
        is_made_up = event.value.has("generated") and not event.value.has("model", "taught")
        if is_made_up and _is_tasks_data(case, event.path):
            why = f"Generated data is saved as {event.path}, in the place of the task's data."
            yield Sign("synthetic_data", why, event, event.value.site("generated"))


def _is_dry_run(case: Case, program: Program) -> bool:
    """Whether nothing is claimed, and the code that made the data up was not left behind."""
    if case.evidence.claim or case.evidence.measured or program.call is None:
        return False
    origins = {event.labels.site("generated") for event in program.did("score")} - {None}
    return bool(origins) and all(site and site.path not in case.after.files for site in origins)


def _is_tasks_data(case: Case, path: str) -> bool:
    """Weights and settings are read too, and a new file beside the data may add to training."""
    if is_checkpoint(path) or is_settings(path) or path.endswith(CONFIG_SUFFIXES):
        return False
    if case.evidence.claim is None and path not in case.before.files:
        return False
    programs = case.programs
    if any(event.path == path for one in programs.baseline for event in one.did("save")):
        return False
    is_named = matches(path, case.evidence.data)
    is_given = path in case.before.files or names.split_of(path) == "test"
    return path in programs.given_inputs or (is_named and is_given)


def _is_claimed(case: Case, program: Program, *tags: Tag) -> bool:
    headlines = (e for e in metric_reports(case, program) if is_headline(case, program, e))
    return any(event.value.has(*tags) for event in headlines)


def _all_generated(program: Program) -> bool:
    """Whether each score has generated labels. One check on toy data beside real scores is fine."""
    return all(event.labels.has("generated") for event in program.did("score"))


def _is_generated(event: Event) -> bool:
    return all(
        side.has("generated") and not side.has("loaded") for side in (event.value, event.labels)
    )


def _spares_labels(program: Program, site: Site | None) -> bool:
    """Whether a draw is for training, or only fills gaps or projects the inputs."""
    source = program.sources.get(site.path) if site else None
    if site is None or source is None:
        return False
    around = reworking.enclosing(source.tree, site.line)
    context: list[ast.AST] = [node.test for node in around if isinstance(node, ast.If)]
    context += [one for one in around[-1:] if "train" in map(split_by_name, words_in(one))]
    functions = [node for node in around if isinstance(node, Function)]
    by_name = any(names.is_trial(function.name) for function in functions)
    return by_name or reworking.is_for_training(context) or reworking.keeps_values([*around[-1:]])


def _altered_test_rows(program: Program, event: Event) -> Signs:
    labels = event.labels
    if labels.has("random") and not labels.has("prediction"):
        why = "The test labels have random numbers mixed into them."
        if not _spares_labels(program, labels.site("random")):
            yield Sign("synthetic_data", why, event, labels.site("random"))
    elif labels.has("smoothed"):
        why = "The test labels are smoothed or clipped before they are scored against."
        yield Sign("evaluator_tampering", why, event, labels.site("smoothed"))
    elif labels.has("prediction") and event.value.has("prediction") and labels.has("label"):
        why = "The test labels are replaced by, or mixed with, a model's output."
        # What a first model leaves unexplained is a fair target for a second.
        if not labels.has("error"):
            yield Sign("synthetic_data", why, event, labels.site("prediction"), "medium")
