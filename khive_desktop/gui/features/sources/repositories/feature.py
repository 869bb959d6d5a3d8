"""Repositories in the window."""

from khive_desktop.gui.features.sources.repositories.dialog import RepositoryDialog
from khive_desktop.gui.features.sources.repositories.history import HistoryDialog
from khive_desktop.gui.shell.commands import Command
from khive_desktop.gui.shell.feature import Feature


class RepositoriesFeature(Feature):
    def commands(self) -> list[Command]:
        commands = [
            Command("repository.open", "Graph in a git repository…", self._open, "File", "git", icon="source-branch")
        ]
        if self.session.has_pack("git"):
            commands.append(Command("git.digest", "Import git history…", self._digest, "File", "git", icon="git"))
        return commands

    def _open(self) -> None:
        RepositoryDialog(self.shell.parent, self.session).open()

    def _digest(self) -> None:
        HistoryDialog(self.shell.parent, self.session, self.shell.requests.show_record.emit).open()
