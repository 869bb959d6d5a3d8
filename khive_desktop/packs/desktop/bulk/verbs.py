"""All the verbs of this subject."""

from khive_desktop.packs.desktop.bulk import cells, clusters, linking, texts

HANDLERS = (*cells.HANDLERS, *texts.HANDLERS, *clusters.HANDLERS, *linking.HANDLERS)
