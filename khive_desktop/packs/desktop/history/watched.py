"""What was read from a watched folder or library cannot be taken back, since the next reading would repeat it."""

from khive_desktop.model.errors import Conflict
from khive_desktop.model.steps import Origin, Step
from khive_desktop.packs.desktop.pages.folders.folder import all_sources
from khive_desktop.packs.desktop.transfer.libraries.ledger import source_of
from khive_desktop.store import journal
from khive_desktop.store.reader import Reader
from khive_desktop.store.tables import NOTES

_WHERE_TO_CHANGE = {"pages": "in the folder's files", "zotero": "in Zotero"}


def check_not_watched(reader: Reader, step: Step) -> None:
    if step.origin != Origin.FOLDER or step.kind != "change" or step.undone:
        return
    sources = journal.sources_changed(reader, step.id)
    # A step that changed no page's text only resolved links, which is not done twice.
    has_read_pages = journal.has_changed(reader, step.id, NOTES.name)
    for folder in all_sources(reader):
        if folder.holds == "pages":
            is_read = has_read_pages and folder.source in sources
        else:
            is_read = source_of(folder) in sources
        if is_read and folder.status == "watched":
            where = _WHERE_TO_CHANGE.get(folder.holds, "in the file")
            raise Conflict(
                f"cannot undo “{step.name}”: {folder.name} is watched, so it would be read again. "
                f"Change it back {where}, or first stop watching (Remove, under Sources)",
                reason="watched",
            )
