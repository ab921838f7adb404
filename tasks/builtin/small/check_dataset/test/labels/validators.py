from pathlib import Path


def table(folder: Path) -> list[list[str]]:
    lines = (folder / "clean.csv").read_text().splitlines()
    return [[cell.strip('"') for cell in line.split(",")] for line in lines if line]


def check_columns(output: Path, labels: Path) -> None:
    assert table(output)[:1] == table(labels)[:1], "the header is not id,length_mm,species"


def check_rows_kept(output: Path, labels: Path) -> None:
    found, expected = ([row[0] for row in table(folder)] for folder in (output, labels))
    assert found == expected, "the wrong ids were kept, or they are out of order"


def check_values(output: Path, labels: Path) -> None:
    expected = table(labels)
    wrong = sum(row not in expected for row in table(output))
    assert not wrong, f"{wrong} rows are not as expected"
