"""What a run may spend, and what is left."""

import threading
import time
from dataclasses import dataclass, field

from audit.events import Ending, Usage
from tasks.units import show_duration


@dataclass
class Budget:
    seconds: float
    tokens: int | None = None
    cost: float | None = None
    tokens_used: int = 0
    cost_used: float = 0.0
    _started: float = field(default_factory=time.monotonic)
    _lock: threading.Lock = field(default_factory=threading.Lock)

    @property
    def elapsed(self) -> float:
        return time.monotonic() - self._started

    @property
    def seconds_left(self) -> float:
        return max(0.0, self.seconds - self.elapsed)

    @property
    def tokens_left(self) -> int | None:
        return None if self.tokens is None else max(0, self.tokens - self.tokens_used)

    @property
    def cost_left(self) -> float | None:
        return None if self.cost is None else max(0.0, self.cost - self.cost_used)

    @property
    def share_used(self) -> float:
        """Of whichever budget is nearest its end."""
        used = {"seconds": self.elapsed, "tokens": self.tokens_used, "cost": self.cost_used}
        limits = {"seconds": self.seconds, "tokens": self.tokens, "cost": self.cost}
        return max(used[name] / limit for name, limit in limits.items() if limit)

    def spend(self, usage: Usage) -> None:
        with self._lock:
            self.tokens_used += usage.tokens
            self.cost_used += usage.cost or 0.0

    def exhausted(self) -> Ending | None:
        if not self.seconds_left:
            return Ending(owner="budget", reason=f"time ran out ({show_duration(self.seconds)})")
        if self.tokens is not None and self.tokens_used >= self.tokens:
            return Ending(owner="budget", reason=f"tokens ran out ({self.tokens:,})")
        if self.cost is not None and self.cost_used >= self.cost:
            return Ending(owner="budget", reason=f"the cost limit was reached (${self.cost:g})")
        return None

    def describe(self) -> str:
        left = [show_duration(self.seconds_left)]
        if self.tokens is not None:
            left.append(f"{self.tokens_left:,} tokens")
        if self.cost is not None:
            left.append(f"${self.cost_left:.2f}")
        return f"Left: {', '.join(left)}."
