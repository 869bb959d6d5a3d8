"""Search by meaning in the window: its model, the progress of indexing, and the inspector's similar records."""

from khive_desktop.gui.api import meaning
from khive_desktop.gui.features.meaning.model_dialog import ModelDialog
from khive_desktop.gui.features.meaning.progress import IndexingProgress
from khive_desktop.gui.features.meaning.similar import SimilarSection
from khive_desktop.gui.features.meaning.suggestion import Suggestion
from khive_desktop.gui.shell.commands import Command
from khive_desktop.gui.shell.feature import Feature, Shell
from khive_desktop.gui.shell.slots import InspectorSection


class MeaningFeature(Feature):
    def __init__(self, shell: Shell) -> None:
        super().__init__(shell)
        self.progress = IndexingProgress(self.session)
        self.similar = SimilarSection(self.session, self._offer_model)
        self.suggestion = Suggestion(self.session, self._offer_model)
        shell.status.add(self.progress)
        shell.status.add(self.suggestion)
        shell.offers.inspector_sections.append(InspectorSection(self.similar))
        shell.requests.inspected.connect(self.similar.show_for)
        self.similar.rows.chosen.connect(shell.requests.follow_record)
        meaning.start_indexing(self.session, self._status_changed)
        self.session.unhurried.spawn(meaning.learn_names(self.session))

    def commands(self) -> list[Command]:
        set_up = Command(
            "meaning.model",
            "Set up search by meaning…",
            self._offer_model,
            "Edit",
            "find",
            icon="creation",
            enabled=lambda: bool(meaning.models_on_offer(self.session)),
        )
        return [set_up]

    async def shut_down(self) -> None:
        meaning.stop_indexing(self.session)

    def _offer_model(self) -> None:
        dialog = ModelDialog(self.shell.parent, self.session, meaning.MULTILINGUAL if self.suggestion.is_made else None)
        dialog.accepted.connect(self.suggestion.withdraw)
        dialog.open()

    def _status_changed(self) -> None:
        self.progress.refresh()
        self.similar.indexing_moved_on()
