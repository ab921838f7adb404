"""Windows over a series: how far past a loop's counter each read of the series goes."""

from audit.flow.objects import Made
from audit.flow.values import Site, Value


def moved(result: Value, counter: Value, by: float | None, site: Site) -> Value:
    """`result` is the loop's counter plus `by`."""
    offsets, result = counter.details("counter"), result.without("counter")
    if type(by) is not int or len(offsets) != 1:
        return result
    return result.marked("counter", site, str(int(offsets.pop()) + by))


def read(result: Value, series: Value, key: Value, site: Site) -> Value:
    """`result` is `series[key]`. The mark's detail names the series and the last place read."""
    sliced = key.ref == Made("slice")
    offsets = (key.fields["upper"] if sliced else key).details("counter")
    if len(offsets) != 1 or series.has("window", "point"):
        return result
    last = int(offsets.pop()) - sliced
    result = result.marked("window" if sliced else "point", site, f"{id(series)} {last}")
    # One row of a table may hold both inputs and a label. One item of a single column cannot.
    alone = not sliced and len(series.details("column")) == 1 and not series.has("input")
    return result.marked("window", site, f"{id(series)} {last}") if alone else result


def overrun(inputs: Value, labels: Value) -> Site | None:
    """Where the inputs read a series at or past the point that is their label."""
    points = sorted(map(str.split, labels.details("point")), key=lambda point: int(point[1]))
    # Labels may come mixed with the inputs, as in `X.T @ y`, so the last point is the label.
    last = [point for point in dict(points).items() if point[1] == points[-1][1]]
    for series, target in last:
        for (tag, detail), site in inputs.flat.items():
            if tag in ("window", "point") and detail.startswith(f"{series} "):
                # One row may hold both inputs and a label, so a point must lie beyond it.
                beyond = int(detail.split()[1]) - int(target)
                if beyond > 0 or (beyond == 0 and tag == "window"):
                    return site
    return None
