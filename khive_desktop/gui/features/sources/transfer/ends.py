"""The preview's questions about the ends of edges: whose ids they are, and what to do with those that are missing."""

from collections.abc import Callable
from functools import partial

from PySide6.QtWidgets import QWidget

from khive_desktop.gui.api.transfer import NO_IMPORT, ImportPreview, MissingEnd, MissingEnds
from khive_desktop.gui.features.sources.transfer.choices import Choice, ChoiceTable
from khive_desktop.gui.features.sources.transfer.mapping import Mapping
from khive_desktop.gui.kit.choice_box import ChoiceBox
from khive_desktop.gui.kit.theme import GAP_M
from khive_desktop.gui.kit.widgets import STRETCH, button, column, label, row
from khive_desktop.model.records import counted, shortened

_WIDTHS = (270, 70, 270)
_FOR_ALL = {"nearest": "Match all to the nearest name", "create": "Create all", "skip": "Leave all out"}


def offer_imports(box: ChoiceBox, preview: ImportPreview) -> bool:
    """Whether any earlier import has ids that the edges name."""
    asked = preview["refusal"].get("imports", []) if "refusal" in preview else []
    imports = preview["report"].get("earlier_imports", []) if "report" in preview else asked
    titles: dict[str | None, str] = {None: "Choose an import…"} if asked else {}
    titles |= {each["id"]: each["title"] for each in imports}
    titles[NO_IMPORT] = "No earlier import: the ends are names"
    box.offer(titles, None if asked else next((each["id"] for each in imports if each["is_used"]), NO_IMPORT))
    return bool(imports)


def left_out_words(missing: MissingEnds | None) -> str:
    """For the ends whose rows the import would leave out."""
    left_out = [each for each in missing["listed"] if each["choice"] == "skip"] if missing else []
    if not left_out:
        return ""
    first = left_out[0]
    words = f"“{shortened(first['end'], 40)}” names no entity, which leaves out {counted(first['rows'], 'edge')}."
    return f"{words} More ends are missing." if left_out[1:] else words


class MissingEndsPage(QWidget):
    """Lists the ends that name no entity, each with what to do about it."""

    def __init__(self, mapping: Mapping, changed: Callable[[], None]) -> None:
        super().__init__()
        self._mapping = mapping
        self._changed = changed
        self.table = ChoiceTable("Missing ends", 90)
        self._shown = label(role="muted")
        self._for_all = {
            choice: button(title, partial(self._choose_for_all, choice)) for choice, title in _FOR_ALL.items()
        }
        self.setLayout(column(self.table, row(*self._for_all.values(), STRETCH, self._shown), gap=GAP_M))

    def show_ends(self, missing: MissingEnds) -> None:
        listed = missing["listed"]
        self.table.show_cells(
            ("In the files", "Rows", "Nearest name", "What to do"), [self._cells(each) for each in listed]
        )
        for place, width in enumerate(_WIDTHS):
            self.table.setColumnWidth(place, width)
        self._for_all["nearest"].setEnabled(missing["count"] > len(listed) or any(each["nearest"] for each in listed))
        is_cut = missing["count"] > len(listed)
        self._shown.setText(f"The {len(listed):,} with the most rows are listed" if is_cut else "")

    def _cells(self, missing: MissingEnd) -> list[str | Choice]:
        end = shortened(missing["end"], 200)
        titles = {"skip": "Leave its rows out", "create": "Create it"}
        if missing["nearest"]:
            titles["nearest"] = "Match to the nearest name"
        choice = Choice(f"What to do about {end}", titles, missing["choice"], partial(self._choose, missing["end"]))
        return [end, f"{missing['rows']:,}", shortened(missing["nearest"] or "", 200), choice]

    def _choose(self, end: str, choice: str) -> None:
        self._mapping.choices.ends[end] = choice
        self._changed()

    def _choose_for_all(self, choice: str) -> None:
        self._mapping.choose_for_all_ends(choice)
        self._changed()
