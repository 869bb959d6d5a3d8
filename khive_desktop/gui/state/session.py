"""An open store as the window sees it: the open view, the work under way, and what the user was last told."""

import asyncio
from collections.abc import Awaitable

from psygnal import Signal

from khive_desktop.gui.api.core import Core, Registry
from khive_desktop.gui.state.background import Background
from khive_desktop.gui.state.view_model import GraphView
from khive_desktop.model.errors import Cancelled, KhiveError
from khive_desktop.model.steps import Origin, Step

# An agent may write hundreds of steps a second, and the window shows them together.
_GATHERING_SECONDS = 0.25


class Session(Core):
    """What features share of one store. It is also what they pass to the functions of `api`."""

    #: There is a new `message`.
    spoke = Signal()

    def __init__(self, registry: Registry) -> None:
        super().__init__(registry)
        self.view = GraphView()
        self.message = ""
        self.message_is_refusal = False
        self.background = Background(self.refuse)
        self.graph_replaced.connect(self.view.set_graph)
        self.fell_behind.connect(self._catch_up_soon)

    def say(self, message: str) -> None:
        self.message = message
        self.message_is_refusal = False
        self.spoke.emit()

    def refuse(self, error: KhiveError) -> None:
        self.message = error.reason
        self.message_is_refusal = not isinstance(error, Cancelled)
        self.spoke.emit()

    async def close(self, *last_writes: Awaitable[object]) -> None:
        self.background.cancel_all()
        await super().close(*last_writes)

    def _catch_up_soon(self, step: Step) -> None:
        if step.origin == Origin.AGENT:
            self.background.again("gathering", self._gather)
        else:
            self.background.again("catching up", self.catch_up)

    async def _gather(self) -> None:
        await asyncio.sleep(_GATHERING_SECONDS)
        await self.catch_up()
