"""A folder's report in a person's words."""

from khive_desktop.model.records import counted
from khive_desktop.model.values import Json


def problem_lines(report: Json) -> list[str]:
    return [f"{p['file']}{':' + str(p['line']) if p['line'] else ''}: {p['reason']}" for p in report["problems"]]


def changes(report: Json) -> str:
    """Empty if no page has changed."""
    entities = report["entities"]
    counts = {"added": entities["added"], "updated": entities["updated"], "removed": report["removed"]}
    return ", ".join(f"{count:,} {fate}" for fate, count in counts.items() if count)


def summary(report: Json) -> str:
    problems = len(report["problems"])
    return counted(report["pages"], "page") + (f", {counted(problems, 'problem')}" if problems else "")
