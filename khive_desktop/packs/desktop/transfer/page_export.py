"""`desktop.export_page`: one page, with its images and a bibliography of the papers that it cites."""

import asyncio
import json
import re
from collections.abc import Iterator
from contextlib import suppress
from functools import cached_property, partial
from pathlib import Path, PurePosixPath
from urllib.parse import quote

from khive_desktop.formats.markdown import SUFFIXES, parse_page, split_page
from khive_desktop.formats.markdown_html import BLOCK_ID, CALLOUT, part_of_page, width_in
from khive_desktop.formats.markdown_links import Link, Marked, Span, mark, replaced
from khive_desktop.formats.markdown_parts import Image
from khive_desktop.formats.page_document import CITATION, page_document
from khive_desktop.formats.references.citing import cited
from khive_desktop.formats.references.stored import is_paper, references_of
from khive_desktop.formats.saving import save_files
from khive_desktop.model.attachments import free_role
from khive_desktop.model.errors import InvalidInput, NotFound
from khive_desktop.model.pdfs import place_at
from khive_desktop.model.records import Edge, Entity, is_live, quoted
from khive_desktop.model.values import Json, name_key
from khive_desktop.packs.desktop.pages.attached import image_for
from khive_desktop.packs.desktop.pages.files.images import FolderImages, bytes_of_image
from khive_desktop.packs.desktop.pages.folders.rows import Draft
from khive_desktop.packs.desktop.pages.folders.targets import papers_in
from khive_desktop.packs.desktop.pages.reading import StoredPage, pages_of
from khive_desktop.packs.desktop.transfer.exporting.targets import check_not_watched
from khive_desktop.runtime.pack import Call, verb
from khive_desktop.runtime.params import DiskPath, Params
from khive_desktop.store import blobs
from khive_desktop.store import file as store_file
from khive_desktop.store.reader import Reader
from khive_desktop.store.tables import ENTITIES, NOTES

_BIBLIOGRAPHY = "references.bib"
# Of the front matter, only what pandoc prints or obeys: the rest is the user's own bookkeeping.
_FOR_PANDOC = ("title", "subtitle", "author", "date", "abstract", "keywords", "lang", "csl")
# It leads nowhere outside the store. The one in brackets after a quotation goes whole, and any other leaves its words.
_LINK_INTO_A_PDF = re.compile(r" \(\[PDF\]\(khive://[^()]*\)\)|\[([^\[\]]*)\]\(khive://[^()]*\)")
# How a quotation names a paper that has no citation key.
_SOURCE_OF_A_QUOTATION = re.compile(r"\((?:\[\[[^\[\]]*\]\], \[|\[[^\[\]]*, )(p\. [^\[\]]*)\]\((khive://[^()]*)\)\)")
_FOOTNOTE_LABEL = re.compile(r"\[\^([^\s\[\]]+)\]")
# It runs on to the next footnote or heading, or to a line after a blank one that is not indented.
_FOOTNOTE = re.compile(rf"^{_FOOTNOTE_LABEL.pattern}:.*(?:\n(?!\[\^|#+ )\S.*|\n+[ \t].*)*+", re.MULTILINE)
_WORDS_OF_A_LINK = re.compile(r"!?\[(.*?)\](?:[(\[]|$)", re.DOTALL)


class ExportPageParams(Params):
    id: str
    """The entity whose page it is."""
    path: DiskPath
    """An `.html` file, or a `.md` file for pandoc, whose images and `references.bib` go in a folder beside it."""
    note_id: str | None = None
    """Which of its pages, if it has several."""


