"""The command that opens the dialog of own kinds and relations."""

from khive_desktop.gui.features.words.dialog import WordsDialog
from khive_desktop.gui.shell.commands import Command
from khive_desktop.gui.shell.feature import Feature


class WordsFeature(Feature):
    pack = "desktop"

    def commands(self) -> list[Command]:
        return [
            Command("words.manage", "Kinds and relations…", self._open, "Curate", "words", icon="shape-plus-outline")
        ]

    def _open(self) -> None:
        WordsDialog(self.shell.parent, self.session).open()
