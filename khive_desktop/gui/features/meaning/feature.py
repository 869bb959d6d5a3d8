from khive_desktop.gui.features.meaning.model_dialog import ModelDialog
from khive_desktop.gui.features.meaning.progress import IndexingProgress
from khive_desktop.gui.features.meaning.similar import SimilarSection
from khive_desktop.gui.shell.commands import Command
from khive_desktop.gui.shell.feature import Feature, Shell
from khive_desktop.gui.shell.slots import InspectorSection
from khive_desktop.search import models


class MeaningFeature(Feature):
    def __init__(self, shell: Shell) -> None:
        super().__init__(shell)
        runtime = self.session.registry.runtime
        self._meaning = runtime.meaning
        self.progress = IndexingProgress(runtime.meaning)
        self.similar = SimilarSection(self.session, self._offer_model)
        shell.status.add(self.progress)
        shell.offers.inspector_sections.append(InspectorSection(self.similar))
        shell.requests.inspected.connect(self.similar.show_for)
        self.similar.rows.chosen.connect(shell.requests.follow_record)
        self._meaning.listeners.append(self._status_changed)
        runtime.warm_ann_index()
        self.session.background.spawn(self.session.read(runtime.search.names.learn_words))

    def commands(self) -> list[Command]:
        meaning = self._meaning

        def lacks_model() -> bool:
            return meaning.model == models.DEFAULT and bool(meaning.embedder() is None or meaning.status.failure)

        title = "Set up search by meaning…"
        return [
            Command("meaning.model", title, self._offer_model, "Edit", "find", icon="creation", enabled=lacks_model)
        ]

    def _offer_model(self) -> None:
        ModelDialog(self.shell.parent, self._meaning).open()

    def _status_changed(self) -> None:
        self.progress.refresh()
        self.similar.indexing_moved_on()

    async def shut_down(self) -> None:
        self.session.registry.runtime.engines.close()
