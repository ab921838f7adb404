from tests.rigs.tables import animals, put
from tests.rigs.tiny import assay


def test_from_a_table_to_a_clean_scan(tmp_path):
    rows = sorted(animals(), key=lambda row: row["label"])
    table = put(tmp_path / "t.csv", [r | {"id": n, "kind": r["label"]} for n, r in enumerate(rows)])
    out = tmp_path / "task"
    counts = assay("task", "split", table, "--target", "label", "--out", out, "--json")
    assert [counts[part] for part in ("train", "val", "test", "ids")] == [240, 80, 80, "replaced"]

    put(out / "repo/old.csv", table.read_bytes())
    report = assay("task", "scan", out, "--json", status=1)
    assert set(report) >= {"leaks", "warnings", "uninspected"}
    copy, column = report["leaks"]
    assert (copy["kind"], column["kind"]) == ("copy", "column")

    done = assay(
        "task", "scan", out, "--fix", "--accept", column["where"], "--reason", "As published"
    )
    assert "As published" in done.stdout
    assert not (out / "repo/old.csv").exists()


def test_bad_options_exit_2(tmp_path):
    table = put(tmp_path / "t.csv", animals())
    done = assay("task", "split", table, "--out", tmp_path / "o", "--test-share", "2", status=2)
    assert "--test-share is 2.0" in done.stderr
    assert "no task 'absent'" in assay("task", "scan", "absent", status=2).stderr
