"""Suggested links and citations."""

from collections import Counter
from collections.abc import Callable
from functools import partial
from typing import NamedTuple

from khive_desktop.gui.api.core import Core
from khive_desktop.gui.api.open_links import origin
from khive_desktop.model.records import Entity, is_live
from khive_desktop.model.unshared import is_unshared
from khive_desktop.packs.desktop.pages.adding_links import editable_page
from khive_desktop.packs.desktop.suggestions.suggester import Suggester, best_first
from khive_desktop.packs.desktop.suggestions.suggestion import CITES, Suggestion
from khive_desktop.packs.kg.link import MAX_BULK
from khive_desktop.store import suggestions
from khive_desktop.store.reader import Reader
from khive_desktop.store.tables import ENTITIES

MOST_FOR_A_RECORD = 5
_LEAST_FOR_A_RECORD = 0.04
#: Of links, and likewise of citations.
_MOST_LISTED = 50


class Offer(NamedTuple):
    suggestion: Suggestion
    source: Entity
    target: Entity

    @property
    def is_citation(self) -> bool:
        return self.suggestion.relation == CITES


def _with_ends(reader: Reader, found: list[Suggestion]) -> list[Offer]:
    ends = reader.records(ENTITIES, {seq for each in found for seq in (each.source, each.target)})
    live = {entity.seq: entity for entity in ends if is_live(entity)}
    return [Offer(each, live[each.source], live[each.target]) for each in found if {*each[:2]} <= live.keys()]


async def _suggesters(core: Core) -> list[Suggester]:
    return [Suggester(core.store, each) for each in await core.read(suggestions.namespaces) if not is_unshared(each)]


def has_learnt(core: Core, entity: Entity) -> bool:
    return Suggester(core.store, entity.namespace).has_learnt


def follow_pdf_reading(core: Core, on_progress: Callable[[], object]) -> None:
    core.registry.pdf_index.progressed.connect(on_progress)


def is_reading_pdfs(core: Core) -> bool:
    return core.registry.pdf_index.waiting > 0


async def learn_again_if_worn(core: Core) -> None:
    for suggester in await _suggesters(core):
        await suggester.learn_again_if_worn()


async def for_record(core: Core, entity: Entity) -> list[Offer]:
    found = await Suggester(core.store, entity.namespace).of_record(entity, MOST_FOR_A_RECORD, _LEAST_FOR_A_RECORD)
    return await core.read(partial(_with_ends, found=found))


async def citations(core: Core) -> list[Suggestion]:
    return best_first([each for suggester in await _suggesters(core) for each in await suggester.citations()])


async def best(core: Core) -> list[Offer]:
    """Few enough to finish. As they are decided, the next best come up."""
    links = [each for suggester in await _suggesters(core) for each in await suggester.best_links()]
    counts = Counter[str]()
    listed = []
    for each in best_first([*await citations(core), *links]):
        counts[each.relation] += 1
        if counts[each.relation] <= _MOST_LISTED:
            listed.append(each)
    return await core.read(partial(_with_ends, found=listed))


def _consequence(reader: Reader, offer: Offer) -> str:
    if offer.is_citation:
        return "Accepting makes a “cites” edge."
    if offer.suggestion.lead_in is not None and (page := editable_page(reader, offer.source)):
        return f"Accepting writes the link into {page.path or 'the page'}."
    return "Accepting makes an edge. No text is changed."


async def context(core: Core, offer: Offer) -> tuple[str, list[str]]:
    """What accepting it would do, and a line about each end."""
    return await core.read(lambda reader: (_consequence(reader, offer), [origin(reader, end) for end in offer[1:]]))


def _named(offer: Offer) -> dict[str, str]:
    ends = {"source": offer.source.id, "target": offer.target.id}
    return ends | {"relation": offer.suggestion.relation, "namespace": offer.source.namespace}


async def accept(core: Core, offer: Offer) -> None:
    made = offer.suggestion
    place = {} if made.lead_in is None else {"words": made.words, "lead_in": made.lead_in}
    await core.do("desktop.accept_link", None, **_named(offer), **place)


async def reject(core: Core, offer: Offer) -> None:
    await core.do("desktop.reject_link", None, **_named(offer))


async def accept_citations(core: Core) -> None:
    """All of them, also those that are not listed yet."""
    for suggester in await _suggesters(core):
        offers = await core.read(partial(_with_ends, found=await suggester.citations()))
        for start in range(0, len(offers), MAX_BULK):
            pairs = [[each.source.id, each.target.id] for each in offers[start : start + MAX_BULK]]
            await core.do("desktop.accept_citations", pairs=pairs, namespace=offers[0].source.namespace)
