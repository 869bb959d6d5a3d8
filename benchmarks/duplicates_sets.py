"""Tables with known duplicates: the public ones, and model-labelled ones made here by corrupting records."""

import csv
import gzip
import html
import json
import random
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from functools import partial
from itertools import combinations, product
from pathlib import Path
from string import ascii_lowercase, ascii_uppercase
from typing import Any

from rapidfuzz.fuzz import ratio

from benchmarks.graphs import data_folder

Pair = frozenset[str]
Row = dict[str, Any]


@dataclass(frozen=True)
class LabelledSet:
    """`imports` holds the arguments of each `desktop.import`. `pairs` are the true ones, by row id."""

    imports: list[dict[str, Any]]
    pairs: set[Pair] = field(default_factory=set)


def pairs_in(groups: Iterable[Iterable[str]]) -> set[Pair]:
    return {frozenset(pair) for group in groups for pair in combinations(group, 2)}


def _table(path: str, encoding: str = "utf-8") -> list[dict[str, str]]:
    with (data_folder() / "duplicates" / path).open(encoding=encoding, newline="") as file:
        return list(csv.DictReader(file, skipinitialspace=True))


def _public(gold: str, *imports: tuple[list[str], dict[str, Any]]) -> LabelledSet:
    folder = (data_folder() / "duplicates" / gold).parent
    arguments = [{"paths": [str(folder / name) for name in names], **options} for names, options in imports]
    return LabelledSet(arguments, pairs_in(row.values() for row in _table(gold)))


def dblp_acm(folder: Path) -> LabelledSet:
    return _public("dblp-acm/DBLP-ACM_perfectMapping.csv", (["DBLP2.csv"], {"encoding": "latin-1"}), (["ACM.csv"], {}))


def febrl(folder: Path) -> LabelledSet:
    return _public("febrl3/matches.csv", (["dataset3.csv"], {"id_column": "rec_id"}))


def fodors_zagats(folder: Path) -> LabelledSet:
    tables = ["fodors.csv", "zagats.csv"]
    return _public("fodors-zagats/matches_fodors_zagats.csv", (tables, {"ignore_columns": ["class"]}))


def _written(folder: Path, tables: Sequence[list[tuple[int, Row]]], chance: random.Random) -> LabelledSet:
    """Each row comes with the number of the thing that it describes, which is not written."""
    same: dict[int, list[str]] = {}
    paths = [folder / f"table{number}.csv" for number in range(len(tables))]
    for path, rows in zip(paths, tables, strict=True):
        chance.shuffle(rows)
        with path.open("w", encoding="utf-8", newline="") as file:
            writer = csv.DictWriter(file, ["id", *rows[0][1]])
            writer.writeheader()
            for line, (thing, row) in enumerate(rows):
                writer.writerow({"id": f"{path.stem}-{line}", **row})
                same.setdefault(thing, []).append(f"{path.stem}-{line}")
    return LabelledSet([{"paths": list(map(str, paths))}], pairs_in(same.values()))


class _Noise(random.Random):
    def maybe(self, chance: float, value: Any) -> Any:
        return value if self.random() < chance else ""

    def typo(self, text: str, chance: float = 1.0) -> str:
        if len(text) < 4 or self.random() >= chance:
            return text
        at, letter = self.randrange(1, len(text) - 1), self.choice(ascii_lowercase)
        slips = (text[at + 1 :], letter + text[at:], letter + text[at + 1 :], text[at + 1] + text[at] + text[at + 2 :])
        return text[:at] + self.choice(slips)

    def word(self) -> str:
        return "".join(self.choice("bcdfgklmnprstvz") + self.choice("aeiou") for _ in range(self.randint(2, 4)))

    def skewed(self, items: Sequence[Any]) -> Any:
        return items[int(len(items) * self.random() ** 2.5)]


def _joined(*parts: Any) -> str:
    return " ".join(str(part) for part in parts if part)


