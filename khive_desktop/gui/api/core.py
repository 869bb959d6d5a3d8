"""What the functions of `api` are given: the open store, as the window's session holds it."""

import asyncio
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Protocol, TypeVar

from khive_desktop.runtime.registry import Registry
from khive_desktop.store.reader import Reader

T = TypeVar("T")


@dataclass(eq=False)
class Job:
    """A write under way. It has a `stage` only once it has reported progress, which short ones never do."""

    stage: str = ""
    fraction: float = 0.0
    cancelled: bool = False

    def cancel(self) -> None:
        self.cancelled = True


class Core(Protocol):
    """Only `api` uses these. The rest of the window passes the session to its functions."""

    registry: Registry

    async def read(self, query: Callable[[Reader], T]) -> T: ...

    def do(self, verb: str, job: Job | None = None, /, **params: Any) -> asyncio.Future[Any]: ...

    async def preview(self, verb: str, /, **params: Any) -> Any: ...
