"""Status, sync and remotes in a person's words, for the window and the command line."""

from khive_desktop.model.records import counted
from khive_desktop.model.values import Json

STATES = {"only_in_store": "only in the store", "only_in_files": "only in the files", "changed": "changed"}


def status_summary(status: Json) -> str:
    if status["clean"]:
        return "The store and the files hold the same graph."
    counts = ", ".join(f"{count:,} {STATES[state]}" for state, count in status["counts"].items() if count)
    return f"The store and the files differ: {counts}."


def difference_detail(difference: Json) -> str:
    return ": ".join(filter(None, (difference["kind"], ", ".join(difference["fields"]))))


def change_lines(report: Json) -> list[str]:
    """Of a sync or an import."""
    words = {"deleted": "to the trash"}
    lines = []
    for name in ("entities", "edges"):
        fates = [f"{n:,} {words.get(fate, fate)}" for fate, n in report[name].items() if n and fate != "read"]
        lines.append(f"{name.capitalize()}: {', '.join(fates) or 'none'}")
    if notes := report.get("notes_on_deleted"):
        lines.append(f"Kept: {counted(notes, 'note')} on what goes to the trash")
    return lines


def fetch_summary(fetched: Json) -> str:
    contents = f"{counted(fetched['entities'], 'entity')} and {counted(fetched['edges'], 'edge')}"
    return f"Fetched {fetched['remote']} at {fetched['commit_sha'][:7]}: {contents}."


def remote_standing(remote: Json) -> str:
    fetched = remote["fetched"]
    words = [f"fetched {fetched['fetched_at'][:10]}" if fetched else "not fetched"]
    return ", ".join([*words, "pinned"] if remote["pin"] else words)
