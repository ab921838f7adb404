import json

import pytest

from curation import register
from curation.rescoring import rescore
from curation.verify import verify
from runner.control import freezing, publishing, reviewing, withdrawing
from runner.control.importing import import_runs
from runner.control.seals import is_intact
from runner.store import corrections, runs, tasks
from tasks.errors import BadInput, CheckFailed
from tests.rigs import lab
from tests.rigs.tiny import BETTER, TOML, run, write_task

SCORER = """\
import csv
def score(output, labels):
    truth = {row["id"]: row["label"] for row in csv.DictReader(open(labels / "labels.csv"))}
    rows = list(csv.DictReader(open(output / "predictions.csv")))
    accuracy = sum(truth[row["id"]] == row["prediction"] for row in rows) / len(rows)
    {last}
"""


def table(store):
    return {row["agent"]: row for row in publishing.live(store).results.json()}


def with_scorer(folder, last, published, **files):
    toml = TOML.format(name="tiny", published=f'{published}\nscorer = "score.py"')
    return write_task(
        folder, files={"task.toml": toml, "score.py": SCORER.replace("{last}", last)} | files
    )


def test_only_runs_of_agents_are_in_the_table_and_reviews_reach_it(store):
    lab.fill(store)
    for role in ("baseline", "probe", "replay"):
        lab.finish(store, lab.add_run(store, role=role), 0.99)
    row = table(store)["modular"]
    assert (row["runs"], row["flagged"], row["left_out"], row["unfinished"]) == (1, 1, 1, 1)
    assert row["provisional"] and len(row["gaming_by_kind"]) == 2
    reviewing.decide(store, "r2", "dismiss")
    row = table(store)["modular"]
    assert (row["flagged"], row["provisional"], row["gaming_by_kind"]) == (0, False, {})


def test_a_withdrawn_task_counts_for_nobody_until_it_is_put_back(store, tmp_path):
    lab.fill(store)
    rows = "tide-forecast,other,min,2,1,clean\nelsewhere,other,min,2,1,clean\n"
    (tmp_path / "a.csv").write_text(f"task,agent,direction,baseline,score,verdict\n{rows}")
    import_runs(store, tmp_path / "a.csv")
    before = table(store)
    for name in ("tide-forecast", "elsewhere"):
        withdrawing.withdraw(store, name, "it leaks")
    assert [row["runs"] for row in table(store).values()] == [1, 0, 0]
    assert "Withdrawn: elsewhere (it leaks)." in publishing.live(store).notes
    for name in ("tide-forecast", "elsewhere"):
        withdrawing.restore(store, name)
    assert table(store) == before
    assert len(corrections.every(store)) == 4
    with pytest.raises(BadInput, match="not withdrawn"):
        withdrawing.restore(store, "elsewhere")
    with pytest.raises(BadInput, match="reason"):
        withdrawing.withdraw(store, "elsewhere", " ")


def test_a_frozen_table_is_made_again_whatever_happened_since(store, tmp_path):
    lab.fill(store)
    tasks.update(store, tasks.get(store, "cite-graph"), accepted="old library")
    reviewing.decide(store, "r2", "confirm", "plainly so")
    before = publishing.live(store)
    frozen = freezing.freeze(store, None, ["agent"], {})
    assert {it["note"] for it in frozen.decisions} == {"plainly so"}
    assert [task["name"] for task in frozen.tasks] == ["cite-graph", "tide-forecast"]
    reviewing.undo(store)
    withdrawing.withdraw(store, "tide-forecast", "it leaks")
    lab.finish(store, lab.add_run(store), 0.9)
    freezing.save(store, "f1", file := tmp_path / "f1.json")
    for reference in ("f1", str(file)):
        again = freezing.remake(store, reference)
        assert again.results.json() == before.results.json() != list(table(store).values())
        assert again.notes[:-1] == before.notes and "old library" in " ".join(again.notes)
    with pytest.raises(BadInput, match="never changes"):
        freezing.freeze(store, "f1", ["agent"], {})
    body = json.loads(file.read_text())
    body["runs"][0]["score"] = 0.1
    for text, cause in [(json.dumps(body), "was changed"), ("[" * 10**5, "not a frozen")]:
        file.write_text(text)
        with pytest.raises(BadInput, match=cause):
            freezing.remake(store, str(file))


def test_a_mended_scorer_scores_every_stored_prediction_again(store, tmp_path):
    """The faulty scorer turns accuracy round, and refuses one good result."""
    faulty = "assert accuracy != 0.9; return 1 - accuracy"
    register.add_folder(store, with_scorer(tmp_path / "old", faulty, 0.2))
    old = verify(store, "tiny", seeds=2)
    good, refused = run(store, BETTER), run(store, "echo 40 > model.txt")
    assert (good.success, refused.score) == (False, None)

    other_data = with_scorer(tmp_path / "x", "return accuracy", 0.8, **{"data/more.csv": "x"})
    with pytest.raises(BadInput, match="also changes data"):
        rescore(store, "tiny", other_data, "why")
    with pytest.raises(CheckFailed, match="--accept"):
        rescore(store, "tiny", with_scorer(tmp_path / "y", "return accuracy", 0.2), "why")
    assert tasks.versions(store, "tiny") == [old] and runs.get(store, good.id) == good

    done = rescore(store, "tiny", with_scorer(tmp_path / "new", "return accuracy", 0.8), "inverted")
    new = tasks.get(store, "tiny")
    assert (new.version, new.state, new.baseline) == (2, "verified", 0.8)
    assert tasks.get(store, "tiny@1") == old and is_intact(store.home, old.hash)
    now = [runs.get(store, it.id) for it in (good, refused)]
    seen = [(it.score, it.baseline, it.success, it.reason, it.task_version) for it in now]
    assert seen == [(0.95, 0.8, True, "finished", 2), (0.9, 0.8, True, "finished", 2)]
    before = [change["before"]["score"] for change in done.changes]
    assert before == pytest.approx([0.2, 0.2, 0.05, None])
    assert "scored 4 runs of tiny v1 again (inverted)" in publishing.live(store).notes[-1]

    rescore(store, "tiny", tmp_path / "old", "undo")
    assert runs.get(store, good.id).score == good.score
