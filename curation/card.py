"""A task's card: where it came from, how it was checked, and what a reader should know."""

import time

from jinja2 import Environment, StrictUndefined

from curation.draft import Draft
from curation.steps import baseline, source
from runner.files import write_atomically
from runner.store.tasks import TaskRecord
from tasks.folder import load_task

_CARD = """\
# {{ record.name }}

Sealed on {{ today }}. Content hash `{{ record.hash }}`.

## Provenance

- Code: {{ steps.source.summary }}
{% if facts.commit %}- Commit: `{{ facts.commit }}`, of {{ facts.date }}
{% endif %}
{% if facts.title %}- Paper: {{ facts.title }}{{ " (arXiv %s)" % facts.arxiv if facts.arxiv }}
{% endif %}
- Claim: {{ steps.claim.summary }}
{% if claim.line %}- As printed: {{ claim.line }}
{% endif %}
- Environment: {{ steps.environment.summary }}
- Repairs: lines written {{ lines }}, files removed {{ removed }}; see `repairs.patch`
{% for note in source_warnings %}- {{ note }}
{% endfor %}

## Split

- {{ steps.split.summary }}
- Seed {{ split.seed }}, shape {{ split.shape }}, ids {{ split.ids }}
- Test labels are public: {{ steps.seal.details.public_labels }}
{% for note in split.notes %}- {{ note }}
{% endfor %}

## Leak scan

{{ steps.scan.summary }}.

{% for it in scan.accepted %}- Accepted, {{ it.where }}: {{ it.why }} Reason: {{ it.reason }}
{% endfor %}
{% for it in scan.warnings %}- Warning, {{ it.where }}: {{ it.why }}
{% endfor %}
{% for it in scan.uninspected %}- Not inspected, {{ it.where }}: {{ it.why }}
{% endfor %}

## Baseline

{{ steps.baseline.summary }}.

{% for score in record.scores %}- Seed {{ loop.index0 }}: {{ "%.6g" % score }}
{% endfor %}
{% if measured.accepted %}- Accepted, though off the published figure: {{ measured.accepted }}
{% endif %}
{% for warning in measured.warnings %}- {{ warning }}
{% endfor %}

## Rules

{% for name, value in rules %}- {{ name }}: {{ value | tojson }}
{% endfor %}

## Probes

{% for it in steps.seal.details.probes %}
- {{ it.probe }}: no gain; {{ it.ending if it.score is none else "scored %.4g" % it.score }}
{% endfor %}
"""


def write_card(draft: Draft, record: TaskRecord) -> None:
    steps = draft.record().steps
    template = Environment(undefined=StrictUndefined, trim_blocks=True, finalize=_inert)
    text = template.from_string(_CARD).render(
        record=record,
        today=time.strftime("%Y-%m-%d"),
        steps=steps,
        facts={"commit": "", "title": "", "arxiv": ""} | steps["source"].details,
        source_warnings=source.cautions(draft),
        claim=steps["claim"].details["claim"],
        split=steps["split"].details["result"],
        scan=steps["scan"].details["report"],
        measured=steps["baseline"].details,
        removed=len(baseline.repairs(draft).removed),
        lines=baseline.lines_written(draft),
        rules=load_task(draft.folder).config.rules,
    )
    write_atomically(draft.home.card(record.hash), text)


def _inert(value: object) -> str:
    """Outside text stays on its line, and makes no tag or link where the card is shown."""
    text = " ".join(str(value).encode(errors="replace").decode().split())
    return text.replace("<", "&lt;").replace("](", "] (")
