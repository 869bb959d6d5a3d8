"""The window's way to the tasks, which may be in a store of their own."""

from collections.abc import Callable
from typing import Any, TypeVar

from khive_desktop.gui.state.events import Event
from khive_desktop.gui.state.session import Session
from khive_desktop.packs.gtd.task import Task
from khive_desktop.store.reader import Reader

T = TypeVar("T")


class Desk:
    def __init__(self, session: Session) -> None:
        runtime = session.registry.runtime_of("gtd")
        self.session, self.zone, self._store = session, runtime.settings.timezone, runtime.store
        self.changed = session.changed if runtime.store is session.store else Event()

    async def read(self, query: Callable[[Reader], T]) -> T:
        return await self._store.read(query)

    async def do(self, verb: str, **params: Any) -> Any:
        result = await self.session.do(verb, **params)
        if self._store is not self.session.store:
            self.changed.emit()
        return result

    async def act_on(self, task: Task, verb: str, **params: Any) -> None:
        await self.do(verb, id=task.note.id, namespace=task.note.namespace, **params)

    async def set_property(self, task: Task, name: str, value: object) -> None:
        await self.act_on(task, "update", properties={name: value or None})
