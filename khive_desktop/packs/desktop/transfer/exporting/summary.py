"""What an export wrote and left out, in words for the window and the command line."""

from khive_desktop.formats.registry import WRITERS
from khive_desktop.model.records import counted
from khive_desktop.model.values import Json

_NOUNS = {
    "entities": "entity",
    "edges": "edge",
    "notes": "note",
    "pages": "page",
    "views": "view",
    "proposals": "proposal",
    "attachments": "attachment",
}
_ALWAYS = ("entities", "edges")
_WHICH = {"entities": " of other namespaces", "edges": " to records outside it"}


def export_summary(result: Json) -> str:
    """What was written, that it is unencrypted, and what was left out."""
    held = _pages_apart(result, "notes", "edges")
    left = _pages_apart(result["left_out"], "notes")
    written = [counted(held[name], noun) for name, noun in _NOUNS.items() if held.get(name) or name in _ALWAYS]
    numbers = [counted(left[name], noun) + _WHICH.get(name, "") for name, noun in _NOUNS.items() if left.get(name)]
    counts = f" Not written: {_listed(numbers)}." if numbers else ""
    left_out = WRITERS[result["format"]].left_out(of_some=result.get("is_selection", False))
    return f"Wrote {_listed(written)}, unencrypted. Left out: {left_out}.{counts}"


def _pages_apart(counts: Json, *names: str) -> Json:
    """A page's text is stored as a note with an edge, but a person counts it as neither."""
    return counts | {name: counts.get(name, 0) - counts.get("pages", 0) for name in names}


def _listed(parts: list[str]) -> str:
    return " and ".join(filter(None, (", ".join(parts[:-1]), parts[-1])))
