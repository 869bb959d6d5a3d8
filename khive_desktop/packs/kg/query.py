"""The verb `query`."""

from khive_desktop.model.errors import InvalidInput
from khive_desktop.model.query.parsing import parse
from khive_desktop.model.values import Json
from khive_desktop.runtime.pack import Call, verb
from khive_desktop.runtime.params import Params, Positive
from khive_desktop.store.query.answer import MAX_PAGE_SIZE, answer

_PAGE_SIZE = 500


class QueryParams(Params):
    query: str
    """SPARQL if it starts with SELECT, otherwise GQL."""
    page_size: Positive | None = None
    """At most this many rows: 500 unless given, and never more than 10,000."""
    limit: Positive | None = None
    """Another name for `page_size`."""


@verb("query", "Assertive")
async def query(call: Call, params: QueryParams) -> Json:
    """Matches one path, in GQL or SPARQL: `MATCH (a:concept {name: 'X'})-[:extends*1..3]->(b) RETURN b.id, b.name`.

    GQL is `MATCH path [WHERE …] RETURN [DISTINCT] columns [ORDER BY column [DESC], …] [SKIP n] [LIMIT m]`. An edge is
    `-[e:rel|rel]->`, `<-[]-` or `-[]-`. A condition tests `v.field` or `v.properties.key` with `=`, `!=`, `<`, `<=`,
    `>`, `>=`, `LIKE`, `CONTAINS`, `STARTS WITH`, `IN […]` or `IS [NOT] NULL`; join them with `AND`, `OR`, `NOT` and
    parentheses. A column is `v`, `v.field`, `v.properties.key`, or `count(*)`, `count`, `sum`, `min`, `max` or `avg` of
    one, which group by the other columns. Rows are keyed `variable_field`, or by `AS name`. SPARQL is
    `SELECT ?b WHERE { ?a :name 'X' . ?a :extends+ ?b . ?b a :concept } LIMIT 20`.
    While `has_more`, ask again with `SKIP next_offset`. There are no writes.
    """
    if params.page_size and params.limit:
        raise InvalidInput("limit is another name for page_size; give only one of them", field="limit")
    size = min(params.page_size or params.limit or _PAGE_SIZE, MAX_PAGE_SIZE)
    parsed = parse(params.query)
    page = await answer(call.runtime.store, call.runtime.ontology, parsed, call.token.visible_namespaces, size)
    result = {"rows": page.rows, "offset": parsed.skip, "page_size": size}
    result |= {"has_more": page.has_more, "truncated": page.has_more}
    return result | ({"next_offset": parsed.skip + size} if page.has_more and parsed.language == "GQL" else {})
