"""Adds and changes highlights, inside a larger step."""

from collections.abc import Sequence

from khive_desktop.model.highlights import HIGHLIGHT, Highlight
from khive_desktop.model.records import Node, Note
from khive_desktop.packs.kg.create import Draft, add_note
from khive_desktop.store.transaction import Transaction


def add_highlight(tx: Transaction, paper: Node, highlight: Highlight, tags: Sequence[str] = ()) -> Note:
    """It needs a box at least. The note goes in the paper's namespace, and the step keeps its name."""
    name = tx.name
    draft = Draft(
        content=highlight.content(), properties=highlight.properties(), tags=list(tags) or None, annotates=[paper.id]
    )
    with tx.acting_as(namespace=paper.namespace):
        note = add_note(tx, HIGHLIGHT, draft)
    tx.name = name
    return note


def change_highlight(tx: Transaction, note: Note, highlight: Highlight) -> Note:
    """The note keeps its tags and any other properties."""
    properties = (note.properties or {}) | highlight.properties()
    return tx.save(note, note._replace(content=highlight.content(), properties=properties))
