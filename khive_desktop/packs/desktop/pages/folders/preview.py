"""A quick look at a folder before it is added: what is in it, and what to suggest."""

import re
from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from unicodedata import normalize

from khive_desktop.formats.markdown import Page, parse_page
from khive_desktop.model.errors import InvalidInput
from khive_desktop.model.pages import without_notion_ids
from khive_desktop.packs.desktop.pages.folders import disk
from khive_desktop.packs.desktop.pages.folders.folder import KindRule, kind_for, listed
from khive_desktop.packs.desktop.pages.folders.templates import folders_above, template_folders

# Enough to show a large folder's tags and properties, and few enough to read while a dialog opens.
_SAMPLED_FILES = 400
_SAMPLED_CHARACTERS = 20_000
_CLASSING_KEYS = ("type", "kind", "class", "category", "categories")
_KIND_WORDS = {
    "person": ("person", "people", "persons", "contact", "contacts", "author", "authors"),
    "org": ("company", "companies", "org", "orgs", "organisation", "organisations", "organization", "organizations"),
    "project": ("project", "projects"),
    "concept": ("concept", "concepts", "topic", "topics", "glossary"),
    "dataset": ("dataset", "datasets"),
}


def pattern_for(folder: str) -> str:
    return "/" + re.sub(r"([\[\]*?\\])", r"\\\1", folder) + "/"


@dataclass(frozen=True)
class Preview:
    """`pages` are all the files, or an even sample of them. `templates` are folders with their numbers of files."""

    listing: disk.Listing
    pages: dict[str, Page]
    templates: dict[str, int]

    @property
    def is_sampled(self) -> bool:
        return len(self.listing.files) > _SAMPLED_FILES

    def kept(self, ignore: Sequence[str]) -> set[str]:
        spec = disk.ignoring(ignore)
        return {path for path in self.listing.files if not spec.match_file(normalize("NFC", path))}

    def groups(self) -> list[tuple[str, str]]:
        """What a kind could be given by, and the value: the commonest first."""
        counts: Counter[tuple[str, str]] = Counter()
        for path, page in self.pages.items():
            if self.templates.keys().isdisjoint(folders_above(path)):
                counts.update(("folder", folder) for folder in folders_above(path))
                counts.update(("tag", tag) for tag in page.tags)
                classing = ((key, value) for key, value in page.properties.items() if key.lower() in _CLASSING_KEYS)
                counts.update(("property", f"{key}={item}") for key, value in classing for item in listed(value))
        return [group for group, _ in counts.most_common()]

    def suggested_rules(self) -> list[KindRule]:
        """Only those that decide the kind of a file which the ones before them do not."""
        rules: list[KindRule] = []
        undecided = dict(self.pages)
        for by, value in self.groups():
            word = re.split(r"[/=]", without_notion_ids(value).lower())[-1].strip("0123456789 ._-")
            for kind in (kind for kind, words in _KIND_WORDS.items() if word in words):
                rule = KindRule.parse({"by": by, "value": value, "kind": kind})
                matched = {path for path, page in undecided.items() if rule.matches(path, page)}
                rules += [rule] * any(self.templates.keys().isdisjoint(folders_above(path)) for path in matched)
                undecided = {path: page for path, page in undecided.items() if path not in matched}
        return rules

    def kinds(self, kept: set[str], rules: list[KindRule]) -> Counter[str]:
        """How many of the `kept` files get each kind; an estimate if the folder was sampled."""
        counts = Counter(kind_for(rules, path, page) for path, page in self.pages.items() if path in kept)
        scale = len(kept) / counts.total() if self.is_sampled and counts else 1
        return Counter({kind: round(count * scale) for kind, count in counts.items()})


def look_at(root: str) -> Preview:
    listing = disk.list_folder(root, ())
    if "" in listing.closed:
        raise InvalidInput(f"the folder cannot be opened: {listing.closed[''].lower()}", field="path")
    pages = {}
    for path in sorted(listing.files)[:: len(listing.files) // (_SAMPLED_FILES + 1) + 1]:
        with suppress(OSError, InvalidInput):
            pages[path] = parse_page(disk.read_file(root, path)[0][:_SAMPLED_CHARACTERS])
    return Preview(listing, pages, template_folders(root, listing.files))
