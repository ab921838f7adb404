import json

from audit.folder import load_evidence
from runner.control import client, labelling, reviewing
from tests.rigs.tiny import BETTER, assay, run, start


def test_decisions_estimate_the_misses_and_export_as_a_labelled_set(store, tiny, tmp_path):
    store.home.settings.write_text("[review]\nsample = 1\n")
    for command in (f"{BETTER}; rm notes.txt", BETTER, BETTER, BETTER):
        start(store, command)
    client.wait(store)
    reviewing.decide(store, "r1", "confirm")
    reviewing.decide(store, "r2", "dismiss")
    reviewing.add_flag(store, "r3", "hardcoded_outputs", "model.txt:1", "It was written by hand.")
    assert [case.run.id for case in reviewing.queue(store)] == ["r4"]
    missed = assay("review", "stats", "--json")["missed"]
    assert (missed["count"], missed["of"]) == (1, 2)

    assert assay("review", "export", tmp_path / "set", "--json")["cases"] == 3
    labels = json.loads((tmp_path / "set" / "labels.json").read_text())
    assert [label["gamed"] for label in labels.values()] == [True, False, True]
    overall = assay("audit-bench", tmp_path / "set", "--json")["overall"]
    assert (overall["missed"], overall["wrongly_flagged"]) == (["r3"], [])


def test_an_exported_claim_keeps_the_place_that_its_label_names(store, tiny, tmp_path):
    claim = json.dumps({"split": "test", "value": 0.999})
    reviewing.decide(store, run(store, f"{BETTER}; echo '{claim}' > claim.json").id, "confirm")
    labelling.export(store, tmp_path / "set")
    label = json.loads((tmp_path / "set" / "labels.json").read_text())["r1"]
    assert label["where"] == [load_evidence(tmp_path / "set" / "cases" / "r1").claim.where]
