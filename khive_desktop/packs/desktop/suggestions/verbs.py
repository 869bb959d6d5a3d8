"""The verbs by which links are suggested, accepted and rejected."""

from functools import partial
from typing import Annotated, Literal

from pydantic import Field

from khive_desktop.model.errors import InvalidInput
from khive_desktop.model.records import Entity, counted, is_live, quoted
from khive_desktop.model.values import Json
from khive_desktop.packs.desktop.pages.adding_links import editable_page, write_link
from khive_desktop.packs.desktop.suggestions.suggester import Suggester, best_first
from khive_desktop.packs.desktop.suggestions.suggestion import CITES, Suggestion
from khive_desktop.packs.kg.link import MAX_BULK, LinkSpec, link_one
from khive_desktop.runtime.pack import Call, verb
from khive_desktop.runtime.params import Params
from khive_desktop.runtime.runtime import Runtime
from khive_desktop.store import suggestions
from khive_desktop.store.reader import Reader
from khive_desktop.store.tables import ENTITIES
from khive_desktop.store.transaction import Transaction
from khive_desktop.store.vocabulary import define_relation, read_vocabulary

MOST_PER_RECORD = 1000
_PDF_SECONDS = 5


class SuggestParams(Params):
    id: str | None = None
    """An entity, by its UUID, 8 or more of its first digits, or its exact name. Without it, every entity."""
    limit: int = Field(default=5, ge=1, le=MOST_PER_RECORD)
    """The most for each entity."""


class LinkParams(Params):
    source: str
    """The id of the entity that would hold the link."""
    target: str
    """The id of the entity that it leads to."""
    relation: Literal["links_to", "cites"] = "links_to"
    """As it was suggested."""


class AcceptParams(LinkParams):
    words: str = ""
    """The words of the source's page that are to become the link. Without them, an edge is made."""
    lead_in: str = ""
    """What stands before those words, if the page has them more than once."""


class CitationsParams(Params):
    pairs: list[Annotated[list[str], Field(min_length=2, max_length=2)]] = Field(min_length=1, max_length=MAX_BULK)
    """Up to 1000, each the ids of a citing and a cited entity."""


def _as_json(reader: Reader, found: list[Suggestion]) -> list[Json]:
    ends = reader.records(ENTITIES, {seq for each in found for seq in (each.source, each.target)})
    live = {entity.seq: entity for entity in ends if is_live(entity)}
    return [
        {
            "source": live[each.source].id,
            "target": live[each.target].id,
            "score": round(each.score, 6),
            "reason": each.reason,
            "relation": each.relation,
            "source_name": live[each.source].name,
            "target_name": live[each.target].name,
            "sentence": each.sentence,
        }
        | ({} if each.lead_in is None else {"words": each.words, "lead_in": each.lead_in})
        for each in found
        if each.source in live and each.target in live
    ]


@verb("desktop.suggest_links", "Assertive")
async def suggest_links(call: Call, params: SuggestParams) -> Json:
    """Suggests links and citations that are missing, best first, each with its `reason` and `sentence`."""
    store = call.runtime.store
    await call.registry.pdf_index.catch_up(_PDF_SECONDS)
    if params.id is None:
        held = set(await call.read(suggestions.namespaces))
        suggesters = [Suggester(store, each) for each in call.token.visible_namespaces if each in held]
        found = best_first([each for one in suggesters for each in await one.of_every_record(params.limit)])
    else:
        entity = await call.read(partial(Reader.find_live, reference=params.id, tables=[ENTITIES], by_name=True))
        found = await Suggester(store, entity.namespace).of_record(entity, params.limit)
    return {"suggestions": await call.read(partial(_as_json, found=found))}


def _ends(tx: Transaction, source_id: str, target_id: str) -> tuple[Entity, Entity]:
    source, target = (tx.find_live(end, [ENTITIES]) for end in (source_id, target_id))
    if source.seq == target.seq:
        raise InvalidInput("the source and the target are the same entity", field="target")
    return source, target


def _make_edge(tx: Transaction, runtime: Runtime, source: Entity, target: Entity, relation: str) -> None:
    if relation == CITES and not read_vocabulary(tx).find("relation", relation):
        define_relation(tx, runtime.ontology, relation, inverse="cited by")
    if (source.seq, target.seq, relation) not in suggestions.edges_from(tx, [source.seq]):
        link_one(tx, runtime, LinkSpec(source_id=source.id, target_id=target.id, relation=relation, resurrect=True))


@verb("desktop.accept_link", "Commissive")
async def accept_link(call: Call, params: AcceptParams) -> Json:
    """Makes a suggested link: of the `words` in the source's page if that may be edited, and else as an edge."""

    def run(tx: Transaction) -> Json:
        source, target = _ends(tx, params.source, params.target)
        in_page = bool(params.words.strip() and params.relation == "links_to" and editable_page(tx, source))
        if in_page:
            write_link(tx, call.runtime.ontology, source, target, params.words, params.lead_in)
        else:
            _make_edge(tx, call.runtime, source, target, params.relation)
        return {"in_page": in_page}

    return await call.write(run)


@verb("desktop.accept_citations", "Commissive")
async def accept_citations(call: Call, params: CitationsParams) -> Json:
    """Makes a `cites` edge for each pair, as one step."""

    def run(tx: Transaction) -> Json:
        for pair in params.pairs:
            with tx.part():
                _make_edge(tx, call.runtime, *_ends(tx, *pair), CITES)
        tx.name = f"Accept {counted(len(params.pairs), 'citation')}"
        return {"accepted": len(params.pairs)}

    return await call.write(run)


@verb("desktop.reject_link", "Declaration")
async def reject_link(call: Call, params: LinkParams) -> Json:
    """Remembers that a link is not wanted, so that it is not suggested again, and those like it are less often."""

    def run(tx: Transaction) -> Json:
        source, target = _ends(tx, params.source, params.target)
        tx.name = f"Reject a link from {quoted(source)} to {quoted(target)}"
        return {"rejected": suggestions.reject(tx, source, target, params.relation)}

    return await call.write(run)


HANDLERS = (suggest_links, accept_link, accept_citations, reject_link)
