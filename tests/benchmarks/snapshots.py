"""What a second snapshot writes, when one small file has changed beside large weights."""

import psutil

from tests.benchmarks.measuring import MB, Figure, show_size
from tests.benchmarks.workbench import workbench


def written_by_submit(bench):
    before = psutil.Process().io_counters().write_chars
    bench.submit()
    return psutil.Process().io_counters().write_chars - before


def measure(quick):
    size = (10 if quick else 500) * MB
    with workbench("local") as bench:
        assert bench.shell(f"head -c {size} /dev/urandom > weights.bin; sleep 0.1").exit_code == 0
        first = written_by_submit(bench)
        assert bench.shell("echo 45 > model.txt").exit_code == 0
        second = written_by_submit(bench)
    assert first >= size
    measured = f"{second:,} bytes written, against {show_size(first)} for the first"
    yield Figure("a second snapshot", measured, "no unchanged data is copied", second < MB)
