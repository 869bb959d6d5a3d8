"""A library's report in a person's words."""

from khive_desktop.model.attachments import size_words
from khive_desktop.model.records import counted
from khive_desktop.model.values import Json

_NOUNS = {"authors": "author", "notes": "note", "highlights": "highlight", "pdfs": "PDF"}


def changes(report: Json) -> str:
    """Empty if nothing has changed."""
    items = report["items"]
    added = [counted(items["added"], "item")] if items["added"] else []
    added += (counted(count, _NOUNS[name]) for name, count in report["also_added"].items() if count)
    said = [f"{', '.join(added)} added"] if added else []
    counts = {"updated": items["updated"], "removed": report["removed"], "kept for what you added": report["kept"]}
    said += (f"{counted(count, 'item')} {fate}" for fate, count in counts.items() if count)
    if report["notes_changed"]:
        said.append(f"{counted(report['notes_changed'], 'note')} changed")
    return "; ".join(said)


def to_copy(report: Json) -> str:
    """Of a preview."""
    copied = report["copied"]
    if not copied["pdfs"]:
        return "No PDF will be copied."
    return f"{counted(copied['pdfs'], 'PDF')} ({size_words(copied['bytes'])}) will be copied into the store."


def remarks(report: Json) -> list[str]:
    doubts = report["doubts"]
    offered = [f"{counted(doubts, 'item')} may be in the store already; the Inbox offers each as a duplicate"]
    return [*(offered if doubts else ()), *report["warnings"]]
