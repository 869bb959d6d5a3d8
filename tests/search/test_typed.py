import asyncio

import pytest

from khive_desktop.model.prose import is_file_path, page_prose
from khive_desktop.model.sought_values import answers
from khive_desktop.search.languages import is_multilingual
from khive_desktop.search.line import Term, Typed
from khive_desktop.search.results import every_result
from khive_desktop.search.typed import find_typed
from tests.folders.vault import write
from tests.packs.desktop.pdfs import papers as pdfs

ATTENTION, LAYERS, REPLY = "Attention is all you need", "Layer normalization", "On Vaswani 2017 and after"


def found(kg, line):
    runtime = kg.registry.runtime
    hits = asyncio.run(find_typed(runtime.search, runtime.ontology, Typed.parse(line), 20, by_meaning=False))
    return [hit.node.name or hit.node.content for hit in hits]


@pytest.fixture
def papers(kg):
    def paper(name, authors, **more):
        made = kg.create(kind="paper", name=name, **more)
        for author in authors:
            kg.link(source_id=made["id"], target_id=people[author]["id"], relation="introduced_by")

    people = {name: kg.create(kind="person", name=name) for name in ("Ashish Vaswani", "Jimmy Ba", "Kaiming He")}
    paper("Image transformer", ["Jimmy Ba", "Ashish Vaswani"], properties={"date": "2017-11-02", "Read by": "Ann"})
    paper(ATTENTION, ["Ashish Vaswani", "Jimmy Ba"], properties={"year": 2017, "status": "read"}, tags=["nets"])
    paper(LAYERS, ["Kaiming He"], properties={"year": "2016", "status": "unread", "file": "/home/a/zebra/ba.pdf"})
    paper(REPLY, [], description="Vaswani, 2017, is all we need.", properties={"year": 2019, "authors": "Ann Roe"})
    kg.create(kind="insight", content="You need all the attention.")
    kg("desktop.save_page", name="Plan", text="Deep nets need care. %%okapi%% ![a hut](huts/yak.png) `%%lemur%%`")
    return kg


def test_phrases_exclusions_and_properties(papers):
    expected = {
        '"all you need"': [ATTENTION],
        "“nets need”": ["Plan"],
        "need -attention": [REPLY, "Plan"],
        'plan -"need care"': [],
        "need -kind:paper -kind:note": ["Plan"],
        "attention -tag:nets": ["You need all the attention."],
        "author:vaswani": [ATTENTION, "Image transformer"],
        'author:"roe ann"': [REPLY],
        "author:he": [LAYERS],
        "introduced_by:kaiming": [LAYERS],
        "year:2017 -status:read": ["Image transformer"],
        "year:..2016": [LAYERS],
        "year:2018-2020": [REPLY],
        "year:>2016 need": [ATTENTION, REPLY],
        "STATUS:Read": [ATTENTION],
        'read_by:ann "read by":ann': ["Image transformer"],
        "title:layer": [LAYERS],
        "file:zebra": [LAYERS],
        "layer:normalization": [LAYERS],
        "layer author:": [LAYERS],
    }
    assert {line: sorted(found(papers, line)) for line in expected} == {k: sorted(v) for k, v in expected.items()}


def test_a_work_is_found_as_it_is_cited(papers):
    for line in ("vaswani 2017", "Vaswani et al. (2017)", "2017 vaswani attention"):
        assert found(papers, line)[0] == ATTENTION
    assert found(papers, "ba 2017")[:2] == ["Image transformer", ATTENTION]
    assert found(papers, "he 2016")[0] == LAYERS
    assert found(papers, "roe 2019")[0] == REPLY
    assert papers.search(kind="entity", query="vaswani 2017")[0]["title"] == ATTENTION


def test_paths_and_comments_are_not_text(papers):
    assert [found(papers, word) for word in ("zebra", "okapi", "yak", "hut", "lemur")] == [
        [],
        [],
        [],
        ["Plan"],
        ["Plan"],
    ]


