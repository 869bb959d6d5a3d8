from collections.abc import Sequence

from khive_desktop.model.highlights import HIGHLIGHT
from khive_desktop.model.ontology import EndpointRule
from khive_desktop.model.records import Proposal
from khive_desktop.model.relations import PLAIN_LINK
from khive_desktop.model.values import Json
from khive_desktop.packs.desktop import agents, attachments, properties, views
from khive_desktop.packs.desktop.bulk import verbs as bulk
from khive_desktop.packs.desktop.curation import merging, reclassify
from khive_desktop.packs.desktop.curation import selections as curation
from khive_desktop.packs.desktop.duplicates import verbs as duplicates
from khive_desktop.packs.desktop.health import pack_rules
from khive_desktop.packs.desktop.health import verbs as health
from khive_desktop.packs.desktop.history import erasing, trash
from khive_desktop.packs.desktop.history import steps as history
from khive_desktop.packs.desktop.measures.verbs import measures
from khive_desktop.packs.desktop.pages import open_links
from khive_desktop.packs.desktop.pages import verbs as pages
from khive_desktop.packs.desktop.pages.files import verbs as page_files
from khive_desktop.packs.desktop.pages.folders import verbs as folders
from khive_desktop.packs.desktop.pages.folders.following import follow_names
from khive_desktop.packs.desktop.pdfs import verbs as pdfs
from khive_desktop.packs.desktop.promotion import verbs as promotion
from khive_desktop.packs.desktop.repositories import verbs as repositories
from khive_desktop.packs.desktop.review import verbs as review
from khive_desktop.packs.desktop.review.feedback import feedback_on
from khive_desktop.packs.desktop.suggestions import verbs as suggestions
from khive_desktop.packs.desktop.transfer import sample
from khive_desktop.packs.desktop.transfer import verbs as transfer
from khive_desktop.packs.desktop.transfer.canvas import import_canvas
from khive_desktop.packs.desktop.transfer.libraries import verbs as libraries
from khive_desktop.packs.desktop.transfer.page_export import export_page
from khive_desktop.packs.desktop.words import verbs as words
from khive_desktop.runtime.pack import Call, Pack
from khive_desktop.store.transaction import Transaction


class DesktopPack(Pack):
    name = "desktop"
    requires = ("kg",)
    note_kinds = (HIGHLIGHT,)
    endpoint_rules = (EndpointRule(PLAIN_LINK, "*", "*"),)
    validation_rules = pack_rules.RULES
    followers = (follow_names,)
    handlers = (
        history.undo,
        history.redo,
        history.history,
        *transfer.HANDLERS,
        merging.merge_many,
        merging.merge_groups,
        reclassify.reclassify,
        trash.restore_many,
        erasing.erase,
        *words.HANDLERS,
        *promotion.HANDLERS,
        curation.tag,
        curation.delete_many,
        views.name_view,
        views.lock_view,
        views.delete_view,
        sample.add_sample,
        *bulk.HANDLERS,
        *properties.HANDLERS,
        *review.HANDLERS,
        *agents.HANDLERS,
        *attachments.HANDLERS,
        *duplicates.HANDLERS,
        measures,
        *folders.HANDLERS,
        *libraries.HANDLERS,
        *pages.HANDLERS,
        *open_links.HANDLERS,
        *suggestions.HANDLERS,
        *pdfs.HANDLERS,
        *page_files.HANDLERS,
        export_page,
        import_canvas,
        *health.HANDLERS,
        *repositories.HANDLERS,
    )

    def warnings_about(self, tx: Transaction, call: Call, proposal: Proposal) -> Sequence[Json]:
        return list(feedback_on(tx, call, proposal))
