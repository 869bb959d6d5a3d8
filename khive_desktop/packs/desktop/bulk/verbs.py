"""All the verbs of this subject."""

from khive_desktop.packs.desktop.bulk import cells, clusters, kinds, linking, texts

HANDLERS = (*cells.HANDLERS, *texts.HANDLERS, *clusters.HANDLERS, *linking.HANDLERS, kinds.change_kinds)
