"""Answering the owner's queries, and remembering them."""

from functools import partial

from khive_desktop.gui.api.core import Core
from khive_desktop.model.query.syntax import Query
from khive_desktop.model.steps import Author
from khive_desktop.store.query import recent
from khive_desktop.store.query.answer import MAX_PAGE_SIZE, Page, answer

__all__ = ["Page", "answer_page", "forget_queries", "recent_queries", "remember_query"]

_AUTHOR = Author("query")


async def answer_page(core: Core, query: Query, size: int = MAX_PAGE_SIZE) -> Page:
    """From every namespace; by default as much as one read may give. Cancelling it stops the work."""
    runtime = core.registry.runtime
    return await answer(runtime.store, runtime.ontology, query, namespaces=None, size=size)


async def recent_queries(core: Core) -> list[str]:
    """Newest first."""
    return await core.read(recent.recent_queries)


async def remember_query(core: Core, text: str) -> None:
    await core.registry.runtime.store.write(_AUTHOR, partial(recent.remember_query, text=text))


async def forget_queries(core: Core) -> None:
    await core.registry.runtime.store.write(_AUTHOR, recent.forget_queries)
