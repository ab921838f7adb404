"""What the gateway holds a run to, and how it reaches the rest of the worker."""

from collections.abc import Callable
from dataclasses import dataclass

from audit.events import Ending, Event
from runner.worker.gateway.prices import Price


@dataclass(frozen=True)
class Terms:
    model: str
    price: Price | None = None
    web: bool = False
    patience: float = 900
    """Seconds of unbroken failure that make an outage."""
    give_back: float = 3600
    """The most seconds of waiting that are added to the run's time."""


@dataclass(frozen=True)
class Hooks:
    emit: Callable[[Event], None]
    end: Callable[[Ending], None]
    """Stop the work."""
    notices: Callable[[], list[str]]
    """What the model should now be told. Each notice is handed over once."""
