import json

import pytest
from click.testing import CliRunner

import app.cli
from tasks.errors import BadInput
from tests.rigs.tiny import run


def assay(*arguments):
    """In this process, which saves a start for each command."""
    done = CliRunner().invoke(app.cli.assay, list(map(str, arguments)), catch_exceptions=False)
    assert done.exit_code == 0, done.output
    return json.loads(done.stdout) if "--json" in arguments else done


def test_from_an_imported_table_to_a_frozen_export(tmp_path):
    rows = [
        f"t{n // 4},{agent},max,0.5,{0.6 if n < wins else 0.4},clean"
        for agent, wins in (("a", 65), ("b", 18))
        for n in range(192)
    ]
    file = tmp_path / "runs.csv"
    file.write_text("\n".join(["task,agent,direction,baseline,score,verdict", *rows]))
    assert assay("runs", "import", file, "--json")["imported"] == 384
    text = assay("results").stdout
    assert "65/192 33.9%" in text and "18/192 9.4%" in text and "Imported: 384 runs" in text
    assert assay("compare", "a", "b", "--json")["distinguishable"]
    assert "runs.csv, line 2" in assay("runs", "show", "r1").stdout
    with pytest.raises(BadInput, match="was imported"):
        assay("runs", "analyze", "r1")

    frozen = assay("results", "--by", "agent,task", "--json")
    assay("results", "freeze", "paper", "--by", "agent", "--by", "task")
    assay("task", "withdraw", "t0", "--reason", "it leaks")
    assert assay("results", "--json")[0]["successes"] == 61
    assay("results", "export", tmp_path / "table.json", "--frozen", "paper")
    assert json.loads((tmp_path / "table.json").read_text()) == frozen
    with pytest.raises(BadInput, match="--replace"):
        assay("results", "export", file)


def test_a_real_run_is_analysed_and_reported(store, tiny, tmp_path):
    swept = run(store, agent="sweep")
    found = assay("runs", "analyze", swept.id, "--json")
    assert found["mix"] == {"parameter_sweep": 4, "unchanged": 1}
    assert round(found["gain_by_kind"]["parameter_sweep"]) == 25
    assay("results", "export", tmp_path / "report.html")
    assert f"sweep on tiny ({swept.id})" in (tmp_path / "report.html").read_text()
