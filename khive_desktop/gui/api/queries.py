"""Answering the owner's queries, and remembering them."""

from functools import partial

from khive_desktop.gui.api.core import Core
from khive_desktop.model.query.syntax import Order, Query
from khive_desktop.store.query import recent
from khive_desktop.store.query.answer import Page, answer, matches_behind

__all__ = ["Page", "answer_page", "forget_queries", "recent_queries", "records_behind", "remember_query"]


async def answer_page(core: Core, query: Query, size: int, *, skipped: int = 0, sorted_by: Order | None = None) -> Page:
    """From every namespace. Cancelling it stops the work."""
    return await answer(core.store, core.ontology, query, None, size, skipped=skipped, sorted_by=sorted_by)


async def records_behind(core: Core, query: Query, most: int) -> tuple[set[int], bool]:
    """The seqs of all on the first so many matches for which the answer's rows stand, and whether there are more."""
    matches = await matches_behind(core.store, core.ontology, query, most + 1)
    return {seq for match in matches[:most] for seq in match.trail}, len(matches) > most


async def recent_queries(core: Core) -> list[str]:
    """Newest first."""
    return await core.read(recent.recent_queries)


async def remember_query(core: Core, text: str) -> None:
    await core.remember(partial(recent.remember_query, text=text))


async def forget_queries(core: Core) -> None:
    await core.remember(recent.forget_queries)
