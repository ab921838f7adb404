"""Random numbers: those that stand in for data, and those that only pick or reorder it."""

from dataclasses import replace

from audit.flow import access, names, roles
from audit.flow.library.call import Call
from audit.flow.objects import Made
from audit.flow.values import NOTHING, REAL, ROLES, ROWS, Value, gather

_GENERATOR = Made("generator")
_GENERATORS = {"default_rng", "RandomState", "Random", "Generator"}
_TORCH = {"rand", "randn", "randint", "rand_like", "randn_like", "normal", "bernoulli", "randperm"}
_ORDERS = {"permutation", "randperm", "shuffle", "choice", "choices", "sample"}
_FOLDS = ("Fold", "Split", "LeaveOne")


def handle(call: Call) -> Value | None:
    name, site = call.name, call.site
    if name in _GENERATORS:
        return Value(ref=_GENERATOR)
    if name in ("train_test_split", "random_split"):
        return _split(call)
    if (
        name == "split"
        and isinstance(made := call.subject.ref, Made)
        and any(word in made.name for word in _FOLDS)
    ):
        folds = tuple(Value({("index", split): site}) for split in ("train", "val"))
        return Value(element=Value(items=folds))
    if not _draws(call):
        return None
    given = gather([*call.arguments, *call.keywords.values()])
    if "seed" in name:
        return NOTHING
    if name in _ORDERS and call.arguments:
        source = call.arguments[0]
        numbers = any(item.number is not None for item in source.items or ())
        of_splits = any(names.split_of(item.text) for item in source.items or ())
        typed = not of_splits and (source.text or (source.items and not source.flat))
        if source.has(*ROLES, *REAL) or not (numbers or (typed and name.startswith("choice"))):
            picks = name != "permutation" and source.details(*ROWS) == {"test"}
            picked = source.marked("filtered", site) if picks else source
            return replace(picked, items=None, const=NOTHING.const, ref=None).marked(
                "shuffled", site
            )
    drawn = Value({("random", ""): site})
    if given.has("prediction", "score"):
        return gather([drawn, given])
    if given.has(*ROWS) and not name.endswith("_like"):
        # Drawn to resemble the data: its statistics are in it, but none of its rows.
        drawn = drawn.plus(given.only("loaded").marks)
    return drawn.marked("generated", site)


def _draws(call: Call) -> bool:
    if call.receiver:
        return call.receiver.ref == _GENERATOR or call.name == "rvs"
    parts = call.module.split(".")
    is_toy = call.module == "sklearn.datasets" and call.name.startswith("make_")
    is_torch = call.module == "torch" and call.name in _TORCH
    return "random" in parts or is_toy or is_torch or call.name in ("urandom", "FakeData", "rvs")


def _split(call: Call) -> Value:
    """A split of unsplit data is settled by the names that its parts get."""
    tables = call.arguments if call.name == "train_test_split" else call.arguments[:1]
    parts = []
    for table in tables:
        if table.details(*ROWS) <= set(roles.OPEN_SPLITS):
            table = roles.some_rows(table, call.site)
        parts += [table, table]
    if call.name == "random_split" and parts:
        count = len(access.items_of(call.argument(1, "lengths")) or parts)
        return Value(items=(parts[0],) * count)
    return Value(items=tuple(parts))
