"""Brings the store into line with a listing of a folder, as one step."""

from collections import Counter
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from khive_desktop.formats.markdown import Page, name_of_file, name_of_page, parse_page, without_suffix
from khive_desktop.model.errors import REFUSALS, InvalidInput
from khive_desktop.model.ontology import KindMeant, Ontology
from khive_desktop.model.records import Provenance, counted, is_live
from khive_desktop.model.values import Json, name_key
from khive_desktop.model.workspaces import fitted_to
from khive_desktop.packs.desktop.adoption import names_by_sort
from khive_desktop.packs.desktop.fates import account
from khive_desktop.packs.desktop.pages.folders import conflicts, disk
from khive_desktop.packs.desktop.pages.folders.disk import Listing
from khive_desktop.packs.desktop.pages.folders.entities import given_by
from khive_desktop.packs.desktop.pages.folders.folder import DEFAULT_KIND, Folder, kind_for
from khive_desktop.packs.desktop.pages.folders.linking import Linking, with_links
from khive_desktop.packs.desktop.pages.folders.renames import Renames, Version
from khive_desktop.packs.desktop.pages.folders.rows import is_gone, placeholder_key, with_fields
from khive_desktop.packs.desktop.pages.folders.targets import answers_of, last_part, names_of
from khive_desktop.store import folders
from khive_desktop.store.folders import SeenFile
from khive_desktop.store.reader import Reader
from khive_desktop.store.transaction import Transaction

_PROGRESS_FILES = 200


class Known(NamedTuple):
    """What the store has of a folder: how its files last looked, and the digests of those present and gone."""

    seen: dict[str, SeenFile]
    present: dict[str, str]
    gone: dict[str, str]

    @classmethod
    def read(cls, reader: Reader, folder: Folder) -> "Known":
        digests = folders.digests(reader, folder.source).items()
        present = {path: digest for path, (digest, has_gone) in digests if not has_gone}
        gone = {path: digest for path, (digest, has_gone) in digests if has_gone}
        return cls(folders.seen_files(reader, folder.source), present, gone)

    def to_read(self, listing: Listing) -> list[str]:
        """An undo can change the store without the files changing, so the digests are compared too."""
        return [
            path
            for path, stamp in listing.files.items()
            if not (seen := self.seen.get(path))
            or not disk.is_unchanged(stamp, seen.stamp)
            or seen.digest not in ("", self.present.get(path))
        ]

    def missing(self, listing: Listing) -> list[str]:
        return [path for path in self.present if listing.lacks(path)]

    def why_unavailable(self, listing: Listing) -> str | None:
        if "" in listing.closed:
            return f"the folder cannot be opened: {listing.closed[''].lower()}"
        is_emptied = listing.is_whole and self.present and not (listing.files or listing.has_ignored)
        return "the folder holds no Markdown files any more" if is_emptied else None


def report(known: Known, listing: Listing, entities: Counter[str], edges: Counter[str], **more: int) -> Json:
    """`passed_over` is null if only some files were looked at."""
    seen = {path: file for path, file in known.seen.items() if not listing.lacks(path)}
    problems = [(path, line, reason) for path, file in seen.items() for line, reason in file.problems]
    problems += ((path, 0, f"it cannot be opened: {why.lower()}") for path, why in listing.closed.items())
    skipped = sum(not seen[path].digest for path in listing.files if path in seen)
    entities = entities + Counter(skipped=skipped, unchanged=len(listing.files) - skipped - entities.total())
    passed_over = [{"file": path, "reason": reason} for path, reason in listing.passed_over]
    return {
        "pages": len(known.present),
        "entities": account(entities),
        "edges": account(edges),
        **{"renamed": 0, "removed": 0, "placeholders": 0} | more,
        "problems": [{"file": path, "line": line, "reason": reason} for path, line, reason in sorted(problems)],
        "passed_over": passed_over if listing.is_whole else None,
    }