_GOODS = (
    "digital camera/camcorder/LCD TV/plasma HDTV/cordless phone/laser printer/ink cartridge/microwave oven/dishwasher/"
    "gas range/headphones/speaker system/AV receiver/GPS navigator/memory card/hard drive/wireless router/keyboard/"
    "laptop case/battery pack/wall mount/vacuum cleaner/coffee maker/DVD player/zoom lens/air conditioner"
)
_FEATURES = (
    "wireless/portable/compact/stainless steel/digital/high speed/built-in/Bluetooth/USB 2.0/1080p/widescreen/slim/"
    "rechargeable/energy star/dual band/noise cancelling/remote control/touch screen/heavy duty/universal/HDMI/stereo"
)
_COLOURS = {"Black": "BK", "White": "WH", "Silver": "SL", "Red": "RD", "Blue": "BL", "Pink": "PK"}
_SALES_TALK = ("New", "Retail", "Series", "with Warranty", "Free Shipping", "1 Pack", "Genuine", "for Home and Office")


def _catalogue(noise: _Noise, size: int) -> list[Row]:
    """Families of products that differ only in model, size or colour."""
    brands, things = [noise.word().title() for _ in range(size // 25)], list[Row]()
    while len(things) < size:
        family = {"brand": noise.skewed(brands), "good": noise.choice(_GOODS.split("/"))}
        family |= {"line": noise.maybe(0.6, noise.word().title()), "features": noise.sample(_FEATURES.split("/"), 5)}
        prefix, number = "".join(noise.choices(ascii_uppercase, k=noise.randint(2, 3))), noise.randint(10, 900)
        unit, price = noise.choice(("GB", " inch", "W", "MP", " ft")), noise.lognormvariate(4.7, 1)
        for step in range(noise.choice((1, 1, 1, 2, 3, 5))):
            model = {"size": f"{noise.choice((2, 4, 8, 10, 16, 22, 32, 40, 52))}{unit}", "price": price * 1.2**step}
            colours = noise.sample(list(_COLOURS), noise.choice((1, 1, 1, 2, 3)))
            for colour in colours:
                code = (prefix, f"{number + 10 * step}", _COLOURS[colour] if len(colours) > 1 else "")
                things.append(family | model | {"colour": colour, "code": code})
    return things


def _listing(noise: _Noise, thing: Row, *, terse: bool, coded: float) -> Row:
    prefix, number, suffix = thing["code"]
    forms = (f"{prefix}{number}{suffix}", f"{prefix}-{number}{suffix}", f"{prefix}-{number}/{suffix}".rstrip("/"))
    code = noise.choice((*forms, *forms, f"{prefix} {number}", f"{prefix}{number}{suffix}A")) if terse else forms[0]
    features = noise.sample(thing["features"], noise.randint(0, 3))
    good = thing["good"] if noise.random() < 0.7 else thing["good"].split()[-1]
    size = thing["size"].replace(" inch", '"').replace("GB", " GB") if terse else thing["size"]
    middle = [noise.maybe(0.8, thing["line"]), noise.maybe(0.7, size), *features, noise.typo(good, 0.05)]
    code, colour = noise.maybe(coded, code), noise.maybe(0.85 if suffix else 0.4, thing["colour"])
    talk = noise.maybe(0.3, noise.choice(_SALES_TALK)), noise.maybe(0.15 * terse, noise.randint(10**5, 10**7))
    parts = (code, *middle, colour, *talk) if terse else (*middle, "In" * bool(colour), colour, "-" * bool(code), code)
    name = _joined(noise.maybe(0.92, thing["brand"]), *parts)
    blurb = "/ ".join([*thing["features"], *noise.sample(_FEATURES.split("/"), 4), f"{thing['colour']} Finish"])
    return {
        "name": name,
        "description": noise.maybe(0.6, ", ".join(thing["features"][:2])) if terse else f"{name}/ {blurb}",
        "price": noise.maybe(0.6, f"${thing['price'] * noise.lognormvariate(0, 0.18):,.2f}"),
    } | ({"manufacturer": noise.maybe(0.8, thing["brand"].upper())} if terse else {})


def _two_shops(size: int, in_first: float, in_second: float, coded: float) -> Callable[[Path], LabelledSet]:
    def make(folder: Path) -> LabelledSet:
        noise = _Noise(size)
        things = list(enumerate(_catalogue(noise, size)))
        shops = [
            [(n, _listing(noise, thing, terse=terse, coded=coded)) for n, thing in things if noise.random() < share]
            for share, terse in ((in_first, False), (in_second, True))
        ]
        return _written(folder, [shop for shop in shops if shop], noise)

    return make


def _marketplace(folder: Path) -> LabelledSet:
    """One table, in which several sellers list the same product."""
    noise = _Noise(4)
    rows = [
        (n, _listing(noise, thing, terse=True, coded=0.85))
        for n, thing in enumerate(_catalogue(noise, 1200))
        for _ in range(noise.choice((1, 1, 2, 3, 4)))
    ]
    return _written(folder, [rows], noise)


def _papers(noise: _Noise) -> list[Row]:
    """One for each title that has authors."""
    titled = {row["title"].lower(): row for row in _table("dblp-acm/DBLP2.csv", "latin-1") if len(row["authors"]) > 3}
    papers: list[Row] = [paper | {"page": noise.randint(1, 600)} for paper in titled.values()]
    noise.shuffle(papers)
    return papers


def _citation(noise: _Noise, paper: Row) -> Row:
    """A paper may bring its own `venues`: the ways in which its one venue is written."""
    people = [name.split() for name in paper["authors"].split(", ") if name.strip()]
    style = noise.choice(("{0[0]}. {1}", "{1}, {0[0]}.", "{0} {1}", "{0[0]} {1}"))
    authors = [noise.typo(style.format(name[0], name[-1]), 0.05) for name in people]
    title = noise.typo(noise.typo(paper["title"], 0.2), 0.05)
    if noise.random() < 0.15:
        title = title.split(":")[0] if ":" in title else " ".join(title.split()[: max(4, len(title.split()) - 2)])
    venue = paper["venue"]
    venues = (venue, f"In Proc. {venue}", f"Proceedings of the {venue}, {paper['year']}", venue[:6] + ".", "Tech. Rep.")
    row = {
        "title": noise.choice((title, title.lower(), f"{title}.", f'"{title},"')),
        "authors": noise.maybe(0.95, f"{authors[0]} et al." if noise.random() < 0.1 else ", ".join(authors)),
        "venue": noise.maybe(0.75, noise.choice(paper.get("venues", venues))),
        "year": noise.maybe(
            0.7, noise.choice(("{}", "({}).", "{}.")).format(int(paper["year"]) - (noise.random() < 0.07))
        ),
        "pages": noise.maybe(
            0.5, noise.choice(("pp. {}-{}", "{}--{}", "pages {}")).format(paper["page"], paper["page"] + 11)
        ),
    }
    for column in ("authors", "venue", "year"):
        if noise.random() < 0.1:
            into = noise.choice([other for other in ("title", "title", "venue", "pages") if other != column])
            row[into], row[column] = _joined(row[into], row[column]), ""
    return row


def _cited_often(folder: Path) -> LabelledSet:
    """Few papers, by the same few authors, cited up to 150 times each."""
    noise = _Noise(5)
    papers = _papers(noise)
    circle = [paper for paper in papers if any(name in paper["authors"] for name in ("Widom", "Agrawal", "Jagadish"))]
    rows = [
        (n, _citation(noise, paper)) for n, paper in enumerate(circle) for _ in range(1 + int(150 / (n + 1) ** 0.8))
    ]
    return _written(folder, [rows], noise)


# Each is the ways in which one venue is written.
_MEETINGS = (
    "Proceedings of the ACM Symposium on Principles of Database Systems/In Proc. 12th PODS/PODS-{yy}/Proc. ACM Symp. "
    "Princ. Database Syst.",
    "In Proceedings of the International Conference on Very Large Data Bases/VLDB '{yy}/Proc. of the 21st VLDB Conf./"
    "Very Large Databases",
    "ACM SIGMOD International Conference on Management of Data/SIGMOD/In Proc. SIGMOD {year}/Management of Data",
    "Int. Conf. on Data Engineering/In ICDE/Proceedings of the Eleventh IEEE Conference on Data Engineering/ICDE{yy}",
)
_JOURNALS = (
    "ACM Transactions on Database Systems/ACM Trans. Database Syst. 21(2)/TODS/To appear in ACM TODS",
    "Journal of Computer and System Sciences/J. Comput. Syst. Sci./JCSS/Journal of Computer and Systems Science, 55",
    "Information Systems/Inf. Syst./Information Systems 19(4):/Inform. Systems",
    "The VLDB Journal/VLDB J./Very Large Data Bases Journal",
    "Data and Knowledge Engineering/Data Knowl. Eng./DKE",
)
_REPORTS = ("Technical Report CS-{yy}-14/Tech. Rep./Technical report, Stanford University/Unpublished manuscript",)


def _versions(noise: _Noise, paper: Row) -> list[tuple[float, Row]]:
    """A conference paper, and perhaps its journal version and a report, each with its share of the citations."""
    kinds = [(1.0, _MEETINGS, 0)]
    if noise.random() < 0.5:
        kinds.append((noise.uniform(0.1, 1), _JOURNALS, noise.choice((0, 1, 1, 2, 2, 3, 5))))
    if noise.random() < 0.25:
        kinds.append((noise.uniform(0.05, 0.3), _REPORTS, noise.choice((0, -1))))
    versions = []
    for share, venues, later in kinds:
        year = int(paper["year"]) + later
        written = noise.choice(venues).format(year=year, yy=str(year)[2:]).split("/")
        page = 1 if venues is _REPORTS else noise.randint(2, 600)
        versions.append((share, paper | {"year": year, "page": page, "venues": written}))
    return versions


def _cited_in_versions(folder: Path, seed: int = 8) -> LabelledSet:
    """As `_cited_often`, but a conference paper, its journal version and its report are three things."""
    noise = _Noise(seed)
    papers = _papers(noise)
    circle = [paper for paper in papers if any(name in paper["authors"] for name in ("Widom", "Agrawal", "Jagadish"))]
    rows = []
    for n, paper in enumerate(circle):
        for place, (share, version) in enumerate(_versions(noise, paper)):
            for _ in range(1 + int(share * 70 / (n + 1) ** 0.7)):
                row = _citation(noise, version)
                # A scan loses the dash between two pages, or misreads a digit.
                slips = (row["pages"].replace("-", ""), row["pages"].replace("3", "8"))
                row["pages"] = noise.choice(slips) if noise.random() < 0.15 else row["pages"]
                rows.append((3 * n + place, row))
    return _written(folder, [rows], noise)


def _bylines() -> list[list[list[tuple[str, str]]]]:
    """For each paper in both DBLP and ACM, its two lists of authors: each as written, and by DBLP's name for them."""
    dblp = {row["id"]: row["authors"].split(", ") for row in _table("dblp-acm/DBLP2.csv", "latin-1")}
    acm = {row["id"]: html.unescape(row["authors"]).split(", ") for row in _table("dblp-acm/ACM.csv")}
    papers = []
    for row in _table("dblp-acm/DBLP-ACM_perfectMapping.csv"):
        ours, theirs = dblp[row["idDBLP"]], acm[row["idACM"]]
        if len(ours) == len(theirs) and all(" " in name for name in ours + theirs):
            likest = [max(ours, key=partial(ratio, name)) for name in theirs]
            if len(set(likest)) == len(ours):
                papers.append([[(name, name) for name in ours], list(zip(theirs, likest, strict=True))])
    return papers


def _authors(folder: Path, size: int = 2000, seed: int = 9) -> LabelledSet:
    """A library's people, as DBLP or ACM spells them, and in a fifth of the papers by their initials."""
    noise = _Noise(seed)
    bylines = _bylines()
    meant: dict[str, set[str]] = defaultdict(set)
    titles, edges = [], []
    for both in noise.sample(bylines, min(size, len(bylines))):
        titles.append(title := " ".join(noise.word() for _ in range(5)))
        is_abridged = noise.random() < 0.2
        for name, person in noise.choice(both):
            *given, family = name.split()
            written = _joined(*(f"{each[0]}." for each in given), family) if is_abridged else name
            meant[written].add(person)
            edges.append((title, written, "introduced_by"))
    nodes = [(title, title, "document") for title in titles] + [(name, name, "person") for name in meant]
    tables = {"nodes.csv": [("id", "name", "kind"), *nodes], "edges.csv": [("source", "target", "relation"), *edges]}
    for name, rows in tables.items():
        with (folder / name).open("w", encoding="utf-8", newline="") as file:
            csv.writer(file).writerows(rows)
    spellings: dict[str, list[str]] = defaultdict(list)
    for written, persons in meant.items():
        for person in persons:
            spellings[person].append(written)
    return LabelledSet([{"paths": [str(folder / name) for name in tables]}], pairs_in(spellings.values()))


def _library_and_crawl(folder: Path) -> LabelledSet:
    """A tidy library, and a large crawl that has some of its papers several times."""
    noise = _Noise(6)
    papers = _papers(noise)
    library = [(n, {key: p[key] for key in ("title", "authors", "venue", "year")}) for n, p in enumerate(papers[:1200])]
    with gzip.open(data_folder() / "search/scifact/corpus.jsonl.gz") as corpus:
        titles = sorted({json.loads(line)["title"] for line in corpus})
    strangers = [noise.choice(papers) | {"title": title, "page": noise.randint(1, 600)} for title in titles]
    crawl = [
        (n, _citation(noise, paper))
        for n, paper in enumerate(papers + strangers)
        for _ in range(noise.choice((0, 1, 1, 2, 3, 6)) if n < len(library) else 1)
    ]
    return _written(folder, [library, crawl], noise)


def people(folder: Path, size: int = 100_000) -> LabelledSet:
    """About a fifth of the rows repeat another, with typos and gaps."""
    noise = _Noise(7)
    given, family, streets, towns = ([noise.word().title() for _ in range(n)] for n in (2000, 20_000, 5000, 800))
    days = [f"{y}-{m:02}-{d:02}" for y, m, d in product(range(1930, 2005), range(1, 13), range(1, 29))]
    rows: list[tuple[int, Row]] = []
    while len(rows) < size:
        person = {"name": f"{noise.skewed(given)} {noise.skewed(family)}", "kind": "person", "born": noise.choice(days)}
        person |= {"address": f"{noise.randint(1, 200)} {noise.choice(streets)} Street", "town": noise.skewed(towns)}
        person |= {"phone": f"0{noise.randint(10**8, 10**9)}"}
        rows.append((number := len(rows), person))
        for _ in range(noise.choice((0,) * 10 + (1, 2))):
            copy = {key: noise.maybe(0.8, noise.typo(value, 0.2)) for key, value in person.items()}
            rows.append((number, copy | {"name": noise.typo(person["name"], 0.5), "kind": "person"}))
    return _written(folder, [rows[:size]], noise)


PUBLIC = {"DBLP-ACM": dblp_acm, "FEBRL 3": febrl, "Fodors-Zagats": fodors_zagats}
MADE = {
    "Two shops, mostly the same products": _two_shops(1200, 0.95, 0.95, 0.85),
    "Two shops, few model numbers": _two_shops(3500, 0.4, 0.85, 0.25),
    "A small shop and a large one": _two_shops(9000, 0.15, 0.5, 0.7),
    "One marketplace": _marketplace,
    "One shop, no duplicates": _two_shops(3000, 1, 0, 0.85),
    "Citations in large clusters": _cited_often,
    "Citations of several versions": _cited_in_versions,
    "A library's authors": _authors,
    "A library and a crawl": _library_and_crawl,
}
