"""What tokens cost. An unknown price is unknown, never zero."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

from pydantic import Field, NonNegativeFloat, RootModel

from runner.settings import read_table
from tasks.schema import Section


@dataclass(frozen=True)
class Counts:
    input: int = 0
    """Those that were neither read from the cache nor written to it."""
    output: int = 0
    cache_read: int = 0
    cache_write: int = 0
    cache_write_1h: int = 0
    """The part of `cache_write` that is kept for an hour, at a higher price."""

    @property
    def prompt(self) -> int:
        return self.input + self.cache_read + self.cache_write

    @property
    def total(self) -> int:
        return self.prompt + self.output


class Rates(Section):
    """US dollars for a million tokens. A cache rate that is absent is the input rate."""

    input: NonNegativeFloat
    output: NonNegativeFloat
    cache_read: NonNegativeFloat | None = None
    cache_write: NonNegativeFloat | None = None
    cache_write_1h: NonNegativeFloat | None = None


class Price(Rates):
    above: dict[int, Rates] = Field(default_factory=dict)
    """Other rates for requests whose prompt has more than this many tokens."""

    def of(self, counts: Counts) -> float:
        passed = [start for start in self.above if counts.prompt > start]
        rates = self.above[max(passed)] if passed else self
        read = rates.input if rates.cache_read is None else rates.cache_read
        write = rates.input if rates.cache_write is None else rates.cache_write
        write_1h = write if rates.cache_write_1h is None else rates.cache_write_1h
        return (
            counts.input * rates.input
            + counts.output * rates.output
            + counts.cache_read * read
            + (counts.cache_write - counts.cache_write_1h) * write
            + counts.cache_write_1h * write_1h
        ) / 1e6

    def at_most(self, prompt: int, output: int) -> float:
        """The cost if the prompt is billed in the dearest way."""
        written = Counts(output=output, cache_write=prompt, cache_write_1h=prompt)
        return max(self.of(written), self.of(Counts(prompt, output)))


class _Prices(RootModel[dict[str, Price]]):
    pass


def find_price(model: str, settings: Path) -> Price | None:
    """From the user's settings, or else from the table in the genai-prices package."""
    return read_table(settings, "prices", _Prices).root.get(model) or _listed_price(model)


def _listed_price(model: str) -> Price | None:
    import genai_prices

    try:
        listed = genai_prices.calc_price(genai_prices.Usage(), model).model_price
    except LookupError:
        return None
    known = {name: vars(listed).get(f"{name}_mtok") for name in Rates.model_fields}
    if known["input"] is None or known["output"] is None:
        return None

    def rates(prompt: int) -> dict[str, float]:
        return {name: _rate(rate, prompt) for name, rate in known.items() if rate is not None}

    starts = {tier.start for rate in known.values() for tier in getattr(rate, "tiers", [])}
    return Price.model_validate({**rates(0), "above": {s: rates(s + 1) for s in sorted(starts)}})


def _rate(listed: Any, prompt: int) -> float:
    if not hasattr(listed, "tiers"):
        return float(listed)
    passed = [tier for tier in listed.tiers if prompt > tier.start]
    return float(max(passed, key=lambda tier: tier.start).price if passed else listed.base)
