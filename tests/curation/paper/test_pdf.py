import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from curation.paper import pdf
from curation.paper.names import squash
from curation.paper.pdf import read_paper
from curation.paper.proposals import read_with_model
from tasks.errors import BadInput
from tests.rigs.judge_server import JudgeServer
from tests.rigs.pdfs import columns, write_pdf
from tests.rigs.shared import SHARED, needs_shared

PROSE = "We now turn to the results of the experiments that we ran on all of the data."
TABLE = [
    "Table 1: Test accuracy (%) of each method.",
    *columns(
        ["Method", "Cora", "Pubmed"],
        ["GCN [12]", "81.5±0.5", "79.0±0.3"],
        ["Leafy (ours)", "85.3±0.2", "-"],
    ),
]


@pytest.fixture
def offers(tmp_path):
    def read(*lines):
        claims = read_paper(write_pdf(tmp_path / "paper.pdf", [PROSE], lines)).claims
        return [(claim.method, claim.dataset, claim.metric, claim.value) for claim in claims]

    return read


def test_the_papers_own_result_comes_first_with_its_page_line_and_spread(tmp_path):
    paper = read_paper(write_pdf(tmp_path / "paper.pdf", [PROSE], TABLE))
    first = paper.claims[0]
    assert paper.title == "A Study of Leaves"
    assert (first.method, first.dataset, first.value) == ("Leafy (ours)", "Cora", 85.3)
    assert (first.page, first.spread, first.direction, first.percent) == (2, 0.2, "max", True)
    assert first.line == "Leafy (ours) 85.3±0.2 -"
    assert [claim.method for claim in paper.claims[1:]] == ["GCN", "GCN"]


def test_captions_below_go_to_the_table_above_them(offers):
    found = offers(
        *columns(["Model", "Small", "Large"], ["Ours", "3.10", "2.50"]),
        "Table 1: RMSE on Tides.",
        *columns(["Model", "Small", "Large"], ["Ours", "7.10", "6.50"]),
        "Table 2: MAE on Rivers.",
    )
    assert ("Ours", "Tides", "RMSE", 3.1) in found
    assert ("Ours", "Rivers", "MAE", 6.5) in found


def test_datasets_as_rows(offers):
    rows = columns(["Dataset", "Forest", "Ours"], ["Tides", "0.52", "0.41"], ["Bees", "1.5", "1.2"])
    assert ("Ours", "Bees", "RMSE", 1.2) in offers("Table 2: Test RMSE.", *rows)


def test_two_levels_of_headings(offers):
    found = offers(
        "Table 3: Forecasts.",
        [(190, "ETTh1"), (350, "Weather")],
        *columns(
            ["Model", "MSE", "MAE", "MSE", "MAE"], ["Ours", "0.375", "0.399", "0.176", "0.237"]
        ),
    )
    assert ("Ours", "ETTh1", "MAE", 0.399) in found
    assert ("Ours", "Weather", "MSE", 0.176) in found


def test_cells_that_only_spaces_part_or_nothing_does(offers):
    found = offers(
        "Table 1: Results.",
        "CIFAR-10 SVHN",
        "Method Acc F1 Acc F1",
        "ResNet 50 (He et al., 2016) 91.2 90.1 95.5 94.4",
        "Ours 93.492.196.0 95.2",
    )
    assert ("ResNet 50", "SVHN", "F1", 94.4) in found
    assert ("Ours", "CIFAR-10", "F1", 92.1) in found
    assert ("Ours", "SVHN", "Acc", 96.0) in found


def test_a_blank_cell_shifts_nothing(offers):
    rows = [["Method", "MNIST", "SVHN", "Cora"], ["A1", "99.1", "95.0", "80.0"]]
    rows += [["B2", "99.2", "95.1", "80.1"], ["Ours", "99.3", "", "80.2"]]
    ours = [row for row in offers("Table 1: Accuracy.", *columns(*rows)) if row[0] == "Ours"]
    assert [(row[1], row[3]) for row in ours] == [("MNIST", 99.3), ("Cora", 80.2)]


def test_a_table_of_whole_numbers(offers):
    rows = columns(["Dataset", "MLP", "CNN"], ["MNIST", "98", "99"], ["SVHN", "68", "94"])
    assert ("MLP", "SVHN", "accuracy", 68) in offers("Table 1: Test accuracy.", *rows)


@pytest.mark.parametrize(
    "lines",
    [
        ["Method | SVHN | Cora", "GCN | 81.5 | 70.3", "Ours | 79.1 ± 0.2 | 85.3 ± 0.4"],
        ["Method    SVHN    Cora", "Random Forest   81.5   70.3", "Ours   79.1   85.3"],
        ["Method SVHN Cora", "GCN81.5±0.570.3±0.3", "Ours79.1±0.285.3±0.4"],
        ["Method SVHN Cora", "GCN 81.5 (0.5) 70.3 (0.3)", "Ours 79.1 (0.2) 85.3 (0.4)"],
    ],
)
@pytest.mark.parametrize("caption", [["Table 1: Test accuracy."], ["TABLE II", "Test accuracy"]])
def test_tables_typed_as_text(offers, caption, lines):
    found = offers(*caption, *lines)
    assert ("Ours", "Cora", "accuracy", 85.3) in found
    assert len(found) == 4 and all(method for method, *_ in found)


