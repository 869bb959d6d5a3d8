"""A folder's report in a person's words."""

from khive_desktop.model.records import counted
from khive_desktop.model.values import Json
from khive_desktop.packs.desktop.transfer.libraries import words as library_words


def _is_of_library(report: Json) -> bool:
    return bool(report["folder"]["holds"] != "pages")


def problem_lines(report: Json) -> list[str]:
    return [f"{p['file']}{':' + str(p['line']) if p['line'] else ''}: {p['reason']}" for p in report["problems"]]


def changes(report: Json) -> str:
    """Empty if nothing has changed."""
    if report["unavailable"]:
        return ""
    if _is_of_library(report):
        return library_words.changes(report)
    entities = report["entities"]
    counts = {"added": entities["added"], "updated": entities["updated"], "removed": report["removed"]}
    return ", ".join(f"{count:,} {fate}" for fate, count in counts.items() if count)


def summary(report: Json) -> str:
    problems = len(report["problems"])
    if not _is_of_library(report):
        held = counted(report["pages"], "page")
    else:
        held = "" if report["unavailable"] else counted(report["items"]["read"], "item")
    return held + (f", {counted(problems, 'problem')}" if problems else "")


def remarks(report: Json) -> list[str]:
    """What it says of files that are no problem, a line each."""
    if _is_of_library(report):
        return [] if report["unavailable"] else library_words.remarks(report)
    return [f"{each['file']}: {each['reason']}" for each in report["passed_over"] or ()]
