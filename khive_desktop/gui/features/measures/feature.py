"""Measures, communities and projections: their commands, and their parts of the status bar and the inspector."""

from functools import partial

from khive_desktop.gui.features.measures.communities import Communities
from khive_desktop.gui.features.measures.community_dialog import CommunitiesDialog
from khive_desktop.gui.features.measures.dialog import MeasureDialog
from khive_desktop.gui.features.measures.projecting import ProjectDialog
from khive_desktop.gui.features.measures.section import MeasuresSection
from khive_desktop.gui.features.measures.status import MeasuresStatus
from khive_desktop.gui.features.measures.storing import StoreDialog
from khive_desktop.gui.shell.commands import Command
from khive_desktop.gui.shell.feature import Feature, Shell
from khive_desktop.gui.shell.slots import InspectorSection


class MeasuresFeature(Feature):
    pack = "kg"

    def __init__(self, shell: Shell) -> None:
        super().__init__(shell)
        self._communities = Communities(self.session, shell.parent, shell.commands.run)
        self.status = MeasuresStatus(self.session.measures)
        self.section = MeasuresSection(self.session, self._communities.select)
        shell.status.add(self.status)
        shell.offers.inspector_sections.append(InspectorSection(self.section))
        shell.requests.inspected.connect(self.section.show_for)
        self.session.measures.changed.connect(shell.commands.refresh)

    def commands(self) -> list[Command]:
        return [*self._of_measures(), *self._of_communities()]

    def _of_measures(self) -> list[Command]:
        shell, session, measures = self.shell, self.session, self.session.measures
        declare = partial(Command, menu="Graph", section="measures")

        def has_entities() -> bool:
            return not session.graph.nodes.is_note.all()

        def can_store() -> bool:
            return bool(measures.results) and session.has_pack("desktop") and not session.is_read_only

        def can_project() -> bool:
            return len(session.graph.edges) > 0 and session.has_pack("desktop") and not session.is_read_only

        return [
            declare(
                "measures.take",
                "Measure…",
                lambda: MeasureDialog(shell.parent, session, partial(shell.commands.run, "tab.table")).open(),
                keys=("Ctrl+M",),
                icon="chart-bubble",
                enabled=has_entities,
            ),
            declare(
                "measures.again",
                "Measure again",
                measures.take_again,
                icon="refresh",
                enabled=lambda: bool(measures.stale or measures.stopped),
            ),
            declare(
                StoreDialog.reopened_by,
                "Store measures as properties…",
                lambda: StoreDialog(shell.parent, session).open(),
                icon="card-text-outline",
                enabled=can_store,
            ),
            declare(
                ProjectDialog.reopened_by,
                "Project two kinds…",
                lambda: ProjectDialog(
                    shell.parent, session, shell.views, partial(shell.commands.run, "tab.map")
                ).open(),
                icon="set-center",
                enabled=can_project,
            ),
        ]

    def _of_communities(self) -> list[Command]:
        acts, view = self._communities, self.session.view
        declare = partial(Command, menu="Graph/Community", section="measures")
        of_selection = partial(declare, on_canvas=True, in_context=True, enabled=acts.has_selected)
        of_whole = partial(of_selection, in_context_if=acts.is_one_selected)
        return [
            declare(
                "community.all",
                "All communities…",
                lambda: CommunitiesDialog(self.shell.parent, self.session, acts).open(),
                keys=("Ctrl+Shift+M",),
                icon="google-circles-communities",
                enabled=lambda: len(view.graph.edges) > 0,
            ),
            of_selection(
                "community.select",
                "Select the community",
                lambda: acts.select(acts.selected()),
                keys=("W",),
                icon="select-group",
                in_context_if=lambda: view.drawn.colouring == "community" and not acts.is_one_selected(),
            ),
            of_whole(
                "community.list",
                "List the community",
                lambda: acts.tabulate(acts.selected()),
                keys=("Shift+W",),
                icon="table",
            ),
            of_whole(
                "community.rename",
                "Rename the community…",
                lambda: acts.ask_to_rename(acts.selected()[0]),
                icon="rename-outline",
            ),
            of_whole(
                "community.fold",
                "Fold or unfold the community",
                lambda: acts.toggle_fold(acts.selected()),
                keys=("Q",),
                icon="arrow-collapse",
            ),
            declare(
                "community.fold_all",
                "Fold or unfold all communities",
                acts.toggle_all,
                keys=("Shift+Q",),
                on_canvas=True,
                enabled=lambda: len(view.graph.edges) > 0,
            ),
        ]