class FolderReading:
    """With `everything`, files are read again even if they have not changed, as when the rules have."""

    def __init__(
        self, tx: Transaction, ontology: Ontology, folder: Folder, listing: Listing, *, everything: bool
    ) -> None:
        self._tx = tx
        self._folder = folder
        self._listing = listing
        self._everything = everything
        self._known = Known.read(tx, folder)
        self._linking = Linking(tx, ontology)
        self._seen: dict[str, SeenFile] = {}
        self._texts: dict[str, str] = {}
        self._names: dict[str, str] = {}
        #: For each conflicting copy, the path of its original.
        self._originals: dict[str, str] = {}
        self._files = {*listing.files, *(path for path in self._known.present if not listing.lacks(path))}
        self._fates: Counter[str] = Counter()

    def run(self) -> Json:
        tx = self._tx
        known = self._known
        listing = self._listing
        source = self._folder.source
        for path in list(listing.files) if self._everything else known.to_read(listing):
            self._read(path)
        stirred = {*filter(self._is_new, self._texts), *known.missing(listing)}
        copies = set(conflicts.possible_copies(stirred, known.present)) & listing.files.keys() if stirred else set()
        for path in sorted(copies - self._seen.keys()):
            self._read(path)
        self._find_conflicts()
        origins = self._origins()
        changed = [p for p in self._texts if self._is_to_take(p) or p in copies or origins.get(p) != p]
        self._names = {path: self._name(path) for path in changed}
        leaving = {*known.missing(listing), *(path for path in changed if path in known.present)} - {*origins.values()}
        keys = {
            *changed,
            *origins.values(),
            *leaving,
            *(key for path in changed for key in self._placeholder_keys(path)),
        }
        rows = {row.key: self._linking.draft.now(row) for row in folders.rows_at(tx, source, keys)}
        self._linking.draft.load_entities(row.entity_id for row in rows.values())
        taken = {path: rows.pop(old) for path, old in origins.items() if path in self._texts and old in rows}
        for done, path in enumerate(changed):
            if done and done % _PROGRESS_FILES == 0:
                tx.progress(f"Reading {self._folder.name}", done / len(changed))
            self._take(path, taken.get(path) or self._placeholder_for(path, rows))
        self._remove([rows[path] for path in sorted(leaving)])
        # A page that another file was moved over keeps its row, under a key that no file can have.
        for row in (self._linking.draft.now(rows[path]) for path in changed if path in rows):
            self._linking.draft.put(with_fields(row, digest=None, names=None)._replace(key=f"{row.key}//{row.seq}"))
        self._linking.finish()
        folders.note_files(tx, source, self._seen, filter(listing.lacks, known.seen))
        renamed = {new: old for new, old in origins.items() if new != old}
        tx.name = self._step_name(changed, renamed, sorted(leaving))
        counts = {"renamed": len(renamed), "removed": len(leaving), "placeholders": len(self._linking.placeholders)}
        result = report(Known.read(tx, self._folder), listing, self._fates, self._linking.fates, **counts)
        return result | names_by_sort(self._linking.words.added)

    def _is_new(self, path: str) -> bool:
        return self._seen[path].digest != self._known.present.get(path)

    def _is_to_take(self, path: str) -> bool:
        """With no stamp of ours, as after the import of a complete export, an earlier version may have read it."""
        earlier = self._known.seen.get(path)
        return self._everything or self._is_new(path) or earlier is None or disk.is_outdated(earlier.stamp)

    def _find_conflicts(self) -> None:
        def text_of(path: str) -> str:
            try:
                return self._texts.get(path) or disk.read_file(self._folder.path, path)[0]
            except (OSError, InvalidInput):
                return ""

        for path in self._texts:
            if original := conflicts.original_of(path, self._files, text_of):
                self._originals[path] = original

    def _name(self, path: str) -> str:
        return name_of_file(path) if path in self._originals else name_of_page(path, self._texts[path])

    def _placeholder_keys(self, path: str) -> list[str]:
        names = (without_suffix(path), last_part(without_suffix(path)), self._names[path], name_of_file(path))
        return [placeholder_key(name_key(" ".join(name.split()))) for name in dict.fromkeys(names)]

    def _read(self, path: str) -> None:
        stamp = self._listing.files[path]
        earlier = self._known.seen.get(path)
        try:
            text, digest = disk.read_file(self._folder.path, path)
        except FileNotFoundError:
            return
        except OSError as error:
            self._seen[path] = SeenFile(
                disk.unsure(stamp), "", [(0, f"it cannot be read: {str(error.strerror).lower()}")]
            )
        except InvalidInput as error:
            self._seen[path] = SeenFile(stamp, "", [(error.details.get("line", 0), f"passed over: {error.reason}")])
        else:
            if path not in self._known.present and folders.was_erased(self._tx, self._folder.source, path, digest):
                self._listing.pass_over(path, "erased for good; it is read again once it changes")
                return
            self._texts[path] = text
            self._seen[path] = SeenFile(stamp, digest, earlier.problems if earlier and earlier.digest == digest else [])

    def _origins(self) -> dict[str, str]:
        """For each file that was read, the path under which the store knows it, if it does."""
        known = self._known

        def version(path: str, digest: str) -> Version:
            seen = known.seen.get(path)
            return Version(digest, seen.stamp if seen and seen.digest == digest else "")

        left = {path: version(path, digest) for path, digest in known.gone.items()}
        left |= {
            path: version(path, known.present[path])
            for path in (*known.missing(self._listing), *self._texts)
            if path in known.present
        }
        come = {path: Version(self._seen[path].digest, self._seen[path].stamp) for path in self._texts}
        # A conflicting copy is often the old file, renamed. What the user has added stays with the original.
        for path, original in self._originals.items():
            if path not in left and original in left:
                del come[path]
        renames = Renames(left, come)
        renames.find(
            Path(self._folder.path), known.present, lambda: folders.texts_in(self._tx, self._folder.source), self._texts
        )
        return renames.found

    def _placeholder_for(self, path: str, rows: dict[str, Provenance]) -> Provenance:
        """A new file takes over the placeholder that stood for it, with its place in views and the user's edges."""
        entities = self._linking.entities
        for key in self._placeholder_keys(path) if rows else ():
            row = rows.pop(key, None)
            entity = row and self._linking.draft.survivor(row.entity_id)
            if row and entity and entity.id == row.entity_id and (is_live(entity) or entities.was_taken_away(entity)):
                return row
        return entities.new_row(self._folder.source, path)

    def _take(self, path: str, before: Provenance) -> None:
        page = parse_page(self._texts[path])
        seen = self._seen[path]
        if original := self._originals.get(path):
            conflicts.flag(page, original, is_there=original in self._files)
        self._seen[path] = seen._replace(problems=page.problems)
        name = self._names[path]
        kind, entity_type, own_kind = self._kind(path, page)
        given = given_by(page, name=name, kind=kind, entity_type=entity_type, own_kind=own_kind)
        if properties := fitted_to(kind, given.get("properties")):
            given["properties"] = properties
        entities = self._linking.entities
        answers = answers_of(path, name, page)
        row = entities.keep_text(entities.give(before._replace(key=path), given), self._texts[path])
        row = with_links(with_fields(row, digest=seen.digest, answers=answers, names=names_of(path, answers)), page)
        is_added = "note" not in before.fields or is_gone(before) or row.entity_id != before.entity_id
        if is_added or row != before:
            self._fates["added" if is_added else "updated"] += 1
        has_moved = is_added or _reach(row) != _reach(before)
        self._linking.touch(row, [*before.fields.get("names", ()), *row.fields["names"]] if has_moved else ())

    def _kind(self, path: str, page: Page) -> KindMeant:
        """The own kind that the file names, as our exports do, or else a rule's. That one may have been removed."""
        choices = [kind_for(self._folder.kinds, path, page)]
        if isinstance(own := page.properties.get("own_kind"), str):
            choices.insert(0, f"{page.properties.get('kind', DEFAULT_KIND)}/{own}")
        for choice in choices:
            # A word that has another base by now is still the one that is meant.
            for spelling in (choice, choice.partition("/")[2]):
                with suppress(*REFUSALS):
                    return self._linking.words.chosen_kind(spelling)
        return KindMeant(DEFAULT_KIND)

    def _remove(self, rows: list[Provenance]) -> None:
        self._linking.entities.take_away(rows)
        for row in rows:
            self._linking.touch(self._linking.draft.now(row), row.fields["names"])

    def _step_name(self, changed: list[str], renamed: dict[str, str], removed: list[str]) -> str:
        if len(changed) + len(removed) > 1:
            return f"Read {counted(len(changed) + len(removed), 'changed file')} of {self._folder.name}"
        if renamed:
            return "Rename {1} to {0}".format(*next(iter(renamed.items())))
        return f"Read {changed[0]}" if changed else f"Remove {removed[0]}" if removed else "Update the links of pages"


def _reach(row: Provenance) -> list[object]:
    """All that decides whether, and by which relations, other pages' links lead here."""
    given = row.fields["given"]
    return [row.key, row.fields["answers"], given["kind"], given.get("entity_type")]