def test_every_result_comes_with_its_passage(kg):
    kg.create(
        kind="concept",
        items=[{"name": f"Sea {n}", "description": "High tide" if n % 2 else "High"} for n in range(150)],
    )
    for number in range(60):
        kg("desktop.save_page", name=f"Log {number}", text="The **tide** was high.")
    runtime = kg.registry.runtime
    results = asyncio.run(every_result(runtime.search, runtime.ontology, Typed.parse("high tide")))
    hits = asyncio.run(runtime.store.read(lambda reader: results.hits(reader, results.seqs)))
    assert (len(results.seqs), len(hits), len(results.with_all_words)) == (210, 210, 135)
    assert [hits[seq].snippet.text for seq in results.seqs[-75:]] == ["High"] * 75
    assert {hit.snippet.text for hit in hits.values() if "Log" in hit.node.name} == {"The tide was high."}


@pytest.mark.parametrize(
    "line", ["http://a.org/b", "std::vector", "10:30", "a - b", "--all", "x-ray", 'say "no', "note: b"]
)
def test_what_only_looks_like_syntax_is_words(line):
    assert Typed.parse(line) == Typed(line)


def test_a_quote_may_be_left_open_after_a_colon():
    assert Typed.parse('sea tag:"open s').terms == (Term("tag", "open s"),)


@pytest.mark.parametrize(
    ("value", "sought", "is_so"),
    [
        ("2018-12-30", "..2018", True),
        ("2018-12-30", "<2018", False),
        ("2018-03-04", "2018-03", True),
        ("4.50", "4.5", True),
        (12, ">=9", True),
        (["a b", "Gödel"], "godel", True),
        ("机器学习", "学习", True),
        (False, "no", True),
        (None, "x", False),
    ],
)
def test_a_value_answers(value, sought, is_so):
    assert answers(value, sought) == is_so


def test_what_counts_as_a_path():
    paths = [r"C:\Users\a\b", "~/papers/x", ":Smith 2010.pdf:PDF", "Full Text:files/1/a b.pdf:application/pdf", "a.png"]
    others = ["and/or", "10.1000/x.y", "https://a.org/b.pdf", "Node.js", "How to read a README.md", "TCP/IP"]
    assert [value for value in paths + others if is_file_path(value)] == paths


def test_the_prose_of_a_page():
    text = "a <!-- b\nc --> [[d/e|f]] ![[g.png|9]] [h](https://i.org) 5%% j\n```\n<!-- k -->\n```\n"
    assert page_prose(text) == "a  [[e|f]]  [h](https://i.org) 5%% j\n```\n<!-- k -->\n```\n"


def test_other_languages_are_told_from_names_and_formulas():
    english = ["The tide of the sea is high", "Ludwig van der Rohe", "α = β + γ", "Les Misérables"] * 5
    assert not is_multilingual(english)
    for other in ("Das ist nicht die Flut, und sie kommt", "今天的潮水比昨天高了很多", "Сегодня прилив выше"):
        assert is_multilingual([*english, *[other] * 3])


@pytest.mark.parametrize("line", ["solvers degradation", "the solvers of degradat"])
def test_a_pdf_with_every_word_comes_before_all_that_lack_one(kg, tmp_path, line):
    pdfs.imported(kg, pdfs.paper_pdf(tmp_path / "a.pdf"))
    pages = {f"Solvers {number}.md": "On solvers" for number in range(30)}
    pages |= {f"Page {number}.md": "On degradation" for number in range(30)}
    kg("desktop.import_folder", path=str(write(tmp_path / "vault", pages | {"Degradation.md": "Of solvers"})))
    kg.entity("Degradation of solvers")
    assert [title for title, _ in pdfs.found(kg, line)[:2]] == ["Degradation of solvers", pdfs.TITLE]
    assert found(kg, line)[:3] == ["Degradation of solvers", "Degradation", pdfs.TITLE]
