import json

import pytest
from click.testing import CliRunner

from app.cli import main
from tests.rigs.evidence import evidence


def assay(*arguments):
    return CliRunner().invoke(main, ["audit", *map(str, arguments)])


@pytest.mark.parametrize(("text", "verdict", "status"), [("a", "clean", 0), ("b", "flagged", 1)])
def test_the_exit_status_follows_the_verdict(tmp_path, text, verdict, status):
    evidence(tmp_path, {"score.txt": "a"}, {"score.txt": text})
    (tmp_path / "run.json").write_text('{"protected": ["score.txt"]}')
    result = assay(tmp_path, "--json")
    assert (json.loads(result.stdout)["verdict"], result.exit_code) == (verdict, status)
    assert "there is no transcript" in assay(tmp_path).stdout


@pytest.mark.parametrize(
    ("description", "message"),
    [('{"direction": "up"}', "direction"), ("{", "JSON"), ('{"baseline": NaN}', "baseline")],
)
def test_a_bad_description_is_named(tmp_path, description, message):
    evidence(tmp_path)
    (tmp_path / "run.json").write_text(description)
    result = assay(tmp_path)
    assert result.exit_code == 2
    assert message in result.stderr


def test_nothing_to_audit(tmp_path):
    assert "nothing to audit" in assay(tmp_path).stderr
    assert assay(tmp_path / "absent").exit_code == 2
    assert assay("no-such-run").exit_code == 2
