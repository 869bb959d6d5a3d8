"""How the records that come from Markdown pages are told from the rest."""

from khive_desktop.model.records import Edge, Entity, Note, Record

#: The property that marks a note as a page's text. It holds the file's path in its folder, or "" if there is no file.
PAGE_PROPERTY = "khive:page"
#: In the metadata of an edge that only pages claim: true while one links so, and false once none does.
FROM_PAGE = "from_page"
#: Has a space, which no tag of a vault has.
PLACEHOLDER_TAG = "unresolved link"


def is_page_text(record: Record) -> bool:
    return isinstance(record, Note) and PAGE_PROPERTY in (record.properties or {})


def is_placeholder(entity: Entity) -> bool:
    return PLACEHOLDER_TAG in entity.tags


def is_from_page(edge: Edge) -> bool:
    return (edge.metadata or {}).get(FROM_PAGE) is True


def taken_over(edge: Edge) -> Edge:
    """The edge as the user's own, which stays when the link that made it goes."""
    if FROM_PAGE not in (edge.metadata or {}):
        return edge
    return edge._replace(metadata={k: v for k, v in (edge.metadata or {}).items() if k != FROM_PAGE} or None)
