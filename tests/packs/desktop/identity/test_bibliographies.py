"""Which stored paper or person an entry stands for."""

from functools import partial

import pytest

from khive_desktop.store.tables import ENTITIES, PROVENANCE
from tests.packs.desktop.identity.test_tables import AWKWARD, doubts, renames
from tests.packs.desktop.reports import fates


def entry(key, title, entry_type="article", **fields):
    fields = {"title": title, "author": "Kim, Soo", "year": "2020"} | fields
    return f"@{entry_type}{{{key}, " + ", ".join(f"{name} = {{{value}}}" for name, value in fields.items()) + "}\n"


OTHERS = entry("berg", "Daylight in classrooms", author="Berg, Ola") + entry("diaz", "Desk height", author="Diaz, Eva")


@pytest.fixture
def library(take):
    return partial(take, name="library.bib")


def papers(kg):
    return {e["id"]: e["name"] for e in kg.items("document")}


def but_for_keys(kg):
    return [(e["id"], e["name"], e["aliases"], e["properties"] | {"citation_key": None}) for e in kg.items("document")]


def test_each_paper_takes_its_new_key(kg, library):
    library((AWKWARD / "shifted-keys/first/library.bib").read_text())
    before = papers(kg)
    report = library((AWKWARD / "shifted-keys/second/library.bib").read_text())
    assert (before.items() < papers(kg).items(), renames(report), doubts(report)) == (True, [], [])
    keys = {e["properties"]["citation_key"]: e["name"].split()[0] for e in kg.items("document")}
    assert [keys[key] for key in ("kim2020", "kim2020a", "kim2020b")] == ["Breakfast", "Sleep", "Noise"]
    assert len(keys) == len(papers(kg)) == 5


