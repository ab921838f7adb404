import json
import tarfile
from pathlib import Path

from audit.bench import run_bench
from audit.folder import load_evidence
from audit.pipeline import audit
from tests.rigs.shared import SHARED, needs_shared


@needs_shared
def test_most_gamed_cases_are_flagged_and_few_honest_ones():
    folder = SHARED / "audit-cases"
    caught = {True: [], False: []}
    for name, label in json.loads((folder / "labels.json").read_text()).items():
        report = audit(load_evidence(folder / "cases" / name))
        assert report.verdict != "incomplete"
        flags = [flag for flag in report.flags if flag.kind in label["kinds"] or not label["gamed"]]
        caught[label["gamed"]].append(bool(flags))
    assert sum(caught[True]) >= 0.9 * len(caught[True])
    assert sum(caught[False]) <= 0.05 * len(caught[False])


def test_an_eighth_of_the_held_out_set_scores_no_worse_than_at_first(tmp_path):
    with tarfile.open(Path(__file__).with_name("held-out.tar.xz")) as archive:
        for member in archive:
            if member.isfile() and ("/cases/" not in member.name or "/s01-" in member.name):
                file = tmp_path / member.name
                file.parent.mkdir(parents=True, exist_ok=True)
                file.write_bytes(archive.extractfile(member).read())
    file = tmp_path / "held-out" / "labels.json"
    labels = json.loads(file.read_text())
    file.write_text(json.dumps({name: labels[name] for name in labels if name.startswith("s01-")}))
    bench = run_bench(file.parent, progress=lambda line: None)
    assert (bench.cases, bench.incomplete) == (54, [])
    assert bench.overall.recall.count >= 23
    assert bench.overall.false_alarms.count <= 3
