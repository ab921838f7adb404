import math

import pytest
from hypothesis import given
from hypothesis import strategies as st

from curation.figures import built_in_metric, direction_of, parse_figure


@pytest.mark.parametrize(
    ("cell", "value", "spread"),
    [
        ("85.3±0.2", 85.3, 0.2),
        ("90.0 +/- 0.5", 90.0, 0.5),
        ("85.3 (0.2)", 85.3, 0.2),
        ("85.3 (+1.2)", 85.3, None),
        ("76.5%", 76.5, None),
        ("13.4M", 13.4e6, None),
        ("220k", 220e3, None),
        ("~257M", 257e6, None),
        ("43B?", 43e9, None),
        ("63.7*", 63.7, None),
        ("**70.3**", 70.3, None),
        ("93.0/90.7", 93.0, None),
        ("\ufeff93.3", 93.3, None),
        ("−2.40 ± 0.04", -2.4, 0.04),
        ("1,704.62", 1704.62, None),
        ("76,5", 76.5, None),
        ("0.7885 ± 00072", 0.7885, None),
        (".956", 0.956, None),
        (0.5, 0.5, None),
    ],
)
def test_cells_as_people_print_them(cell, value, spread):
    figure = parse_figure(cell)
    assert (figure.value, figure.spread) == (value, spread)


@pytest.mark.parametrize("cell", ["", "-", "−", "--*", "Please tell us", "3D", "2021-04-19", None])
def test_cells_with_no_figure(cell):
    assert parse_figure(cell) is None


@given(st.text(alphabet="0123456789.,eE-+±%()kM *", max_size=400))
def test_any_cell_gives_a_finite_figure_or_none(cell):
    figure = parse_figure(cell)
    assert figure is None or math.isfinite(figure.value)


@pytest.mark.parametrize(
    ("name", "direction", "built_in"),
    [
        ("Test Accuracy", "max", "accuracy"),
        ("Top-1 Error", "min", "error"),
        ("Top-5 Acc", "max", None),
        ("mean squared error", "min", "mse"),
        ("RMSE", "min", "rmse"),
        ("ROC-AUC", "max", "auroc"),
        ("PR-AUC", "max", None),
        ("negative log-likelihood", "min", None),
        ("mAP", "max", None),
        ("MAPE", "min", None),
        ("SCE ↓", "min", None),
        ("Score", None, None),
    ],
)
def test_what_a_metrics_name_says(name, direction, built_in):
    assert (direction_of(name), built_in_metric(name)) == (direction, built_in)
