"""The `search` verb."""

from khive_desktop.model.errors import InvalidInput
from khive_desktop.model.pages import is_page_text
from khive_desktop.model.records import own_words_of
from khive_desktop.model.substrate import Substrate
from khive_desktop.model.values import Json
from khive_desktop.packs.kg.kinds import kind_asked, refuse_foreign
from khive_desktop.packs.kg.read import NodeFilters, node_filter
from khive_desktop.runtime.pack import Call, Rows, verb
from khive_desktop.runtime.params import Positive
from khive_desktop.store.folders import page_owners
from khive_desktop.store.tables import NOTES

_FILTERS = {
    Substrate.ENTITY: ("entity_kind", "entity_type"),
    Substrate.NOTE: ("note_kind", "include_superseded"),
}
MAX_HITS = 1000
# So that a PDF which has just been attached is found.
_PDF_SECONDS = 2


class SearchParams(NodeFilters):
    query: str
    """Any words; the last may be unfinished."""
    limit: Positive = 10
    """How many hits, up to 1000."""
    properties: Json | None = None
    """Only records that have all these properties."""
    min_score: float | None = None
    """Drops hits that score less."""
    include_superseded: bool | None = None
    """Also finds notes that a newer one supersedes."""


@verb("search", "Assertive")
async def search(call: Call, params: SearchParams) -> Rows:
    """Finds entities or notes by their words and their meaning, best first. A hit in a PDF has its `page`."""
    kind = await kind_asked(call, params.kind, params.entity_kind, params.note_kind)
    if kind.substrate not in _FILTERS:
        raise InvalidInput("search finds entities or notes; use list for the rest", field="kind")
    valid = ("kind", "query", "limit", "tags", "properties", "min_score", *_FILTERS[kind.substrate])
    table, where = node_filter(call, kind, params)
    given = params.named() - (set() if params.include_superseded else {"include_superseded"})
    refuse_foreign(given, valid, f"a search of {table.name}")
    where.with_properties(params.properties)
    if table is NOTES and not params.include_superseded:
        where.not_superseded()
    await call.registry.pdf_index.catch_up(_PDF_SECONDS)
    found = await call.runtime.search.find(table, params.query, where, min(params.limit, MAX_HITS))
    texts = [hit.node.seq for hit in found.hits if is_page_text(hit.node)]
    pages = await call.read(lambda reader: page_owners(reader, texts)) if texts else {}
    rows = [
        {
            "id": hit.node.id,
            f"{kind.substrate.label}_kind": hit.node.kind,
            "score": hit.score,
            "title": hit.node.name or hit.title.text,
            "snippet": hit.snippet.text,
            "source": hit.source,
        }
        | own_words_of(hit.node)
        | ({"page": hit.in_pdf.page, "content_ref": hit.in_pdf.file} if hit.in_pdf else {})
        | ({"title": page.name, "entity_id": page.id} if (page := pages.get(hit.node.seq)) else {})
        for hit in found.hits
        if hit.score >= (params.min_score or 0)
    ]
    return Rows(rows, arm_participation={"text": found.text._asdict(), "vector": found.vector._asdict()})
