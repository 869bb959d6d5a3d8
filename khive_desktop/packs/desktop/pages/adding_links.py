"""Writes a link into a page on the owner's behalf, as when they accept a suggested one."""

import re
from collections.abc import Iterator
from itertools import islice

from khive_desktop.formats.edited_text import for_editing, with_edits
from khive_desktop.formats.markdown import Page, parse_page, without_suffix
from khive_desktop.model.errors import Conflict
from khive_desktop.model.ontology import Ontology
from khive_desktop.model.records import Entity, quoted
from khive_desktop.model.values import name_key
from khive_desktop.packs.desktop.pages.files.permission import NOT_EDITABLE
from khive_desktop.packs.desktop.pages.files.saving import save_file
from khive_desktop.packs.desktop.pages.folders.folder import find_folder
from khive_desktop.packs.desktop.pages.folders.rows import is_present_page
from khive_desktop.packs.desktop.pages.folders.targets import last_part, path_key
from khive_desktop.packs.desktop.pages.reading import StoredPage, pages_of
from khive_desktop.packs.desktop.pages.verbs import SavePageParams, save_in_store
from khive_desktop.store import folders
from khive_desktop.store.reader import Reader
from khive_desktop.store.transaction import Transaction

_NOT_IN_A_TARGET = re.compile(r"[\[\]|#^\n]|%%|<!--|`")
_LINK_OR_ADDRESS = re.compile(r"\[\[.*?\]\]|\[[^\]]*\](?:\([^)]*\))?|\S+://\S+|<[^<>]*>")
_MOST_MENTIONS = 20


def link_address(reader: Reader, page: StoredPage, target: Entity) -> str:
    """What stands between [[ and ]] in that page to reach the target: in a file, what Obsidian would write."""
    if page.folder_id:
        source = find_folder(reader, page.folder_id).source
        for row in folders.pages_of(reader, target):
            if row.source == source and is_present_page(row):
                namesakes = folders.rows_listing(reader, source, "names", [last_part(path_key(row.key))])
                is_alone = sum(map(is_present_page, namesakes)) == 1
                return without_suffix(last_part(row.key) if is_alone else row.key)
    if _NOT_IN_A_TARGET.search(target.name) or (not page.folder_id and len(reader.entities_named(target.name)) > 1):
        return f"{target.id}|{' '.join(re.sub(r'[][]', ' ', target.name).split())}"
    return target.name


def editable_page(reader: Reader, entity: Entity) -> StoredPage | None:
    """The first of its pages into which `write_link` may write."""
    return next((page for page in pages_of(reader, entity) if page.is_editable), None)


def _with_a_mention_linked(text: str, address: str, words: str, lead_in: str) -> Iterator[str]:
    """One for each place where the words stand by themselves, outside headings, links and addresses."""
    # Chinese and Japanese have no spaces to go by.
    letter = r"[^\W\u3040-\u9fff]"
    places = re.finditer(rf"(?<!{letter}|[#@\\!]){re.escape(words)}(?!{letter})", text, re.IGNORECASE)
    for found in sorted(places, key=lambda found: not text.endswith(lead_in, 0, found.start())):
        start = text.rfind("\n", 0, found.start()) + 1
        line = text[start:].partition("\n")[0]
        is_taken = any(each.start() <= found.start() - start < each.end() for each in _LINK_OR_ADDRESS.finditer(line))
        if not (is_taken or re.match(r"#+ ", line)):
            bar = "\\|" if line.lstrip("> ").startswith("|") else "|"
            is_its_name = name_key(found[0]) == name_key(address)
            inside = found[0] if is_its_name else address.partition("|")[0] + bar + found[0]
            yield f"{text[: found.start()]}[[{inside}]]{text[found.end() :]}"


def _only_gains_a_link(before: Page, after: Page) -> bool:
    """Not so in code, maths, a comment, a tag or the front matter."""
    return len(after.marked.links) == len(before.marked.links) + 1 and after.tags == before.tags


def with_link(text: str, address: str, words: str = "", lead_in: str = "") -> str:
    page = parse_page(text)
    linked = _with_a_mention_linked(text, address, words, lead_in)
    tries = list(islice(linked, _MOST_MENTIONS)) if words.strip() else []
    gap = "" if not text or text.endswith("\n\n") else "\n" if text.endswith("\n") else "\n\n"
    tries.append(f"{text}{gap}[[{address}]]" + "\n" * text.endswith("\n"))
    for changed in tries:
        if _only_gains_a_link(page, parse_page(changed)):
            return changed
    raise Conflict("the page ends inside code or a comment, where a link would not count", reason=NOT_EDITABLE)


def write_link(
    tx: Transaction, ontology: Ontology, source: Entity, target: Entity, words: str = "", lead_in: str = ""
) -> None:
    """Makes a link of the first plain mention of `words` in the source's page, or else adds one as its last line.

    A mention that follows `lead_in` is preferred.
    It may write a file, which no rollback takes back: call it last, once in a step, and never in a dry run.
    """
    page = editable_page(tx, source)
    if page is None:
        raise Conflict(f"{quoted(source)} has no page that may be edited", reason=NOT_EDITABLE)
    text = with_link(for_editing(page.text), link_address(tx, page, target), words, lead_in)
    if page.folder_id:
        row = next(row for row in folders.pages_of(tx, source) if row.fields.get("note") == page.note_id)
        save_file(tx, ontology, find_folder(tx, page.folder_id), row, text, page.digest)
    else:
        params = SavePageParams(id=source.id, note_id=page.note_id, text=with_edits(page.text, text))
        save_in_store(tx, ontology, params)
    tx.name = f"Link {quoted(source)} to {quoted(target)} in its page"
