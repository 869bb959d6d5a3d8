"""How the records that come from Markdown pages are told from the rest."""

import re

from khive_desktop.model.records import Edge, Entity, Note, Record
from khive_desktop.model.text import visible
from khive_desktop.model.values import normalized

#: The property that marks a note as a page's text. It holds the file's path in its folder, or "" if there is no file.
PAGE_PROPERTY = "khive:page"
#: In the metadata of an edge that only pages claim: true while one links so, and false once none does.
FROM_PAGE = "from_page"
#: Has a space, which no tag of a vault has.
PLACEHOLDER_TAG = "unresolved link"
#: On the entity of a file that a program which syncs the folder has left. The property names the other file.
CONFLICT_TAG = "conflicting copy"
CONFLICT_PROPERTY = "conflicting copy of"

_NOTION_ID = re.compile(r"(?<=[^/]) [0-9a-f]{32}(?=/|$)")


def without_notion_ids(path: str) -> str:
    """Notion ends the name of each file and folder in one. `path` has no suffix."""
    return _NOTION_ID.sub("", path)


def link_key(name: str) -> str:
    """The form in which a link is compared with names and paths: what looks the same, but for case, is the same."""
    if not name.isascii():
        # A full-width slash is how a file's name holds one.
        parts = visible(name).replace("\u2019", "'").split("\uff0f")
        name = "\uff0f".join([normalized(part, "NFKC") for part in parts])
    return " ".join(name.split()).replace(" /", "/").replace("/ ", "/").casefold()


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
