import pytest

from tasks.units import parse_duration, parse_size, show_duration, show_size


@pytest.mark.parametrize(
    ("text", "seconds"), [("90", 90), ("90s", 90), ("15m", 900), ("1.5h", 5400), ("1h 30m", 5400)]
)
def test_durations(text, seconds):
    assert parse_duration(text) == seconds


@pytest.mark.parametrize("text", ["", "0s", "-1h", "6d", "nan", "1h30", True])
def test_a_bad_duration_names_the_mend(text):
    with pytest.raises(ValueError, match="like 90s"):
        parse_duration(text)


def test_sizes():
    assert [parse_size(s) for s in ("512MB", "1.5 GiB", 100)] == [2**29, 3 * 2**29, 100]
    with pytest.raises(ValueError, match="like 512MB"):
        parse_size("lots")


def test_showing():
    assert [show_duration(s) for s in (5, 60, 61, 3600, 13380)] == [
        "5s",
        "1m",
        "1m01s",
        "1h",
        "3h43m",
    ]
    assert [show_size(n) for n in (12, 1536, 2**33)] == ["12 B", "1.5 KB", "8 GB"]
