"""A highlight as Markdown for a page: the words, their citation, and a link back."""

import re

from khive_desktop.model.highlights import Highlight
from khive_desktop.model.pdfs import pdf_address
from khive_desktop.model.records import Entity, Node, shortened

_SIGN = re.compile(r"[\\`*_\[\]<>$|~#&^]|%(?=%)|=(?==)|(?<=:):")
_CITATION_KEY = re.compile(r"\w(?:[\w:.#$%&+?<>~/-]*\w)?")
_NOT_IN_A_LINK = re.compile(r"[\[\]|#^\n]")


def _plain(text: str) -> str:
    """A paper's brackets and stars are not Markdown's."""
    return _SIGN.sub(r"\\\g<0>", " ".join(text.split()))


def citation(paper: Node, page: str, address: str) -> str:
    key = str((paper.properties or {}).get("citation_key", ""))
    at = f"p. {_plain(_NOT_IN_A_LINK.sub('', page))}"
    if _CITATION_KEY.fullmatch(key):
        return f"[@{key}, {at}] ([PDF]({address}))"
    if isinstance(paper, Entity) and not _NOT_IN_A_LINK.search(paper.name):
        return f"([[{paper.name}]], [{at}]({address}))"
    return f"([{_plain(shortened(paper.name or 'PDF', 120))}, {at}]({address}))"


def quotation(paper: Node, highlight: Highlight, note_id: str) -> str:
    """The comment follows as it was written, since it is the user's own Markdown."""
    source = citation(paper, highlight.printed_page, pdf_address(note_id, highlight.page))
    if not highlight.quote:
        return f"{highlight.comment.strip()} {source}".lstrip()
    return f"> “{_plain(highlight.quote)}” {source}\n\n{highlight.comment}".strip()
