"""Inputs that once crashed, hung or were misread. A large one would take minutes if its time were quadratic."""

import asyncio
import io
import json
import unicodedata
import zipfile

import pytest

from khive_desktop import KhiveError
from khive_desktop.formats.markdown import parse_page
from khive_desktop.formats.markdown_html import Shown, render_page
from khive_desktop.formats.reading import read_file
from khive_desktop.formats.records import ReadOptions
from khive_desktop.host.config import read_config
from khive_desktop.model.text import folded
from khive_desktop.model.three_way import carry_over_set
from khive_desktop.model.values import name_key, normalized
from khive_desktop.search.line import Typed
from khive_desktop.search.typed import find_typed
from khive_desktop.serve.requests import request
from tests.fuzz.mutation import unzipped, zipped
from tests.fuzz.samples import foreign_files, furnish
from tests.fuzz.shapes import grown
from tests.packs.client import Client
from tests.repositories import uuid

NAME_ROW = '<row><c t="inlineStr"><is><t>name</t></is></c></row>'
FAR_ROW = '<row><c r="ALL5001"><v>1</v></c></row>'


@pytest.fixture
def kg(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with Client(no_embed=True) as client:
        yield client


@pytest.fixture
def saved(tmp_path):
    def save(name, content):
        (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return tmp_path / name

    return save


def workbook(rows, after="", shared=""):
    """Both of its sheets have these rows, below a header."""
    sheet = f"<worksheet><sheetData>{NAME_ROW}{rows}</sheetData>{after}</worksheet>"
    parts = {f"xl/worksheets/sheet{number}.xml": sheet for number in (1, 2)}
    return zipped(unzipped(foreign_files()["book.xlsx"]) | parts | {"xl/sharedStrings.xml": f"<sst>{shared}</sst>"})


def in_bzip2():
    with zipfile.ZipFile(content := io.BytesIO(), "w", zipfile.ZIP_BZIP2) as package:
        package.writestr("manifest.json", "{}")
    return content.getvalue()


REFUSED = {
    "shared-texts.xlsx": (
        lambda: workbook('<row><c t="s"><v>0</v></c></row>' * 20_000, shared=f"<si><t>{'x' * 10**6}</t></si>"),
        "the texts that its cells share would make it larger than 256 MiB",
    ),
    "merged.xlsx": (
        lambda: workbook(NAME_ROW * 5000, grown('<mergeCells>«<mergeCell ref="A1:A5000"/>»</mergeCells>', 200_000)),
        "its merged cells would make it larger than 256 MiB",
    ),
    "sparse.xlsx": (lambda: workbook(FAR_ROW), "more than 10,000,000 cells together"),
    "date.xlsx": (lambda: workbook('<row><c s="1"><v>-1e300</v></c></row>'), "damaged"),
    "bzip2.xlsx": (in_bzip2, "another method than Deflate"),
    "bzip2.zip": (in_bzip2, "another method than Deflate"),
    "name.zip": (lambda: zipped({"é": b""}).replace("é".encode(), b"\xff\xff"), "damaged"),
    "crossrefs.bib": (
        lambda: f"@book{{b, title = {{{'x' * 10**6}}}}}" + grown("«@article{a№, crossref = {b}}»", 10_000),
        "its crossrefs would make it larger than 256 MiB",
    ),
}


@pytest.mark.parametrize("name", REFUSED)
def test_a_small_file_that_would_fill_the_memory_or_trip_a_library_is_refused(kg, saved, name):
    content, cause = REFUSED[name]
    assert cause in kg.refused("desktop.import", paths=[str(saved(name, content()))]).reason


@pytest.fixture(scope="module")
def complete_export(tmp_path_factory):
    folder = tmp_path_factory.mktemp("export")
    with Client(no_embed=True) as kg:
        furnish(kg, folder)
        kg("desktop.export", path=str(folder / "all.zip"))
    return unzipped((folder / "all.zip").read_bytes())


@pytest.mark.parametrize(
    ("part", "change", "cause"),
    [
        ("entities", lambda row: {"merged_into": uuid(1)}, "merged_into but no deleted_at"),
        ("entities", lambda row: {"merged_into": row["id"], "deleted_at": row["created_at"]}, "back to it"),
        ("entities", lambda row: {"version": 2**63 - 1}, "version is out of range"),
        ("edges", lambda row: {"target_backend": "side", "target_id": "zz"}, '"zz" is not a UUID'),
        ("provenance", lambda row: {"fields": {}}, "its field note is malformed"),
        ("provenance", lambda row: {"fields": row["fields"] | {"assumed": 1}}, "its field assumed is malformed"),
        ("provenance", lambda row: {"source": "pages folder"}, "provenance.ndjson, line 1: id"),
    ],
)
def test_a_complete_export_that_would_trip_a_later_step_is_refused(kg, saved, complete_export, part, change, cause):
    rows = map(json.loads, complete_export[f"{part}.ndjson"].splitlines())
    changed = {f"{part}.ndjson": "".join(f"{json.dumps(row | change(row))}\n" for row in rows)}
    assert (
        cause in kg.refused("desktop.import", paths=[str(saved("all.zip", zipped(complete_export | changed)))]).reason
    )


def test_a_cell_with_many_references(saved):
    sheets = read_file(saved("a.xlsx", workbook(grown('<row><c «r="A2" »/></row>', 500_000))), ReadOptions())
    assert [(sheet.columns, list(sheet.nodes)) for sheet in sheets] == [(("name",), [])] * 2


def test_many_keys_and_many_graphs(saved):
    path = saved(
        "a.graphml", grown("<graphml>«<key id='k№'/>»«<graph/>»<graph><node id='a'/></graph></graphml>", 300_000)
    )
    assert [node.name for node in read_file(path, ReadOptions())[0].nodes] == ["a"]


def test_a_field_that_may_be_an_id_is_judged_by_its_own_values(saved):
    records = [{"name": f"N{each}", "team_id": 1} for each in range(5)] + [{"name": "Ada", "rec_id": 7}]
    nodes = read_file(saved("a.json", json.dumps(records)), ReadOptions())[0].nodes
    assert [node.key for node in nodes] == [None] * 5 + ["7"]


def test_edges_that_name_one_of_many_namesakes(kg, saved):
    nodes = saved("nodes.csv", "id,name\n" + "".join(f"{each},Ada\n" for each in range(2000)))
    problems = kg.take(nodes, saved("edges.csv", "source,target\n" + "Ada,1\n" * 20_000))["problems"]
    assert {problem["reason"] for problem in problems} == {"'Ada' could be any of 2000 entities"}


def test_a_long_run_of_accents():
    assert folded(name_key("A" + "\u0301\u0316" * 200_000)) == "a"


@pytest.mark.parametrize("form", ["NFC", "NFKD"])
def test_a_long_text_is_normalised_as_it_would_be_whole(form):
    text = unicodedata.normalize("NFD", "Tiếng Việt, 한국어 and ﬁancée " * 200 + "ệ" * 700)
    assert normalized(text, form) == unicodedata.normalize(form, text)


def test_many_tags_are_carried_over():
    old = [f"t{each}" for each in range(100_000)]
    assert carry_over_set([*old, "mine"], old, [*old[1:], "theirs"]) == [*old[1:], "mine", "theirs"]


@pytest.mark.parametrize(
    ("front", "cause"),
    [
        (grown("a: &x «x»\nb: [«*x,»]", 200_000), "with aliases filled in, take more than 1 MiB"),
        (
            "a: &a0 1\n" + "".join(f"a: &a{n + 1} {'[ ' * 14}*a{n}{' ]' * 14}\n" for n in range(90)) + "? *a90\n: 1",
            "nested more than 64 levels deep",
        ),
    ],
    ids=["long", "deep"],
)
def test_aliases_cost_a_page_only_its_front_matter(front, cause):
    page = parse_page(f"---\n{front}\n---\n[[Ada]]")
    assert ([link.target for link in page.links], cause in page.problems[0][1]) == (["Ada"], True)


def test_a_field_that_is_repeated_on_every_line():
    assert parse_page(f"k:: {'v' * 100}\n" * 35_000).properties["k"].count(", ") == 34_999


def test_one_entry_whose_macros_would_fill_the_memory_is_left_out(saved):
    fields = "".join(f', f{each} = long # "x"' for each in range(2000))
    path = saved("a.bib", f"@string{{long = {{{'x' * 10**6}}}}} @book{{a{fields}}} @book{{b, title = {{B}}}}")
    papers = read_file(path, ReadOptions())[0]
    assert ([node.name for node in papers.nodes], "its macros" in papers.problems[0].reason) == (["B"], True)


def test_a_callout_that_is_never_closed():
    assert "[!" + "a" * 300_000 in render_page("> [!" + "a" * 300_000, lambda link: Shown(None))


def test_a_page_whose_lines_end_in_carriage_returns():
    page = parse_page("---\rtags: maths\r---\rextends:: [[Engine]]\r")
    assert (page.tags, [(link.label, link.target) for link in page.links]) == (["maths"], [("extends", "Engine")])


def test_an_archive_whose_lines_end_in_carriage_returns_keeps_its_ids(kg, tmp_path):
    ids = kg.entities("Ada", "Bo")
    kg("desktop.export", path=str(path := tmp_path / "a.ndjson"))
    path.write_bytes(path.read_bytes().replace(b"\n", b"\r"))
    with Client(no_embed=True) as other:
        other.take(path)
        assert sorted(other.ids("entity")) == sorted(ids)


def test_a_date_in_fractions_as_pandas_writes_it(saved):
    path = saved("a.json", json.dumps([{"id": "a", "title": "T", "issued": {"date-parts": [[1843.0, 8.0]]}}]))
    assert read_file(path, ReadOptions())[0].nodes[0].properties["issued"] == "1843-08"


@pytest.mark.parametrize(
    ("shape", "cause"), [("a = «1»", "more than 64 bits"), ("«a.»a = 1", "too deeply"), ("[«'a' . »a]", "too deeply")]
)
def test_toml_past_what_its_parser_takes(kg, saved, shape, cause):
    text = grown(shape, 200_000)
    assert cause in kg.refused("desktop.set_rules", rules=text).reason
    with pytest.raises(KhiveError, match=cause):
        read_config(saved("config.toml", text))


def test_a_search_with_a_thousand_tags(kg):
    runtime, typed = kg.registry.runtime, Typed.parse("tag:a " * 1000)
    with pytest.raises(KhiveError, match="at most 100 tags"):
        asyncio.run(find_typed(runtime.search, runtime.ontology, typed, 10, by_meaning=False))


def test_a_batch_of_many_links_whose_ids_start_alike(kg):
    def links(numbers):
        listed = [{"source_id": uuid(each), "target_id": "b", "relation": "extends"} for each in numbers]
        return f"link(links={json.dumps(listed)})"

    ops = f"[{links(range(4000))}, {links(range(4000, 8000))}, {links([7999])}]"
    codes = [entry["error"]["code"] for entry in asyncio.run(request(kg.registry, ops))["results"]]
    assert codes == ["invalid_input", "conflict", "conflict"]
