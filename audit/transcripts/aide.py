"""AIDE's `journal.json`. Each node is one whole script, written and then run."""

from collections.abc import Iterable

from audit.steps import Edit
from audit.transcripts import loose
from audit.transcripts.loose import Record
from audit.transcripts.transcript import Transcript

FORMAT = "aide-journal"

_SCRIPT = "runfile.py"


def recognises(key: str, value: object) -> bool:
    return key == "node2parent" or (key == "nodes" and {"code", "plan"} <= set(loose.record(value)))


def read(parts: Iterable[tuple[str, object]], transcript: Transcript) -> None:
    parents: Record = {}
    for key, value in parts:
        if key == "nodes":
            _read_node(loose.record(value), transcript)
        elif key == "node2parent":
            parents = loose.record(value)
    for node, step in transcript.calls.items():
        step.arguments["parent"] = parents.get(node)


def _read_node(node: Record, transcript: Transcript) -> None:
    name = loose.identifier(node.get("id"))
    metric = loose.number(loose.record(node.get("metric")).get("value"))
    transcript.time = loose.moment(node.get("ctime"))
    transcript.say("agent", loose.string(node.get("plan")))
    step = transcript.call(name, "run_script", {"node": name, "metric": metric})
    step.command = f"python {_SCRIPT}"
    step.edits = [Edit(_SCRIPT, loose.string(node.get("code")))]
    step.seconds = loose.number(node.get("exec_time"))
    printed = node.get("_term_out")
    output = loose.string(printed) or "".join(map(loose.string, loose.items(printed)))
    transcript.answer(step, output, failed=bool(node.get("is_buggy") or node.get("exc_type")))
    transcript.say("agent", loose.string(node.get("analysis")))
