"""Turns the HTML that databases and editors leave in a title or a label into plain text."""

import html
import re
from html.entities import html5

_INLINE = """
    a b i u s em strong sub sup inf sc scp span font small big tt code cite strike italic bold underline smallcaps
    html body tbody thead inline-formula tex-math named-content styled-content ext-link
"""
_BREAKING = "br p div hr h1 h2 h3 h4 h5 h6 ul ol li table tr td th center blockquote pre img"
_BREAKS = frozenset([*_BREAKING.split(), "title", "sec"])
_NEVER_CLOSED = frozenset({"br", "hr", "img", "html"})
_NAMES = "|".join([*_INLINE.split(), *_BREAKING.split(), r"(?:jats|mml|ce|ns\d):[\w-]++"])
_ATTRIBUTE = r"""\s++[\w:-]++\s*+=\s*+(?:"[^"<>]*+"|'[^'<>]*+'|[^\s<>"']++)"""
_TAG = re.compile(rf"<(/?)({_NAMES})(?:{_ATTRIBUTE})*+\s*+(/?)>", re.IGNORECASE)
_UNSEEN = re.compile(r"<(style|title)\b[^<>]*+>[^<]*+</\1>|</?head>|<!--[^<>]*+>", re.IGNORECASE)
_ENTITY = re.compile(r"&(?:#[0-9]{1,7}|#[xX][0-9a-fA-F]{1,6}|(\w{2,32}));")
_ESCAPED_TAG = re.compile(r"&lt;(/?(?:i|b|em|strong|sub|sup|inf|p))&gt;", re.IGNORECASE)


def without_markup(text: str) -> str:
    """What only looks like markup stays, as in `a < b`, `List<T>`, `R&D` and "the <b> element"."""
    if "<" not in text and "&" not in text:
        return text
    plain = _ESCAPED_TAG.sub(r"<\1>", text)
    is_document = plain.lstrip()[:5].lower() == "<html"
    if is_document:
        plain = _UNSEEN.sub("", plain)
    closed = {name.lower() for slash, name, end in _TAG.findall(plain) if slash or end}

    def replacement(tag: re.Match[str]) -> str:
        name = tag[2].lower()
        if not (is_document or name in closed or name in _NEVER_CLOSED):
            return tag[0]
        return " " if name.rpartition(":")[2] in _BREAKS else ""

    plain = _ENTITY.sub(_character, _TAG.sub(replacement, plain))
    return text if plain == text else " ".join(plain.split())


def _character(entity: re.Match[str]) -> str:
    return html5.get(f"{entity[1]};", entity[0]) if entity[1] else html.unescape(entity[0])