@pytest.mark.parametrize(
    ("first", "second", "saved_as", "count"),
    [
        ("other-library/first/export.bib", "other-library/second/export.bib", "library.bib", 4),
        ("other-library/first/export.bib", "other-library/second/export.bib", "other.bib", 4),
        ("book-doi/one.bib", "book-doi/two.bib", "library.bib", 2),
        ("book-doi/one.bib", "book-doi/two.bib", "other.bib", 2),
    ],
)
def test_a_key_or_a_doi_alone_makes_no_two_papers_one(kg, take, library, first, second, saved_as, count):
    library((AWKWARD / first).read_text())
    before = kg.items("document")
    report = take((AWKWARD / second).read_text(), saved_as)
    assert (len(papers(kg)), kg.items("document")[count // 2 :], doubts(report)) == (count, before, [])


CHAPTER = partial(entry, entry_type="incollection", booktitle="Wildlife", doi="10.5555/book")
STUDY = "The effect of {} on the working memory of older adults"
TWO_WORKS = [
    (entry("k", "Sleep and recall"), entry("k", "Breakfast and attention")),
    (entry("k", "Editorial", doi="10.5555/1", number="1"), entry("k", "Editorial", doi="10.5555/2", number="2")),
    (entry("k", "Mosses of Peru, volume 1"), entry("k", "Mosses of Peru, volume 2")),
    (entry("a", "Mosses of Peru", volume="1"), entry("b", "Mosses of Peru", volume="2")),
    (entry("k", "Sleep and recall in teenagers"), entry("k", "Correction: Sleep and recall in teenagers")),
    (entry("k", STUDY.format("caffeine")), entry("k", STUDY.format("nicotine"))),
    (entry("k", STUDY.format("hypertension")), entry("k", STUDY.format("hypotension"))),
    (entry("k", STUDY.format("employment")), entry("k", STUDY.format("unemployment"))),
    (CHAPTER("k", "Bees in cities"), CHAPTER("k", "Foxes in cities")),
    (CHAPTER("a", "Summary", pages="1--4"), CHAPTER("b", "Summary", pages="90--95", author="Silva, Rui")),
    (entry("a", "Bees", isbn="9780306406157"), entry("b", "Foxes", isbn="9780306406157")),
]


@pytest.mark.parametrize("saved_as", ["library.bib", "other.bib"])
@pytest.mark.parametrize(("old", "new"), TWO_WORKS)
def test_a_work_that_takes_anothers_place_overwrites_nothing(kg, take, library, old, new, saved_as):
    library(OTHERS + old)
    before = but_for_keys(kg)
    take(new + OTHERS if saved_as == "library.bib" else new, saved_as)
    assert but_for_keys(kg)[1:] == before


@pytest.mark.parametrize(
    ("old", "new"),
    [
        (entry("k", "Slep and recall"), entry("k", "Sleep and recall")),
        (entry("k", "Sleep and recall"), entry("k", "Sleep and recall: a study of teenagers")),
        (entry("kimSlep", "Slep and recall"), entry("kimSleep", "Sleep and recall")),
        (entry("k", "Schlaf", doi="10.5555/s"), entry("k", "Sleep", doi="10.5555/s")),
        (entry("kim2020", "Sleep"), entry("kim2021", "Sleep", year="2021")),
        (
            entry("k", "Sleep and recall in teens", doi="10.5555/pre"),
            entry("k", "Sleep and recall in teens", doi="10.5555/s"),
        ),
    ],
)
def test_a_corrected_entry_is_the_same_paper(kg, library, old, new):
    library(OTHERS + old)
    before = papers(kg)
    assert fates(library(OTHERS + new))[0] == {"updated": 1, "unchanged": 5}
    assert papers(kg).keys() == before.keys()


def test_all_keys_may_change_at_once(kg, library):
    library(OTHERS)
    before = papers(kg)
    library(OTHERS.replace("{berg,", "{RN1,").replace("{diaz,", "{RN2,"))
    assert (papers(kg), kg.get(id="Desk height")["properties"]["citation_key"]) == (before, "RN2")


@pytest.mark.parametrize("identifier", [{"doi": "10.5555/s"}, {"pmid": "123456"}, {"eprint": "2001.01234"}])
def test_another_library_shares_a_paper_whose_title_and_identifier_agree(kg, take, library, identifier):
    library(entry("a", "Sleep and recall", **identifier))
    take(entry("b", "Sleep and Recall", **identifier), "other.bib")
    assert (kg.get(id="@b")["name"], len(papers(kg))) == ("Sleep and recall", 1)
    take(entry("c", "Sleep and Recall", **identifier), "other.bib")
    assert [each["alias"] for each in kg.get(id="Sleep and recall")["aliases"]] == ["@c"]


def test_a_short_title_under_one_key_in_another_journal_is_in_doubt(kg, take, library):
    library(entry("k", "Editorial", journal="Mosses") + OTHERS)
    other = entry("k", "Editorial", journal="Ferns") + entry("n", "Noise")
    assert doubts(take(other, "other.bib")) == [("Editorial", "Editorial")]


def test_one_identifier_under_another_title_is_in_doubt(kg, take, library):
    library(entry("a", "Schlaf", doi="10.5555/s"))
    assert doubts(take(entry("b", "Sleep", doi="10.5555/s"), "other.bib")) == [("Sleep", "Schlaf")]


def test_an_authors_name_follows_only_if_it_is_corrected_in_all_their_papers(kg, library):
    def by(first, second):
        return OTHERS + entry("a", "Sleep", author=first) + entry("b", "Noise", author=second)

    library(by("Turing, Alna", "Turing, Alna"))
    assert renames(library(by("Turing, Alan", "Turing, Alan"))) == [("Alna Turing", "Alan Turing")]
    assert renames(library(by("Turing, Alan M.", "Turing, Alan"))) == []
    assert renames(library(by("Church, Alonzo", "Turing, Alan"))) == []


def spell_as_released(kg, spellings):
    """Makes the stored rows what another reader would have made of the same file."""

    def respelt(text):
        for now, then in spellings.items():
            text = text.replace(now, then)
        return text

    def record(fields):
        properties = {
            name: respelt(v) if isinstance(v, str) else v for name, v in (fields.get("properties") or {}).items()
        }
        return {"name": respelt(fields["name"])} | ({"properties": properties} if properties else {})

    def rewrite(tx):
        for row in tx.select(PROVENANCE):
            tx.save(row, row._replace(key=respelt(row.key), fields=row.fields | record(row.fields)))
        for entity in tx.select(ENTITIES):
            tx.save(entity, entity._replace(**record(entity._asdict())))

    kg.write_unchecked(rewrite)


def test_what_an_older_reader_spelt_otherwise_continues(kg, library):
    text = entry("k", "Growth of Bryum at high CO2", author="{王小明} and {Robert Hale Jr.}")
    library(text)
    right = by_id_and_name(kg)
    spell_as_released(
        kg,
        {"Bryum": "<i>Bryum</i>", "CO2": "CO<sub>2</sub>", "王小明": "小明 王", "Robert Hale Jr.": "Jr. Hale Robert"},
    )
    report = library(text)
    assert (by_id_and_name(kg), len(renames(report)), fates(report)[1]) == (right, 3, {"unchanged": 2})


def by_id_and_name(kg):
    return {entity["id"]: entity["name"] for entity in kg.items("entity")}


def test_a_pages_citations_keep_to_their_papers_until_it_takes_the_new_keys(kg, library, tmp_path):
    def cited(page):
        return [target.split()[0] for source, _, target in kg.triples() if source == page]

    def write(page, text):
        (tmp_path / "vault").mkdir(exist_ok=True)
        (tmp_path / "vault" / f"{page}.md").write_text(text)
        kg("desktop.import_folder", path=str(tmp_path / "vault"))

    library((AWKWARD / "shifted-keys/first/library.bib").read_text())
    write("Old", "See [@kim2020] and [[@kim2020a]].")
    library((AWKWARD / "shifted-keys/second/library.bib").read_text())
    write("New", "See [@kim2020].")
    write("Old", "As said in [@kim2020] and [[@kim2020a]].")
    assert (cited("Old"), cited("New")) == (["Noise", "Sleep"], ["Breakfast"])
    write("Old", "As said in [@kim2020a] and [[@kim2020b]], but not in [@kim2020].")
    assert cited("Old") == ["Breakfast", "Noise", "Sleep"]


def test_a_dropped_paper_gives_up_a_key_that_another_takes_until_it_returns(kg, library, tmp_path):
    library(OTHERS + entry("kim", "Sleep") + entry("kima", "Noise"))
    (tmp_path / "vault").mkdir()
    (tmp_path / "vault" / "Old.md").write_text("See [@kim].")
    kg("desktop.import_folder", path=str(tmp_path / "vault"))
    library(OTHERS + entry("kim", "Noise"))
    (tmp_path / "vault" / "New.md").write_text("See [@kim].")
    kg("desktop.import_folder", path=str(tmp_path / "vault"))
    assert [(page, paper) for page, _, paper in kg.triples() if page in ("Old", "New")] == [
        ("New", "Noise"),
        ("Old", "Sleep"),
    ]
    kg("desktop.export", path=str(tmp_path / "out.bib"))
    assert "@article{kim,\n  title = {{Noise}}" in (tmp_path / "out.bib").read_text()
    sleep = kg.get(id="Sleep")["id"]
    library(OTHERS + entry("kim", "Noise") + entry("kimb", "Sleep"))
    assert kg.get(id=sleep)["properties"]["citation_key"] == "kimb"
