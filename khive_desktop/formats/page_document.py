"""A page as one HTML file for other people to read: its citations written out, its pictures inside, and no script."""

import mimetypes
import re
from base64 import b64encode
from collections.abc import Mapping, Sequence
from contextlib import closing
from html import escape

from khive_desktop.formats.markdown_html import Shown, anchor_name, render_page
from khive_desktop.formats.markdown_links import Link, mark, replaced
from khive_desktop.formats.markdown_parts import Image, Parts, Picture, without_folded
from khive_desktop.formats.maths.typesetter import EM, Formula, Typesetter
from khive_desktop.formats.references.citing import Cited

#: As pandoc reads one. With no brackets round it, it is part of the sentence.
CITATION = re.compile(r"(?<![^\s\[;(])(-?)@(\w(?:[\w:.#$%&+?<>~/-]*\w)?)")

_BRACKETS = re.compile(r"(?<!\\)\[[^\[\]\n@]{0,200}@[^\[\]\n]{1,1000}\](?!\()")
_HEADING = re.compile(r'<p class="heading H(\d)">(.*?)</p>', re.DOTALL)
_REFERENCE = "reference "
_HEAD = """<!doctype html>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; img-src data:; style-src 'unsafe-inline'">
<style>
body { max-width: 44em; margin: 3em auto; padding: 0 1em; font: 17px/1.5 Georgia, serif; color: #1c2029 }
a { color: #2d57cd; text-decoration: none } img { max-width: 100% } pre { margin: 0; white-space: pre-wrap }
table { border-collapse: collapse; margin: 1em 0 } .cell { border: 1px solid #d8dbe2 }
.head, .callout { font-weight: bold }
.box td { background: #f4f5f7; padding: .4em 1em } .box p { margin: .4em 0 } .mark { background: #ffe49a }
.formula { text-align: center } .reference { padding-left: 2em; text-indent: -2em } .footnote p { margin: 0 }
.blue { color: #2d57cd } .teal { color: #0b6e75 } .green { color: #17713f } .orange { color: #8a5600 }
.red { color: #b92a32 } .purple { color: #7440b8 } .grey { color: #5a6271 }
</style>
"""


def _with_citations_written(markdown: str, works: Sequence[Cited]) -> str:
    marked = mark(markdown)
    numbers = {work.key: number for number, work in enumerate(works)}
    bracketed: set[int] = set()
    edits = []
    for group in _BRACKETS.finditer(marked.prose):
        if keys := {key.start() for key in CITATION.finditer(marked.prose, *group.span()) if key[2] in numbers}:
            bracketed |= keys
            edits += [((group.start(), group.start() + 1), "("), ((group.end() - 1, group.end()), ")")]
    for key in CITATION.finditer(marked.prose):
        if (number := numbers.get(key[2])) is not None:
            _, who, year, _ = works[number]
            words = year if key[1] else f"{who} {year}" if key.start() in bracketed else f"{who} ({year})"
            plain = re.sub(r"[^\w\s]", lambda sign: f"&#{ord(sign[0])};", words)
            edits.append((key.span(), f"[{plain}](<#{_REFERENCE}{number}>)"))
    return replaced(marked.text, sorted(edits))


def _inside(content: bytes, media_type: str | None) -> str:
    return f"data:{media_type};base64,{b64encode(content).decode()}"


def page_document(title: str, markdown: str, images: Mapping[str, bytes], works: Sequence[Cited]) -> str:
    """`images` are by their addresses in the Markdown."""

    def show(link: Link) -> Shown:
        if link.target in images:
            return Shown(None, image=Image(link.target))
        return Shown(None if link.target else f"#{anchor_name(link.anchor)}")

    parts = Parts()
    body = render_page("\n" + _with_citations_written(markdown, works), show, parts)
    formulas = list({each: None for each in parts.pictures if isinstance(each, Formula)})
    with closing(Typesetter()) as typesetter:
        drawings = dict(zip(formulas, typesetter.each(formulas), strict=True))

    def tag_for(picture: Picture, width: int) -> str | None:
        if isinstance(picture, Image):
            source = _inside(images[picture.name], mimetypes.guess_type(picture.name)[0])
            return f'<img src="{source}" alt=""' + (f' width="{width}">' if width else ">")
        if isinstance(picture, Formula) and (drawing := drawings[picture]):
            source = _inside(drawing.svg.encode(), "image/svg+xml")
            style = f"width: {drawing.width / EM:.2f}em; vertical-align: {-drawing.depth / EM:.2f}em"
            return f'<img src="{source}" alt="{escape(picture.source)}" style="{style}">'
        return None

    body = _HEADING.sub(r"<h\1>\2</h\1>\n", parts.with_pictures(without_folded(body, ()), tag_for))
    lines = [
        f"<title>{escape(title)}</title>",
        *([] if body.startswith("<h1>") else [f"<h1>{escape(title)}</h1>"]),
        body,
    ]
    lines += ["<h2>References</h2>"] if works else []
    for number, work in enumerate(works):
        lines.append(f'<p class="reference" id="{anchor_name(f"{_REFERENCE}{number}")}">{work.entry}</p>')
    return _HEAD + "\n".join(lines) + "\n"
