"""A number of bytes that callers reserve parts of, in the order in which they ask."""

import asyncio
import threading
from collections import deque
from concurrent.futures import Future
from dataclasses import dataclass, field


@dataclass(eq=False)
class _Claim:
    amount: int
    granted: Future[None] = field(default_factory=Future)


class Budget:
    """A large claim is never overtaken by smaller ones. Like the store, it may be used from several event loops."""

    def __init__(self, total: int) -> None:
        self.total = total
        self.reserved = self.peak = 0
        self._claims: deque[_Claim] = deque()
        self._lock = threading.Lock()

    @property
    def waiting(self) -> int:
        return len(self._claims)

    async def reserve(self, amount: int) -> None:
        """`amount` is at most the total. A caller that is cancelled here holds nothing."""
        claim = _Claim(amount)
        # From now on the future cannot be cancelled, so only this class decides whether a claim was granted.
        claim.granted.set_running_or_notify_cancel()
        with self._lock:
            self._claims.append(claim)
            self._grant()
        try:
            await asyncio.wrap_future(claim.granted)
        except BaseException:
            with self._lock:
                if claim.granted.done():
                    self.reserved -= amount
                else:
                    self._claims.remove(claim)
                self._grant()
            raise

    def release(self, amount: int) -> None:
        with self._lock:
            self.reserved -= amount
            self._grant()

    def _grant(self) -> None:
        while self._claims and self.reserved + self._claims[0].amount <= self.total:
            claim = self._claims.popleft()
            self.reserved += claim.amount
            self.peak = max(self.peak, self.reserved)
            claim.granted.set_result(None)
