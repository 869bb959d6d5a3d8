"""What we write is read back by ourselves, and by biber and pandoc where they are installed."""

import json
import re
import shutil
import subprocess
from pathlib import Path

import pytest

from khive_desktop.formats.reading import read_file
from khive_desktop.formats.records import ReadOptions
from tests.packs.client import Client, pick

AWKWARD = Path(__file__).parents[2] / "awkward"
NAMES = [
    {"family": "Soto Vargas", "given": "Elena"},
    {"literal": "Sea and Shore, Ltd"},
    {"family": "Berg", "given": "Jan", "non-dropping-particle": "van den"},
    {"family": "Hale", "given": "Robert", "suffix": "Jr."},
    {"family": "Ortega y Gasset", "given": "José"},
    {"family": "王", "given": "小明"},
    {"family": "Council", "given": "Ann"},
    {"literal": "NASA"},
]
TYPES = """
    article-journal article-magazine article-newspaper book chapter paper-conference thesis report webpage patent
    dataset software manuscript pamphlet entry-encyclopedia legal_case legislation motion_picture song graphic
    personal_communication
""".split()  # noqa: SIM905
FINER_TYPES = ["post-weblog", "speech", "map", "interview", "bill", "broadcast", "entry-dictionary", "article"]
OTHER_TYPES = """
    classic collection document entry event figure hearing musical_score performance periodical post regulation review
    review-book standard treaty
""".split()  # noqa: SIM905
WITHOUT_FIELDS = """
    artwork audio image jurisdiction legal legislation letter movie music performance review standard video
""".split()  # noqa: SIM905
SIGNS = r"50% of {braces}, A&B_c #1 $2 \ ~ ^ --all } ''"


def item(kind):
    return {
        "id": kind,
        "type": kind,
        "title": f"A {kind}",
        "author": NAMES,
        "editor": NAMES[:2],
        "issued": {"date-parts": [[2004, 5, 17]]},
        "accessed": {"date-parts": [[2020, 1, 2]]},
        "publisher": "Strand and Sons",
        "volume": "4",
        "page": "1–9",
        "ISSN": "0028-0836, 1476-4687",
        "URL": "http://a.example/x_y%20z",
    } | ({} if kind in ("book", "article") else {"container-title": "Weather Notes"})


def exported(kg, path):
    kg("desktop.export", path=str(path))
    return path


def library(kg, tmp_path, kinds):
    (tmp_path / "in.json").write_text(json.dumps([item(kind) for kind in kinds]))
    kg.take(tmp_path / "in.json")


def run(program, *arguments):
    if not shutil.which(program):
        pytest.skip(f"{program} is not installed")
    done = subprocess.run([program, *map(str, arguments)], capture_output=True, text=True, check=True)
    return done.stdout


def by_pandoc(path):
    reader = "biblatex" if path.suffix == ".bib" else "csljson"
    return json.loads(run("pandoc", "--from", reader, "--to", "csljson", path))


def complaints_of_biber(path):
    """But for fields that the source lacked, and types in which its model allows not even a title."""
    checked = path.with_name("checked.bib")
    log = run("biber", "--tool", "--validate-datamodel", "--nolog", "--output-file", checked, path)
    assert checked.read_text().count("\n@") == path.read_text().count("\n@")
    unavoidable = re.compile(f"Missing mandatory|Invalid field .* for entrytype '(?:{'|'.join(WITHOUT_FIELDS)})'")
    return [line for line in log.splitlines() if re.match("WARN|ERROR", line) and not unavoidable.search(line)]


def plain(names):
    """Pandoc cannot tell the two kinds of particle apart."""
    return [{part.removeprefix("non-"): value for part, value in name.items()} for name in names]


def test_csl_goes_out_in_biblatexs_words(kg, tmp_path):
    kg.take(AWKWARD / "export-names.json")
    text = exported(kg, tmp_path / "out.bib").read_text()
    for expected in (
        "@article{gm,",
        "author = {Soto Vargas, Elena and {Garden Survey Team}}",
        "date = {2004-05-17}",
        "urldate = {2020-01-02}",
        "@incollection{ch,",
        "series = {Field Series}",
    ):
        assert expected in text


def test_biber_accepts_every_entry(kg, tmp_path):
    library(kg, tmp_path, TYPES + FINER_TYPES + OTHER_TYPES)
    (tmp_path / "jabref.bib").write_text(
        "@collection{c, title={Moss}, author={Ruiz, Ana}, groups={Thesis}, readstatus={read},"
        "volume={Volume 3}, isbn={9780306406150}}"
        "@article{a, title={Ferns}, issn={1234-5678}, volume={in press}, mendeley-tags={wet}}"
    )
    kg.take(tmp_path / "jabref.bib")
    kg.take(*AWKWARD.glob("*.ris"), *AWKWARD.glob("*.nbib"), AWKWARD / "database-export.bib", AWKWARD / "zotero.csv")
    kg.take(AWKWARD / "author-lists.bib", AWKWARD / "no-key.bib")
    kg("create", kind="document", entity_type="paper", name=SIGNS, properties={"year": "in press", "odd name": SIGNS})
    assert complaints_of_biber(exported(kg, tmp_path / "out.bib")) == []


