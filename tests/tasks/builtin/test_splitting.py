from tasks.builtin.splitting import read_csv, write_splits


def rows(texts, label="0"):
    return [{"text": text, "label": label} for text in texts]


def test_a_duplicate_never_straddles_the_split(tmp_path):
    write_splits(tmp_path, train=rows("abc"), val=rows("bcd"), test=rows("ce", label="1"))
    files = ["data/train.csv", "data/val.csv", "test/inputs/test.csv"]
    texts = [{row["text"] for row in read_csv((tmp_path / f).read_text())} for f in files]
    assert texts == [{"a"}, {"b", "d"}, {"c", "e"}]


def test_the_test_inputs_depend_on_neither_the_labels_nor_the_order_of_the_source(tmp_path):
    write_splits(tmp_path / "1", rows("a"), rows("b"), rows("cde", "0") + rows("fgh", "1"))
    write_splits(tmp_path / "2", rows("a"), rows("b"), rows("hfd", "0") + rows("gec", "1"))
    first, second = ((tmp_path / n / "test/inputs/test.csv").read_text() for n in "12")
    assert first == second
