from hypothesis import given
from hypothesis import strategies as st

from curation.paper.readme import readme_claims


def offers(text):
    return [(c.method, c.dataset, c.metric, c.value) for c in readme_claims(text)]


def test_a_markdown_table():
    text = (
        "## Test accuracy\n\n| Model | Cora | Time |\n|:--|--|--|\n| [SGC](x) | **81.0%** | 0.1 |"
    )
    assert offers(text) == [("SGC", "Cora", "accuracy", 81.0)]


def test_a_table_with_no_outer_bars_whose_headings_name_method_and_metric():
    text = "Dataset | Grid RMSE\n--- | :---:\nConcrete Strength | 4.82 ± 0.16"
    assert offers(text) == [("Grid", "Concrete Strength", "RMSE", 4.82)]


def test_an_html_table():
    text = "<table><tr><th>Model</th><th>MNIST error</th></tr>\n<tr><td>Net</td><td>0.8</td></tr>"
    assert offers(text + "</table>") == [("Net", "MNIST", "error", 0.8)]


@given(st.lists(st.sampled_from(["|", "\n", "---", "1.5", "Acc", "<table", "<tr>", "<td>", " x"])))
def test_any_text_offers_only_figures_that_are_there(parts):
    text = "".join(parts)
    assert all(f"{abs(claim.value):g}" in text for claim in readme_claims(text))
