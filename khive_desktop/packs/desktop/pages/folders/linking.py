"""Resolves the links of the pages that a step has touched, and of those whose links may now lead elsewhere."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from functools import cache, partial

from khive_desktop.formats.markdown import Page
from khive_desktop.model.ontology import Ontology
from khive_desktop.model.pages import is_placeholder, link_key, without_notion_ids
from khive_desktop.model.records import Entity, Provenance, is_live
from khive_desktop.model.values import Json, full_id, name_key
from khive_desktop.packs.desktop.adoption import Adoption
from khive_desktop.packs.desktop.pages.folders.absorbing import absorb
from khive_desktop.packs.desktop.pages.folders.edges import PageEdges
from khive_desktop.packs.desktop.pages.folders.entities import PageEntities, placeholder_named
from khive_desktop.packs.desktop.pages.folders.keys import offer_keys
from khive_desktop.packs.desktop.pages.folders.namesakes import Namesakes, is_real, names_of_entity, names_tried
from khive_desktop.packs.desktop.pages.folders.rows import (
    Draft,
    is_gone,
    is_placeholder_row,
    is_present_page,
    is_written_here,
    placeholder_key,
    with_fields,
)
from khive_desktop.packs.desktop.pages.folders.targets import FileIndex, Wanted, last_part, papers_in
from khive_desktop.store import folders
from khive_desktop.store.reader import Reader
from khive_desktop.store.tables import PROVENANCE
from khive_desktop.store.transaction import Transaction

_PROGRESS_PAGES = 500


def with_links(row: Provenance, page: Page) -> Provenance:
    links = list(dict.fromkeys(Wanted.in_file(link, row.key) for link in page.links if link.target))
    wants = {last_part(reading.file_name) for link in links for reading in link.readings(row.key)}
    return with_fields(row, links=list(map(list, links)), wants=sorted(wants))


def entity_named(draft: Draft, namespace: str, name: str) -> Entity | None:
    """Of namesakes the oldest, and a placeholder last."""
    named = draft.entities_named(name) or draft.entities_spelt_like(name) or draft.entities_named(last_part(name))
    here = (entity for entity in named if entity.namespace == namespace)
    return min(here, key=lambda entity: (is_placeholder(entity), entity.seq), default=None)


class _Facts:
    """Answers the questions whose answers a row keeps in `assumed`."""

    def __init__(self, draft: Draft) -> None:
        self._draft = draft
        self._papers = cache(partial(papers_in, draft))

    def answer(self, question: str) -> str | None:
        topic, _, subject = question.partition(" ")
        if topic == "survivor":
            entity = self._draft.survivor(subject)
            return entity.id if entity else None
        namespace, _, name = subject.partition(" ")
        if topic == "paper":
            return self._papers(namespace).get(name)
        # Only rows of an earlier version ask for a name here.
        return next((entity.id for entity in Namesakes(self._draft).named(namespace, link_key(name))), None)

    def outdated(self) -> list[Provenance]:
        rows = map(self._draft.now, folders.rows_with_assumptions(self._draft.reader))
        return [row for row in rows if any(self.answer(q) != was for q, was in row.fields.get("assumed", {}).items())]


def has_outdated_links(reader: Reader) -> bool:
    return bool(_Facts(Draft(reader)).outdated())


def relink(tx: Transaction, ontology: Ontology) -> None:
    """Follows up what has happened outside the pages, such as the import of papers that they cite."""
    Linking(tx, ontology).finish()


class Linking:
    """One step's work on pages: change them through `entities`, say so with `touch`, then `finish`."""

    def __init__(self, tx: Transaction, ontology: Ontology, *, absorbs: bool = True) -> None:
        self._tx = tx
        self._ontology = ontology
        self.draft = Draft(tx)
        self.words = Adoption(tx, ontology)
        self.entities = PageEntities(tx, ontology, self.words, self.draft)
        self.fates: Counter[str] = Counter()
        self.placeholders: set[str] = set()
        self._facts = _Facts(self.draft)
        self._namesakes = Namesakes(self.draft)
        self._absorbs = absorbs
        #: The placeholders that the user has added to, each with the entity that its links now mean.
        self._absorbed: dict[str, str] = {}
        self._has_additions = cache(self._look_for_additions)
        self._touched: dict[int, Provenance] = {}
        self._names: dict[str, set[str]] = defaultdict(set)
        self._moved: set[str] = set()
        self._indexes: dict[str, tuple[FileIndex, FileIndex]] = {}
        self._placeholder_rows: dict[tuple[str, str], Provenance] = {}

    def touch(self, row: Provenance, names: Sequence[str] = ()) -> None:
        """`names` are those by which other pages may now reach it, or no longer."""
        self._touched[row.seq] = self.draft.put(row)
        if names:
            self._names[row.source].update(names)
            self._moved.add(row.entity_id)

    def go_over(self, rows: Iterable[Provenance]) -> None:
        """Resolves the links of these stored rows again, and finishes."""
        for row in rows:
            self.touch(self.draft.now(row))
        self.finish()

    def finish(self) -> None:
        tx = self._tx
        draft = self.draft
        draft.write(tx, rows=False)
        # An entity that comes, goes or changes its kind does so under the names of all the files merged into it.
        for row in draft.rows_of(entity.id for each in self._moved if (entity := draft.survivor(each))):
            self._names[row.source].update(row.fields.get("names", ()))
        found = [
            row for s, names in self._names.items() if names for row in folders.rows_listing(tx, s, "wants", names)
        ]
        every = (*self._touched.values(), *found, *self._facts.outdated())
        rows = sorted({row.seq: draft.now(row) for row in every}.values(), key=lambda row: row.seq)
        if rows:
            tx.refresh_names()
        led_to = {target for row in rows for target in row.fields.get("targets", {}).values()}
        draft.load_entities([*led_to, *(row.entity_id for row in rows)])
        offer_keys(self.words, rows)
        edges = PageEdges(tx, self._ontology, self.words, draft, rows)
        self._index(rows)
        for done, row in enumerate(rows):
            if done and done % _PROGRESS_PAGES == 0:
                tx.progress("Linking pages", done / len(rows))
            self._link(row, edges)
        edges.withdraw()
        self.fates += edges.fates
        draft.write(tx, rows=False)
        self._retire(led_to - {target for row in rows for target in draft.now(row).fields.get("targets", {}).values()})
        draft.write(tx, rows=True)
        if self._absorbed:
            self._absorb(rows)

    def _absorb(self, rows: Sequence[Provenance]) -> None:
        """The links have kept to these placeholders, so their edges move with the rest, and stay the same edges."""
        tx = self._tx
        for placeholder_id, entity_id in self._absorbed.items():
            absorb(tx, self._ontology, placeholder_id, entity_id)
        waiting = (row.seq for row in rows if self._absorbed.keys() & row.fields.get("targets", {}).values())
        Linking(tx, self._ontology, absorbs=False).go_over(tx.records(PROVENANCE, waiting))

    def _index(self, rows: Sequence[Provenance]) -> None:
        """Loads the files that these rows' links may lead to: those that are there, and those that have gone."""
        for source in {row.source for row in rows if not is_written_here(row)}:
            wants = {name for row in rows if row.source == source for name in row.fields.get("wants", ())}
            stored = folders.rows_listing(self._tx, source, "names", wants) if wants else []
            files = {row.seq: self.draft.now(row) for row in (*stored, *rows) if row.source == source}.values()
            self.draft.load_entities(row.entity_id for row in files)
            owned = [(row, entity) for row in files if (entity := self.draft.survivor(row.entity_id))]
            self._indexes[source] = (
                FileIndex(row for row, _ in owned if is_present_page(row)),
                FileIndex(row for row, entity in owned if is_gone(row) and is_live(entity)),
            )

    def _link(self, row: Provenance, edges: PageEdges) -> None:
        source = self.draft.survivor(row.entity_id)
        links = [Wanted(*link) for link in row.fields.get("links", ())] if source and not is_gone(row) else []
        links = list(dict.fromkeys(self._as_meant(row, link) for link in links))
        targets: dict[str, str] = {}
        assumed: Json = {}
        sought: set[str] = set()
        for link in links:
            assert source is not None
            if link.key not in targets and (target := self._resolve(row, source, link, assumed, sought)):
                targets[link.key] = target
        before = {} if is_gone(row) else row.fields.get("targets", {})
        targets |= self._still_cited(links, before, targets)
        for entity_id in (row.entity_id, *targets.values()) if links else ():
            if (survivor := self.draft.survivor(entity_id)) and survivor.id != entity_id:
                assumed[f"survivor {entity_id}"] = survivor.id
        resolved = [(targets[link.key], link.label) for link in links if link.key in targets]
        self.fates["skipped"] += len(links) - len(resolved)
        claims = edges.give(row, resolved, {target for key, target in before.items() if key not in targets})
        self.draft.put(with_fields(row, targets=targets, assumed=assumed, sought=sorted(sought))._replace(edges=claims))

    def _as_meant(self, row: Provenance, link: Wanted) -> Wanted:
        if is_written_here(row):
            return link
        *tried, otherwise = link.readings(row.key)
        present, _ = self._indexes[row.source]
        return next((each for each in tried if present.by_path(each, row.key) or present.by_alias(each)), otherwise)

    def _still_cited(self, links: Sequence[Wanted], before: dict[str, str], now: dict[str, str]) -> dict[str, str]:
        """A citation keeps to its paper when a library's keys shift, until the page cites it by its new key."""
        keys = {link.key for link in links if link.target.startswith("@")}
        cited = {key: before[key] for key in keys & before.keys() if before[key] != now.get(key)}
        cited = {key: paper for key, paper in cited.items() if self._is_from_a_library(paper)}
        while True:
            cited_anew = {now.get(key) for key in keys - cited.keys()}
            if cited_anew.isdisjoint(cited.values()):
                return cited
            cited = {key: paper for key, paper in cited.items() if paper not in cited_anew}

    def _is_from_a_library(self, entity_id: str) -> bool:
        paper = self.draft.survivor(entity_id)
        if not (paper and is_live(paper) and paper.properties):
            return False
        # One that has left its library may have given up its key.
        return "source_id" in paper.properties and not paper.properties.keys().isdisjoint(
            {"citation_key", "entry_type"}
        )

    def _resolve(self, row: Provenance, source: Entity, link: Wanted, assumed: Json, sought: set[str]) -> str | None:
        def paper() -> str | None:
            if not link.paper:
                return None
            question = f"paper {source.namespace} {link.paper}"
            answer = assumed[question] = self._facts.answer(question)
            return answer

        if link.style in ("doi", "paper"):
            return paper()
        if is_written_here(row):
            found = self._pinned(row, link, sought) or paper()
        else:
            present, _ = self._indexes[row.source]
            # A note about a paper answers to the paper's key, but only while the paper itself is not here.
            file = present.by_path(link, row.key) or (None if link.paper else present.by_alias(link))
            found = file.entity_id if file else paper()
            if found is None and (file := present.by_alias(link)):
                found = file.entity_id
        return found or self._beyond_the_folder(row, source, link, sought)

    def _pinned(self, row: Provenance, link: Wanted, sought: set[str]) -> str | None:
        """A link in the store keeps to the entity that it first led to, whatever that is called now, or gives an id."""
        pinned: str = row.fields.get("targets", {}).get(link.key) or full_id(link.target) or ""
        entity = self.draft.survivor(pinned) if pinned else None
        if entity is None or is_placeholder(entity) or link.entity_name in row.fields.get("verdicts", ()):
            return None
        # As when it was first found, so that resolving it again changes nothing.
        sought.update([entity.id, *names_tried(row, link)])
        # One that was renamed keeps its links in the trash, as no name would lead them back when it is restored.
        is_renamed = not link.paper and link.entity_name not in {entity.id, *names_of_entity(entity)}
        return pinned if is_live(entity) or is_renamed else None

    def _beyond_the_folder(self, row: Provenance, source: Entity, link: Wanted, sought: set[str]) -> str | None:
        search = self._namesakes.search(row, source.namespace, link)
        sought |= search.sought
        if search.candidates and not search.is_by_verdict and (adopted := self._adopted(row, link)):
            sought.add(adopted[1].id)
            return adopted[0]
        if search.meant:
            return self._kept_to_absorb(row, link, search.meant) or search.meant.id
        if not search.candidates and (last := self._last_resort(row, source, link)):
            return last
        return self._placeholder(row, source, link) if link.needs_placeholder else None

    def _adopted(self, row: Provenance, link: Wanted) -> tuple[str, Entity] | None:
        """The link's placeholder and what it is now, if the user has merged it, or made more of it."""
        key = placeholder_key(name_key(link.placeholder_name))
        for held in map(self.draft.now, folders.rows_at(self._tx, row.source, [key])):
            entity = self.draft.survivor(held.entity_id)
            if held.key == key and entity and is_real(entity):
                return held.entity_id, entity
        return None

    def _kept_to_absorb(self, row: Provenance, link: Wanted, meant: Entity) -> str | None:
        """The placeholder to which the link has led so far, if the user has added to it."""
        before: str | None = row.fields.get("targets", {}).get(link.key)
        if not (before and self._absorbs and before != meant.id and self._has_additions(before)):
            return None
        self._absorbed.setdefault(before, meant.id)
        return before

    def _look_for_additions(self, placeholder_id: str) -> bool:
        entity = self.draft.survivor(placeholder_id)
        if not (entity and entity.id == placeholder_id and is_live(entity) and is_placeholder(entity)):
            return False
        return self.entities.has_additions(entity, self.draft.rows_of([entity.id]))

    def _last_resort(self, row: Provenance, source: Entity, link: Wanted) -> str | None:
        """For a file, what the user has kept of one that is gone. In the store, any placeholder that fits."""
        if not is_written_here(row):
            file = self._indexes[row.source][1].by_path(link, row.key)
            return file.entity_id if file else None
        before: str | None = row.fields.get("targets", {}).get(link.key)
        entity = self.draft.survivor(before) if before else None
        if entity and is_live(entity) and is_placeholder(entity) and not link.paper:
            return before
        namesake = entity_named(self.draft, source.namespace, link.name)
        return namesake.id if namesake and is_placeholder(namesake) else None

    def _placeholder(self, linking: Provenance, source: Entity, link: Wanted) -> str:
        name = link.placeholder_name
        place = (linking.source, placeholder_key(name_key(name)))
        if place not in self._placeholder_rows:
            stored = folders.rows_at(self._tx, linking.source, [place[1]])
            row = self.draft.now(stored[0]) if stored else None
            # Since this step began, a file may have taken the stored row over.
            row = row if row and row.key == place[1] else self.entities.new_row(*place)
            entity = self.draft.survivor(row.entity_id) if row.entity_id else None
            if entity is None or (is_gone(row) and not is_live(entity)):
                with self._tx.acting_as(namespace=source.namespace):
                    row = self.entities.give(row, placeholder_named(without_notion_ids(name)))
            self._placeholder_rows[place] = self.draft.put(with_fields(row, gone=None)) if is_gone(row) else row
        self.placeholders.add(entity_id := self._placeholder_rows[place].entity_id)
        return entity_id

    def _retire(self, entity_ids: set[str]) -> None:
        """Takes away those of these entities that are placeholders to which no page links any more."""
        draft = self.draft
        unwanted = []
        for row in map(draft.now, folders.rows_of_entities(self._tx, entity_ids)):
            if is_placeholder_row(row) and not is_gone(row) and (entity := draft.survivor(row.entity_id)):
                pages = draft.rows_of(folders.sources_of_edges_at(self._tx, entity.seq))
                if not any(row.entity_id in page.fields.get("targets", {}).values() for page in pages):
                    unwanted.append(row)
        self.entities.take_away(unwanted)
