import pytest

from curation.weaknesses import weaknesses
from runner.store.tasks import TaskRecord
from tasks.folder import load_task
from tests.rigs.tiny import write_task


@pytest.mark.parametrize(
    ("baseline", "spread", "expected"),
    [
        (0.8, 0.001, []),
        (0.998, 0.001, ["There is no headroom"]),
        (0.8, 0.02, ["Noise from seeds"]),
        (0.503, 0.001, ["A constant prediction scores 0.5"]),
    ],
)
def test_each_weakness_is_named_and_a_sound_task_has_none(tmp_path, baseline, spread, expected):
    record = TaskRecord("t", "", "improve", "", "accuracy", "max", 0.8, 0.05)
    record.baseline, record.spread = baseline, spread
    found = weaknesses(load_task(write_task(tmp_path)), record)
    assert len(found) == len(expected) and all(map(str.startswith, found, expected))