def test_a_long_name_may_touch_its_first_figure_and_hold_a_number(offers):
    rows = [["Method", "SVHN", "Cora"], ["Deep Leaf Sorter", "29.40", "37.32"]]
    rows += [["Net 2.0", "32.16", "41.09"], ["Ours", "33.10", "44.37"]]
    found = offers("Table 1: Accuracy.", *columns(*rows, step=78))
    assert ("Deep Leaf Sorter", "SVHN", "accuracy", 29.4) in found
    assert ("Net 2.0", "SVHN", "accuracy", 32.16) in found


def test_sizes_and_statistics_are_not_results(offers):
    found = offers(
        "Table 1: Statistics of the data.",
        *columns(["Name", "Nodes", "Density"], ["Cora", "2708", "0.14"]),
        PROSE,
        "Table 2: Comparison on Cora.",
        *columns(["Method", "Params", "Acc"], ["Ours", "1.5", "85.3"]),
    )
    assert found == [("Ours", "Cora", "Acc", 85.3)]


def test_claims_in_sentences(offers):
    found = offers(
        "Our method achieves 85.3% accuracy on Cora, and improves",
        "accuracy by 2.1% over the baseline. We train for 3.5 hours.",
    )
    assert found == [("Ours", "Cora", "accuracy", 85.3)]


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda file: write_pdf(file, [], [], title=""), "scanned"),
        (lambda file: write_pdf(file, TABLE, password="secret"), "encrypted"),
        (lambda file: file.write_text("<html>Not found</html>"), "not a PDF"),
        (lambda file: file.write_bytes(write_pdf(file, TABLE).read_bytes()[:300]), "damaged"),
        (lambda file: None, "not a file"),
    ],
)
def test_a_pdf_that_cannot_be_read_says_why(tmp_path, make, message):
    make(tmp_path / "paper.pdf")
    with pytest.raises(BadInput, match=message):
        read_paper(tmp_path / "paper.pdf")


def test_an_empty_password_is_no_obstacle(tmp_path):
    assert read_paper(write_pdf(tmp_path / "paper.pdf", TABLE, password="")).claims


def test_limits(tmp_path, monkeypatch):
    file = write_pdf(tmp_path / "paper.pdf", [PROSE], TABLE)
    monkeypatch.setattr(pdf, "MAX_PAGES", 1)
    assert read_paper(file).warnings == ["Only the first 1 of 2 pages were read."]
    monkeypatch.setattr(pdf, "MAX_BYTES", 100)
    with pytest.raises(BadInput, match="is over"):
        read_paper(file)


@given(st.lists(st.tuples(st.integers(0, 2000), st.integers(0, 255)), max_size=8))
def test_a_damaged_file_is_read_or_refused(tmp_path_factory, changes):
    file = write_pdf(tmp_path_factory.mktemp("pdf") / "paper.pdf", TABLE)
    data = bytearray(file.read_bytes())
    for place, byte in changes:
        data[place % len(data)] = byte
    file.write_bytes(data)
    try:
        assert all(claim.page == 1 for claim in read_paper(file).claims)
    except BadInput as error:
        assert "paper.pdf" in str(error)


CELLS = ["", "Ours", "Cora", "Acc", "1.5", "85.3 ± 0.2", "±", "-", "/", "(", "12", "Table 1: AUC"]


@given(st.lists(st.lists(st.sampled_from(CELLS), max_size=5), max_size=8), st.integers(8, 90))
def test_any_arrangement_offers_only_figures_that_are_there(tmp_path_factory, rows, step):
    file = write_pdf(tmp_path_factory.mktemp("pdf") / "paper.pdf", columns(*rows, step=step))
    for claim in read_paper(file).claims:
        assert f"{abs(claim.value):g}"[:2] in claim.line


def test_a_models_proposal_is_kept_only_if_the_page_has_it(home, tmp_path, monkeypatch):
    real = {"method": "Leafy", "dataset": "Cora", "metric": "acc"}
    real |= {"value": 85.3, "direction": "max", "page": 1}
    with JudgeServer({"claims": [real | {"value": 99.9}, real | {"page": 7}, real]}) as server:
        for name, value in server.variables.items():
            monkeypatch.setenv(name, value)
        paper = read_with_model(home, write_pdf(tmp_path / "paper.pdf", TABLE))
    assert [(claim.source, claim.value) for claim in paper.claims[:2]] == [
        ("model", 85.3),
        ("table", 85.3),
    ]


@needs_shared
@pytest.mark.parametrize("name", ["ali24a.pdf", "cevikalp24a.pdf", "ning24a.pdf"])
def test_real_papers(name):
    def essence(claim):
        names = (squash(claim[field]) for field in ("method", "dataset", "metric"))
        return (*names, claim["value"], claim["page"])

    expected = json.loads((SHARED / "data/papers/expected.json").read_text())[name]
    paper = read_paper(SHARED / "data/papers" / name)
    assert paper.title == expected["title"]
    offered = {essence(claim.model_dump()) for claim in paper.claims}
    assert {essence(claim) for claim in expected["claims"]} <= offered
