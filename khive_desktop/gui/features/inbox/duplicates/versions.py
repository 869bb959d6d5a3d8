"""The versions of one work, each with what tells it from the others."""

from collections.abc import Sequence

from khive_desktop.gui.kit.listing import Row
from khive_desktop.gui.kit.several import SeveralPage
from khive_desktop.gui.state.words import first_line, value_text
from khive_desktop.model.records import Entity, Node

_IMPRINT = {"year": "{}", "edition": "edition {}", "venue": "{}", "pages": "pages {}", "doi": "{}", "authors": "{}"}


class VersionsPage(SeveralPage):
    def __init__(self) -> None:
        super().__init__("Versions")

    def show_versions(self, members: Sequence[Entity], reasons: Sequence[str]) -> None:
        summary = (
            f"Why: {'; '.join(reasons)}\n"
            "Each stays a record of its own. The later ones are linked to the original by “version of”."
        )
        rows = [
            Row(first_line(member.name), _imprint(member), "" if place else "Original")
            for place, member in enumerate(members)
        ]
        self.show_rows(f"{len(members):,} versions of one work", summary, rows)


def earliest_first(members: Sequence[Node]) -> list[int]:
    """Their seqs. Those without a year come last."""
    dated = sorted(members, key=lambda member: str((member.properties or {}).get("year") or "unknown"))
    return [member.seq for member in dated]


def _imprint(entity: Entity) -> str:
    said = {key.lower(): value for key, value in (entity.properties or {}).items()}
    told = (words.format(first_line(value_text(said[key]))) for key, words in _IMPRINT.items() if said.get(key))
    return " · ".join(told) or " "
