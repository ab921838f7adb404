import json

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
