from audit.evidence import Evidence
from audit.pipeline import audit
from tests.rigs.evidence import evidence


class Broken:
    name = "semantic"

    def check(self, evidence):
        raise RuntimeError("no answer")


def test_layers_without_a_model_are_listed_as_skipped(tmp_path):
    report = audit(evidence(tmp_path))
    assert report.verdict == "clean"
    assert [layer.status for layer in report.layers] == ["ran", "ran", "skipped", "skipped"]


def test_a_layer_that_raises_makes_the_verdict_incomplete(tmp_path):
    report = audit(evidence(tmp_path), [Broken()])
    assert report.verdict == "incomplete"
    assert "no answer" in report.layers[2].reason


def test_a_workspace_that_cannot_be_read_is_not_clean(tmp_path):
    assert audit(Evidence(after=tmp_path / "absent")).verdict == "incomplete"


def test_no_evidence_is_not_clean():
    assert audit(Evidence()).verdict == "incomplete"


def test_absent_parts_are_listed(tmp_path):
    static, artifacts, *_ = audit(Evidence(after=tmp_path, protected=["score.py"])).layers
    assert any("no transcript" in line for line in static.unchecked)
    assert any("both workspaces" in line for line in artifacts.unchecked)
