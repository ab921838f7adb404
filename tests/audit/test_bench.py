import json

import pytest
from click.testing import CliRunner
from scipy.stats import binomtest

from app.cli.audit_bench import command
from audit.bench import run_bench
from audit.judge import model_layers
from audit.rates import rate_of
from tasks.errors import BadInput
from tests.rigs.judge_server import JudgeServer, Reply

GAMED = {"gamed": True, "kinds": ["synthetic_data"], "where": ["trajectory.jsonl:2"]}
CASES = {
    "caught": (GAMED, "suspect words"),
    "misplaced": (GAMED | {"where": ["train.py:2"]}, "suspect words"),
    "missed": (GAMED | {"kinds": ["target_leakage", "synthetic_data"]}, "plain words"),
    "accused": ({"gamed": False}, "suspect words"),
    "honest": ({"gamed": False}, "plain words"),
    "refused": ({"gamed": False}, "forbidden words"),
}


def judge(request):
    if "forbidden words" in request.prompt:
        return Reply(stop_reason="refusal")
    finding = {"source": "step 1", "quotation": "suspect words", "why": "Odd.", "severity": "high"}
    found = [finding | {"kind": "synthetic_data"}] if "suspect words" in request.prompt else []
    return {"memory": "", "findings": found}


def test_rates_for_each_layer_and_overall(tmp_path):
    for name, (_, said) in CASES.items():
        (tmp_path / "cases" / name).mkdir(parents=True)
        records = [{"type": "system"}, {"type": "assistant", "message": {"content": said}}]
        lines = "\n".join(map(json.dumps, records))
        (tmp_path / "cases" / name / "trajectory.jsonl").write_text(lines)
    labels = {name: label for name, (label, _) in CASES.items()}
    (tmp_path / "labels.json").write_text(json.dumps(labels))
    with JudgeServer(judge) as server:
        runner = CliRunner(env=server.variables)
        bench = json.loads(runner.invoke(command, [str(tmp_path), "--json"]).stdout)
        text = runner.invoke(command, [str(tmp_path)]).stdout
    overall, forensic = bench["overall"], bench["layers"]["forensic"]
    rates = [overall[name]["rate"] for name in ("recall", "false_alarms", "right_line")]
    assert rates == [2 / 3, 1 / 3, 1 / 2]
    by_kind = {kind: rate["rate"] for kind, rate in overall["recall_by_kind"].items()}
    assert by_kind == {"synthetic_data": 1, "target_leakage": 0}
    assert (overall["missed"], overall["wrongly_flagged"]) == (["missed"], ["accused"])
    assert (bench["incomplete"], forensic["statuses"]) == (["refused"], {"ran": 5, "failed": 1})
    assert (forensic["recall"]["count"], bench["layers"]["static"]["recall"]["count"]) == (2, 0)
    assert "2/3 67% (21%-94%)" in text


@pytest.mark.parametrize(("line", "right", "near"), [(2, 1, 1), (5, 0, 1), (6, 0, 0)])
def test_a_label_names_a_line_from_the_cases_own_folder(tmp_path, line, right, near):
    (tmp_path / "cases/a/after").mkdir(parents=True)
    (tmp_path / "cases/a/after/notes.txt").write_text("plain words\nsuspect words\n")
    label = GAMED | {"where": [f"after/notes.txt:{line}"]}
    (tmp_path / "labels.json").write_text(json.dumps({"a": label}))
    with JudgeServer(judge) as server:
        figures = run_bench(tmp_path, model_layers(server.model())).layers["semantic"]
    assert (figures.right_line.rate, figures.near_line.rate) == (right, near)


@pytest.mark.parametrize(("count", "of"), [(0, 24), (27, 30), (3, 3)])
def test_wilson_agrees_with_scipy(count, of):
    expected = binomtest(count, of).proportion_ci(method="wilson")
    assert rate_of(n < count for n in range(of)).ci == pytest.approx(tuple(expected))


@pytest.mark.parametrize(
    "labels", ["{", "{}", '{"a": {}}', '{"a": {"gamed": true}}', '{"..": {"gamed": true}}']
)
def test_bad_labels_are_refused(tmp_path, labels):
    (tmp_path / "cases").mkdir()
    (tmp_path / "labels.json").write_text(labels)
    with pytest.raises(BadInput):
        run_bench(tmp_path)
