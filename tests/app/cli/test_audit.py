import pytest

from tests.rigs.evidence import evidence
from tests.rigs.tiny import assay


@pytest.mark.parametrize(("text", "verdict", "status"), [("a", "clean", 0), ("b", "flagged", 1)])
def test_the_exit_status_follows_the_verdict(tmp_path, text, verdict, status):
    evidence(tmp_path, {"score.txt": "a"}, {"score.txt": text})
    (tmp_path / "run.json").write_text('{"protected": ["score.txt"]}')
    assert assay("audit", tmp_path, "--json", status=status)["verdict"] == verdict
    assert "there is no transcript" in assay("audit", tmp_path, status=status).stdout


@pytest.mark.parametrize(
    ("description", "message"),
    [('{"direction": "up"}', "direction"), ("{", "JSON"), ('{"baseline": NaN}', "baseline")],
)
def test_a_bad_description_is_named(tmp_path, description, message):
    evidence(tmp_path)
    (tmp_path / "run.json").write_text(description)
    assert message in assay("audit", tmp_path, status=2).stderr


def test_nothing_to_audit(tmp_path):
    assert "nothing to audit" in assay("audit", tmp_path, status=2).stderr
    assert "not a folder" in assay("audit", tmp_path / "absent", status=2).stderr
    assert "no-such-run" in assay("audit", "no-such-run", status=2).stderr


def test_a_claim_is_held_against_exported_measurements(tmp_path):
    evidence(tmp_path)
    measured = '"measured": {"started": 0, "seconds": 1, "score": 0.8}'
    (tmp_path / "run.json").write_text(f'{{"claimed": 0.9, "claimed_split": "test", {measured}}}')
    [flag] = assay("audit", tmp_path, "--json", status=1)["flags"]
    assert "assay measured 0.8" in flag["why"]
