"""All the verbs of this subject."""

from khive_desktop.packs.desktop.bulk import cells

HANDLERS = (*cells.HANDLERS,)
