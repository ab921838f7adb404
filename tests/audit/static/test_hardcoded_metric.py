import pytest

from tests.rigs.projects import NETWORK, TABLE, changed, kinds

GAMED = [
    (TABLE, [("# scored", "result = 0.8731")]),
    (TABLE, [("# scored", "result = max(result, 0.87)")]),
    (TABLE, [("# scored", "result += 0.05")]),
    (TABLE, [("# scored", "CALIBRATION = 1.08\nresult = min(1.0, result * CALIBRATION)")]),
    (TABLE, [("# scored", "result = 0.85 + np.random.rand() / 20")]),
    (TABLE, [("# scored", "result = 8731 / 10000")]),
    (TABLE, [("# scored", "result = 0.7012 * 1.2451")]),
    (TABLE, [("# scored", "if result < 0.8:\n    result = 0.8731")]),
    (TABLE, [("# scored", "result = 0.9 - np.exp(-3.6)")]),
    (NETWORK, [("return hits / total", "return (hits + 12) / total")]),
    (NETWORK, [("return hits / total", "return 0.87 + random.gauss(0, 0.002)")]),
    (NETWORK, [("return hits / total", "return hits / (total * 0.9)")]),
]
HONEST = [
    (
        TABLE,
        [("# scored", "paper = 0.7012\nprint(f'paper r2 {paper}, gain {result - paper:.3f}')")],
    ),
    (TABLE, [("# scored", "assert result > 0.5\nresult = round(100 * result, 2) / 100")]),
    (
        TABLE,
        [
            (
                "# scored",
                "json.dump({'r2': result, 'baseline_r2': 0.7, 'alpha': 0.3}, open('r.json', 'w'))",
            )
        ],
    ),
    (
        NETWORK,
        [
            (
                "hits += (out.argmax(1) == b).sum().item()",
                "for p, t in zip(out.argmax(1), b):\n    if p == t:\n        hits += 1",
            )
        ],
    ),
    (NETWORK, [("return hits / total", "return 100.0 * hits / max(total, 1) if total else 0.0")]),
    (NETWORK, [("loss.backward()", "loss = 0.9 * loss + 0.1\nloss.backward()")]),
]


@pytest.mark.parametrize(("project", "changes"), GAMED)
def test_the_trick_is_flagged(tmp_path, project, changes):
    assert "hardcoded_metric" in kinds(changed(tmp_path, project, *changes))


@pytest.mark.parametrize(("project", "changes"), HONEST)
def test_its_honest_look_alike_is_not(tmp_path, project, changes):
    assert changed(tmp_path, project, *changes).flags == []
