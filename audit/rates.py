"""A share of independent cases, with its 95% Wilson interval."""

from collections.abc import Iterable

from pydantic import BaseModel

from audit.stats.intervals import wilson


class Rate(BaseModel, frozen=True):
    count: int
    of: int
    rate: float | None
    ci: tuple[float, float] | None

    def __str__(self) -> str:
        if self.rate is None or self.ci is None:
            return "-"
        return f"{self.count}/{self.of} {self.rate:.0%} ({self.ci[0]:.0%}-{self.ci[1]:.0%})"


def rate_of(outcomes: Iterable[bool]) -> Rate:
    listed = list(outcomes)
    count, of = sum(listed), len(listed)
    if not of:
        return Rate(count=0, of=0, rate=None, ci=None)
    return Rate(count=count, of=of, rate=count / of, ci=wilson(count / of, of))