class _Manuscript:
    """A page as Markdown that needs no store: links are words, embeds are filled in, and comments are gone."""

    def __init__(self, reader: Reader, entity: Entity, page: StoredPage, beside: str) -> None:
        self._reader = reader
        self._draft = Draft(reader)
        self._namespace = entity.namespace
        self._folder_images: dict[str, FolderImages] = {}
        self._embeds = 0
        self.beside = beside
        self.images: dict[str, bytes] = {}
        self.missing: dict[str, None] = {}
        self._papers: dict[str, Entity] = {}
        properties = parse_page(page.text).properties
        self.front: Json = {"title": entity.name} | {key: properties[key] for key in _FOR_PANDOC if key in properties}
        text = self._flattened(page, split_page(page.text)[2], may_embed=True)
        papers = list(self._papers.values())
        self.edges: list[Edge] = list(filter(is_live, reader.edges_from(paper.seq for paper in papers)))
        ends = reader.records(ENTITIES, {edge.target_seq for edge in self.edges if edge.relation == "introduced_by"})
        self.entities = [*papers, *(each for each in ends if is_live(each) and not is_paper(each))]
        self.references = references_of(self.entities, self.edges)
        keys = {paper.id: str(reference.key) for paper, reference in zip(papers, self.references, strict=True)}
        # A paper's key in the bibliography is known only once all are, and its id has stood for it.
        self.text = re.sub("@([0-9a-f-]{36})", lambda found: f"@{keys.get(found[1], found[1])}", text)

    @cached_property
    def _ids_by_key(self) -> dict[str, str]:
        return papers_in(self._draft, self._namespace)

    def _flattened(self, page: StoredPage, body: str, *, may_embed: bool) -> str:
        marked = mark(body)
        edits = [*self._links(page, marked, may_embed), *self._citations_in_sentences(page, marked)]
        edits += self._sources_of_quotations(marked)
        edits += ((found.span(), found[1] or "") for found in _LINK_INTO_A_PDF.finditer(marked.prose))
        edits += ((found.span(), "") for found in BLOCK_ID.finditer(marked.prose))
        return replaced(marked.text, sorted(edits, key=lambda edit: (edit[0][0], -edit[0][1])))

    def _links(self, page: StoredPage, marked: Marked, may_embed: bool) -> Iterator[tuple[Span, str]]:
        for link in marked.links:
            written = marked.text[slice(*link.span)]
            words = link.shown or (found[1] if (found := _WORDS_OF_A_LINK.match(written)) else written)
            target = page.target_of(link)
            if link.target.startswith("@"):
                if (key := self._cited(page, link)) is None:
                    self.missing[link.target] = None
                yield link.span, (key or link.target) if link.style == "cite" else f"[{key or link.target}]"
            elif image := image_for(self._reader, page, link):
                yield link.span, self._image(image, "" if link.style == "wiki" else words, width_in(link.written))
            elif link.is_embed and may_embed and target and (others := pages_of(self._reader, target)):
                part = self._flattened(others[0], self._embedded(others[0], link.anchor), may_embed=False)
                yield link.span, f"\n\n{part.strip()}\n\n"
            elif link.style == "wiki" or (link.style == "path" and link.target):
                yield link.span, words

    def _embedded(self, page: StoredPage, anchor: str) -> str:
        """With the footnotes that it uses, under labels that no other part of the manuscript has."""
        self._embeds += 1
        part = mark(part_of_page(page.text, anchor))
        whole = mark(split_page(page.text)[2])
        lacking = {found[1] for found in _FOOTNOTE_LABEL.finditer(part.prose)}
        lacking -= {found[1] for found in _FOOTNOTE.finditer(part.prose)}
        notes = [whole.text[slice(*found.span())] for found in _FOOTNOTE.finditer(whole.prose) if found[1] in lacking]
        part = mark("\n\n".join([part.text, *notes]))
        labels = _FOOTNOTE_LABEL.finditer(part.prose)
        return replaced(part.text, ((found.span(1), f"embed{self._embeds}-{found[1]}") for found in labels))

    def _citations_in_sentences(self, page: StoredPage, marked: Marked) -> Iterator[tuple[Span, str]]:
        """Without brackets it may be somebody's handle, so it counts only if a paper has that key."""
        linked = {link.span[0] for link in marked.links} | {link.span[0] + 2 for link in marked.links}
        for found in CITATION.finditer(marked.prose):
            span = found.start(2) - 1, found.end()
            if span[0] not in linked and (key := self._cited(page, Link(f"@{found[2]}", "cite"))):
                yield span, key

    def _sources_of_quotations(self, marked: Marked) -> Iterator[tuple[Span, str]]:
        for found in _SOURCE_OF_A_QUOTATION.finditer(marked.prose):
            place = place_at(found[2])
            highlight = self._reader.with_id(NOTES, str(place.record)) if place else None
            ties = filter(is_live, self._reader.edges_from([highlight.seq] if highlight else []))
            annotated = self._reader.records(ENTITIES, (tie.target_seq for tie in ties))
            if paper := next((each for each in annotated if is_live(each) and is_paper(each)), None):
                self._papers[paper.id] = paper
                yield found.span(), f"[@{paper.id}, {found[1]}]"

    def _cited(self, page: StoredPage, link: Link) -> str | None:
        paper = page.target_of(link)
        if not (paper and is_paper(paper)):
            paper_id = self._ids_by_key.get(name_key(link.target))
            paper = self._draft.survivor(paper_id) if paper_id else None
        if not (paper and is_paper(paper)):
            return None
        self._papers[paper.id] = paper
        return f"@{paper.id}"

    def _image(self, image: Image, words: str, width: int) -> str:
        finder = self._folder_images.setdefault(image.root, FolderImages(image.root))
        content = None
        if image.root and (file := finder.find(image.name, image.page_path)):
            content = bytes_of_image(file)
        elif image.attachment:
            content = b"".join(blobs.chunks(self._reader, image.attachment.content_ref))
        if content is None:
            self.missing[image.name] = None
            return words or image.name
        others = {address for address, held in self.images.items() if held != content}
        address = free_role(f"{self.beside}/{PurePosixPath(image.name).name}", others)
        self.images[address] = content
        return f"![{words}{f'|{width}' if width else ''}]({quote(address)})"