@pytest.mark.parametrize("name", ["out.bib", "out.csl.json"])
def test_pandoc_finds_the_same_names_dates_and_types(kg, tmp_path, name):
    # Older versions of pandoc take BibLaTeX's software for a book.
    kinds = [kind for kind in TYPES if kind != "software"]
    library(kg, tmp_path, kinds)
    found = by_pandoc(exported(kg, tmp_path / name))
    assert [each["type"] for each in found] == kinds
    for each in found:
        assert (plain(each["author"]), each["issued"]) == (plain(NAMES), {"date-parts": [[2004, 5, 17]]})


@pytest.mark.parametrize("name", ["out.bib", "out.csl.json", "out.ris"])
def test_a_library_comes_back_the_same(kg, tmp_path, name):
    kinds = TYPES + [
        kind for kind in FINER_TYPES if name != "out.ris" or kind not in ("interview", "article", "broadcast")
    ]
    kinds += OTHER_TYPES if name != "out.ris" else []
    library(kg, tmp_path, kinds)
    with Client() as other:
        other.take(exported(kg, tmp_path / name))
        again = json.loads(exported(other, tmp_path / "again.csl.json").read_text())
    for kind, found in zip(kinds, again, strict=True):
        assert {field: found.get(field) for field in item(kind)} == item(kind)


def test_a_field_with_no_place_travels_in_the_annotation(kg, tmp_path):
    (tmp_path / "in.bib").write_text(
        "@article{a, title={Moss}, publisher={Strand}, rating={5\\%}, annote={Mine}, groups={Thesis}, ids={old}}"
    )
    kg.take(tmp_path / "in.bib")
    path = exported(kg, tmp_path / "out.bib")
    assert re.findall(r"^  (\w+) = ", path.read_text(), re.MULTILINE) == ["title", "annotation", "ids"]
    [paper] = read_file(path, ReadOptions())[0].nodes
    assert pick(paper.properties, "publisher", "rating", "annotation", "groups") == ("Strand", "5%", "Mine", "Thesis")
    assert paper.aliases == ("@old",)


@pytest.mark.parametrize(
    ("name", "properties", "written"),
    [
        ("Ludwig van Beethoven Jr", None, "van Beethoven, Jr, Ludwig"),
        ("Jr. Hale Robert", None, "Hale, Jr., Robert"),
        ("小明 王", None, "王, 小明"),
        ("Garden Survey Team", None, "{Garden Survey Team}"),
        ("García Márquez, Gabriel", None, "García Márquez, Gabriel"),
        ("E. Soto Vargas", {"family_name": "Soto Vargas"}, "Soto Vargas, E."),
        ("Elena Lind", {"family_name": "Soto Vargas"}, "Lind, Elena"),
    ],
)
def test_a_person_is_written_by_their_present_name(kg, tmp_path, name, properties, written):
    paper = kg("create", kind="document", entity_type="paper", name="On <i>moss</i>")
    author = kg("create", kind="person", name=name, properties=properties)
    kg("link", source_id=paper["id"], target_id=author["id"], relation="introduced_by")
    text = exported(kg, tmp_path / "out.bib").read_text()
    assert f"title = {{{{On moss}}}},\n  author = {{{written}}}," in text


def test_no_key_stands_for_two_entries(kg, tmp_path):
    (tmp_path / "in.bib").write_text(
        "@book{a, title={One}} @book{a, title={Two}, ids={b}} @book{a-2, title={Three}}"
        "@book{b, title={Four}, crossref={the whole}} @book{the whole, title={Five}}"
    )
    kg.take(tmp_path / "in.bib")
    text = exported(kg, tmp_path / "out.bib").read_text()
    assert re.findall(r"@book\{(.*),", text) == ["a", "a-3", "a-2", "b", "the-whole"]
    assert ("ids" in text, "crossref = {the-whole}" in text) == (False, True)


def test_classic_bibtex_keeps_its_words(kg, tmp_path):
    (tmp_path / "in.bib").write_text(
        "@phdthesis{a, title={Moss}, author={Ruiz, Ana}, year=2020, month={Sept.}, school={Delft}, address={Delft}}"
    )
    kg.take(tmp_path / "in.bib")
    path = exported(kg, tmp_path / "out.bib")
    assert " ".join(path.read_text().split()) == (
        "@phdthesis{a, title = {{Moss}}, author = {Ruiz, Ana}, year = {2020}, month = sep, school = {Delft}, "
        "address = {Delft}, }"
    )
    assert complaints_of_biber(path) == []
