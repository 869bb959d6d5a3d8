"""Suggested links, wherever they are shown."""

from functools import partial

from khive_desktop.gui.api import suggestions as api
from khive_desktop.gui.api.suggestions import Offer
from khive_desktop.gui.features.inbox.rounds import Rounds
from khive_desktop.gui.features.inbox.suggested.pane import SuggestedPane
from khive_desktop.gui.features.inbox.suggested.section import SuggestedSection
from khive_desktop.gui.features.inbox.waiting import Waiting
from khive_desktop.gui.shell.commands import Command
from khive_desktop.gui.shell.feature import Feature, Shell
from khive_desktop.gui.shell.slots import InspectorSection
from khive_desktop.model.pdfs import PdfPlace
from khive_desktop.model.records import quoted


class SuggestedLinksFeature(Feature):
    pack = "desktop"

    def __init__(self, shell: Shell) -> None:
        super().__init__(shell)
        self.offers = Waiting(self.session, partial(api.best, self.session))
        self.tab = shell.places.place("Inbox", "inbox").add_tab("Suggested", self._build)
        self.sections: list[SuggestedSection] = []
        self._is_on_map = False
        self._inspected = self._section()
        shell.offers.inspector_sections.append(InspectorSection(self._inspected, before="edges"))
        shell.offers.page_sections.append(self._section)
        shell.requests.inspected.connect(self._inspected.show_for)
        self._inspected.listed.connect(self._draw)
        self.offers.changed.connect(self._listed)
        self.session.changed.connect(self._keep_the_map_up)
        api.follow_pdf_reading(self.session, self._pdfs_read)
        self._rounds = Rounds(self.session, self._make_round)

    def commands(self) -> list[Command]:
        curate = partial(Command, menu="Curate", section="review")
        return [
            curate("suggested.review", "Review suggested links", self._show),
            curate("suggested.here", "Suggest links for this", self._suggest_here, enabled=lambda: bool(self._here)),
            Command(
                "suggested.on_map",
                "Suggested links on the map",
                self._toggle_on_map,
                "View/Panels",
                "suggested",
                checked=lambda: self._is_on_map,
            ),
        ]

    def withdraw(self) -> None:
        self._rounds.stop()
        self.offers.watch(False)
        self._is_on_map = False
        for section in self.sections:
            section.show_for(None)

    def _build(self) -> SuggestedPane:
        return SuggestedPane(self.session, self.offers, self._open_source)

    def _section(self) -> SuggestedSection:
        section = SuggestedSection(self.session)
        section.chosen.connect(self.shell.requests.follow_record)
        self.sections.append(section)
        return section

    async def _make_round(self) -> None:
        await api.learn_again_if_worn(self.session)
        await self.offers.keep_up()

    def _pdfs_read(self) -> None:
        """Their text comes with no step."""
        if self.offers.listed is not None and not api.is_reading_pdfs(self.session):
            self.session.background.again(self, self.offers.keep_up)

    def _listed(self) -> None:
        self.tab.show_count(len(self.offers.listed or ()))
        self._draw()
        for section in self.sections:
            section.refresh()

    def _show(self) -> None:
        self.tab.open()

    @property
    def _here(self) -> SuggestedSection | None:
        """That of the open page, or else of the selected record."""
        return next((section for section in self.sections[::-1] if section.entity and section.is_in_sight), None)

    async def _suggest_here(self) -> None:
        if (section := self._here) and (entity := section.entity):
            self.session.say("Looking for links…")
            await section.learn()
            self.session.say("A accepts, R rejects" if section.offers else f"No link is suggested for {quoted(entity)}")
            if section.offers:
                section.take_keyboard()

    def _open_source(self, offer: Offer) -> None:
        if pdf := offer.suggestion.pdf:
            content_ref, page = pdf
            self.shell.requests.open_pdf.emit(PdfPlace(offer.source.seq, page, file=content_ref))
            return
        self.session.view.select([offer.source.seq])
        if self.session.graph.has_page(offer.source.seq):
            self.shell.commands.refresh()
            self.shell.commands.run("page.open")

    async def _toggle_on_map(self) -> None:
        self._is_on_map = not self._is_on_map
        self.shell.commands.refresh()
        self._draw()
        if self._is_on_map:
            await self.offers.keep_up()
            if self.offers.listed == []:
                self.session.say("No links are suggested for the graph as a whole")

    def _keep_the_map_up(self) -> None:
        if self._is_on_map:
            self.session.background.again(self, self.offers.keep_up)

    def _draw(self) -> None:
        offers = [*(self.offers.listed or ()), *self._inspected.offers] if self._is_on_map else []
        self.shell.requests.suggest_edges.emit({(offer.source.seq, offer.target.seq) for offer in offers})