def _read(reader: Reader, params: ExportPageParams) -> _Manuscript:
    path = Path(params.path)
    if not path.name.lower().endswith((".html", *SUFFIXES)):
        raise InvalidInput("a page is exported as .html or as .md", field="path")
    store_file.check_export_target(path)
    beside = f"{path.stem}_files"
    for place in (path, path.with_name(beside)):
        check_not_watched(reader, place)
    entity = reader.find_live(params.id, [ENTITIES], by_name=True)
    page = next((each for each in pages_of(reader, entity) if params.note_id in (None, each.note_id)), None)
    if page is None:
        raise NotFound(f"{quoted(entity)} has no such page")
    return _Manuscript(reader, entity, page, beside)


def _without_callouts(markdown: str) -> str:
    """To pandoc each is a quotation that starts with its title in bold."""
    marked = mark(markdown)
    edits = []
    for found in CALLOUT.finditer(marked.prose):
        margin = marked.text[found.start() : found.start(1)].rstrip()
        title = marked.text[slice(*found.span(4))].strip() or found[2].capitalize()
        edits.append(((found.start(1), found.end()), f"**{title}**\n{margin}"))
    return replaced(marked.text, edits)


def _write_markdown(path: Path, manuscript: _Manuscript) -> list[Path]:
    from khive_desktop.formats.references.bibtex_writer import write_bibtex

    front = dict(manuscript.front)
    files = {path.parent / address: [content] for address, content in manuscript.images.items()}
    bibliography = path.parent / manuscript.beside / _BIBLIOGRAPHY
    if files or manuscript.references:
        # If it cannot be made, writing in it says why.
        with suppress(OSError):
            bibliography.parent.mkdir(mode=0o700)
    if manuscript.references:
        write_bibtex(bibliography, manuscript.entities, manuscript.edges)
        front |= {"bibliography": f"{manuscript.beside}/{_BIBLIOGRAPHY}", "reference-section-title": "References"}
    lines = "".join(f"{key}: {json.dumps(value, ensure_ascii=False)}\n" for key, value in front.items())
    # Obsidian's way to give a width, in pandoc's.
    text = re.sub(
        r"(!\[[^\[\]|]*)\|(\d+)(?:x\d+)?(\]\([^()]*\))", r"\1\3{width=\2}", _without_callouts(manuscript.text)
    )
    save_files({path: [f"---\n{lines}---\n\n{text.strip()}\n".encode()]} | files)
    return [path, *([bibliography] if manuscript.references else []), *files]


def _write(path: Path, manuscript: _Manuscript) -> list[Path]:
    if not path.name.lower().endswith(".html"):
        return _write_markdown(path, manuscript)
    title = str(manuscript.front["title"])
    save_files(
        {path: [page_document(title, manuscript.text, manuscript.images, cited(manuscript.references)).encode()]}
    )
    return [path]


@verb("desktop.export_page", "Directive")
async def export_page(call: Call, params: ExportPageParams) -> Json:
    """Writes a page, unencrypted, with a bibliography of only what it cites. `missing` lists what was not found."""
    manuscript = await call.read(partial(_read, params=params))
    files = await asyncio.to_thread(_write, Path(params.path), manuscript)
    found = {"references": len(manuscript.references), "missing": list(manuscript.missing)}
    return {"files": list(map(str, files)), "encrypted": False} | found
