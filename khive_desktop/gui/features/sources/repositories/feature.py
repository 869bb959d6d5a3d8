"""Repositories in the window."""

from functools import partial

from khive_desktop.gui.features.sources.repositories.dialog import RepositoryDialog
from khive_desktop.gui.features.sources.repositories.history import HistoryDialog
from khive_desktop.gui.shell.commands import Command
from khive_desktop.gui.shell.feature import Feature


class RepositoriesFeature(Feature):
    def commands(self) -> list[Command]:
        declare = partial(Command, menu="File", section="git")
        commands = [declare("repository.open", "Graph in a git repository…", self._open, icon="source-branch")]
        if self.session.has_pack("git"):
            commands.append(declare("git.digest", "Import git history…", self._digest, icon="git"))
        return commands

    def _open(self) -> None:
        RepositoryDialog(self.shell.parent, self.session).open()

    def _digest(self) -> None:
        HistoryDialog(self.shell.parent, self.session, self.shell.requests.show_record.emit).open()
