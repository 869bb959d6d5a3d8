"""The repository that the dialog is about, as its pages work on it."""

from collections.abc import Awaitable, Callable
from typing import Protocol, TypeVar

from khive_desktop.gui.api.core import Core, Job
from khive_desktop.gui.features.sources.repositories.page import Question

T = TypeVar("T")
#: A function of `api` on the repository at a path.
RepositoryCall = Callable[[Core, str, Job], Awaitable[T]]


class Repository(Protocol):
    path: str

    def refresh(self) -> None: ...

    def start(self, work: Callable[[], Awaitable[None]]) -> None: ...

    async def ask(self, doing: str, call: RepositoryCall[T]) -> T: ...

    def confirm(self, question: Question, write: RepositoryCall[object]) -> None: ...
