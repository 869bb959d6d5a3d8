import random
from contextlib import suppress

import pytest

from khive_desktop.formats.references.latex import plain_text
from khive_desktop.model.errors import InvalidInput


def authors(found):
    names = {node.key: node.name for node in found.nodes if node.kind != "paper"}
    return [
        (edge.properties["position"], names[edge.target]) for edge in found.edges if edge.relation == "introduced_by"
    ]


def test_an_entry_becomes_a_paper_with_all_its_fields(rows_of):
    text = r"""@string{j = "J. of " # {Logic}}
    @Article(Gödel:31,
      AUTHOR = "G{\"o}del, Kurt and others", title = {{\"U}ber {PM}
         und 5\% mehr}, journal = j # " A", year = 1931, month = jan, pages = {173--198},
      % note = {an old note},
      doi = {https://doi.org/10.1007/BF0170\_0692}, url = {http://x.org/~a--b}, eprint = {1}, archivePrefix = {arXiv},
      abstract = {Text}, keywords = {a, b}, keywords = {c}, editor = {Hahn, Hans}, x-own = {kept},
    )"""
    paper, author = rows_of("a.bib", text).nodes
    assert (paper.line, paper.key, paper.kind, paper.name) == (2, "Gödel:31", "paper", "Über PM und 5% mehr")
    assert (paper.description, paper.tags, author.name) == ("Text", ("a", "b", "c"), "Kurt Gödel")
    assert paper.properties == {
        "citation_key": "Gödel:31",
        "entry_type": "article",
        "authors": "Kurt Gödel",
        "more_authors": True,
        "journal": "J. of Logic A",
        "venue": "J. of Logic A",
        "year": "1931",
        "month": "January",
        "pages": "173–198",
        "doi": "10.1007/bf0170_0692",
        "url": "http://x.org/~a--b",
        "source": "arxiv:1",
        "eprint": "1",
        "archiveprefix": "arXiv",
        "editor": "Hans Hahn",
        "x-own": "kept",
    }


def test_authors_keep_their_order_and_one_spelling_is_one_person(rows_of):
    names = r"""van Beethoven, Jr, Ludwig and {Barnes and Noble} AND Ada Lovelace and Lovelace, A. and
        family=Berg, given=Jan, prefix=van den and Garc{\'\i}a, Jos\'e"""
    found = rows_of("a.bib", f"@book{{a, author = {{{names}}}}} @book{{b, author = {{Lovelace, Ada}}}}")
    spelt = [
        "Ludwig van Beethoven Jr",
        "Barnes and Noble",
        "Ada Lovelace",
        "A. Lovelace",
        "Jan van den Berg",
        "José García",
    ]
    assert authors(found) == [*enumerate(spelt, 1), (1, "Ada Lovelace")]
    assert [node.name for node in found.nodes] == ["a", "b", *spelt]


def test_a_crossref_is_an_edge_and_lends_its_year_and_title(rows_of):
    found = rows_of("a.bib", "@inproceedings{a, crossref = {PROC}} @proceedings{proc, title = {P}, date = {2020-05}}")
    assert [(e.source, e.relation, e.target, e.weight) for e in found.edges] == [("a", "depends_on", "proc", 0.7)]
    assert (found.nodes[0].properties["venue"], found.nodes[0].properties["year"]) == ("P", "2020")


@pytest.mark.parametrize(
    ("bad", "says"),
    [
        ("@misc{x, note = {open}", "malformed"),
        ("@misc{x, a = {1} b = {2}}", "comma is missing"),
        ("@misc{, year = 1999}", "no title, key or DOI"),
        ("@misc{x, title = " + "{" * 70 + "}" * 70 + "}", "64 levels"),
    ],
)
def test_a_bad_entry_is_reported_with_its_line(rows_of, bad, says):
    found = rows_of("a.bib", f"@misc{{a}}\r\n% @misc{{old,}}\r\n{bad}\r\n@misc{{b}}\r\n@comment{{x}}")
    [problem] = found.problems
    assert (problem.line, says in problem.reason, [node.name for node in found.nodes]) == (3, True, ["a", "b"])
    assert found.warnings == ["a.bib: 1 @comment or @preamble block passed over"]


def test_macros_cannot_make_a_small_file_large(rows_of):
    doubling = "".join(f"@string{{m{n + 1} = m{n} # m{n}}}\n" for n in range(60))
    found = rows_of("a.bib", f'@string{{m0 = "x"}}\n{doubling}@misc{{a, title = m60}}')
    assert ("longer than" in found.warnings[0], found.nodes) == (True, [])
    with pytest.raises(InvalidInput, match="macros would make it larger"):
        rows_of("a.bib", f'@string{{m0 = "x"}}\n{doubling}' + "@misc{a, title = m20}" * 300)


def test_fields_that_a_stray_brace_cuts_off_are_read(rows_of):
    found = rows_of("a.bib", "@misc{a,\n title = {A}},\n doi = {10.1/a}\n}")
    assert (found.nodes[0].name, found.nodes[0].properties["doi"]) == ("A", "10.1/a")


def test_text_that_is_no_bibliography_is_refused(rows_of):
    with pytest.raises(InvalidInput, match="no BibTeX entries"):
        rows_of("a.bib", "TY  - JOUR")


def test_any_text_gives_papers_or_a_refusal(rows_of):
    chance, read = random.Random(1), 0
    pieces = [
        *'{}{}",,=#\\%$~ \n',
        "@misc{k,",
        "@string{",
        "author=",
        "title={",
        " and ",
        "\\frac",
        "\\'",
        "\\begin{a}",
        "jan",
        "\0",
    ]
    for _ in range(500):
        with suppress(InvalidInput):
            inner = "".join(chance.choices(pieces, k=chance.randrange(8)))
            read += len(rows_of("a.bib", f"@misc{{a, {chance.choice(['author', 'title'])} = {{{inner}}}}}").nodes)
    assert read > 100


@pytest.mark.parametrize(
    ("latex", "text"),
    [
        (r"\emph{E. coli} at 5% & 10\% of $\alpha$", "E. coli at 5% & 10% of α"),
        (r"H\textsubscript{2}O \textless{} \LaTeX", "H2O < LaTeX"),
        (r"\href{http://a.org}{site}", "site (http://a.org)"),
        (r"\mine{x}", r"\mine x"),
        ("From $5 to $6 --- ``cheap''", "From $5 to $6 — “cheap”"),
    ],
)
def test_latex_becomes_text(latex, text):
    assert plain_text(latex) == text


def test_a_csl_item_becomes_a_paper_with_all_its_fields(rows_of):
    item = {
        "id": "http://zotero.org/items/X",
        "type": "article-journal",
        "title": "On <i>E. coli</i>",
        "DOI": "10.1/AB",
        "note": "Citation Key: berg20",
        "container-title": "Cell",
        "abstract": "Text",
        "keyword": "a, b",
        "author": [{"given": "Jan", "non-dropping-particle": "van den", "family": "Berg"}, {"literal": "WHO"}],
        "editor": [{"family": "Hahn"}],
        "issued": {"date-parts": [["2020", 5], [2020, 6]]},
        "custom": {"n": 1},
    }
    found = rows_of("library.json", [item, {"type": "book", "issued": {"raw": "c. 1900"}}])
    paper = found.nodes[0]
    assert (paper.key, paper.name, paper.description, paper.tags) == (item["id"], "On E. coli", "Text", ("a", "b"))
    assert paper.properties == {
        "citation_key": "berg20",
        "doi": "10.1/ab",
        "entry_type": "article-journal",
        "note": item["note"],
        "container-title": "Cell",
        "venue": "Cell",
        "issued": "2020-05/2020-06",
        "year": "2020",
        "authors": "Jan van den Berg; WHO",
        "editor": "Hahn",
        "custom": {"n": 1},
    }
    assert authors(found) == [(1, "Jan van den Berg"), (2, "WHO")]
    assert [problem.reason for problem in found.problems] == ["the entry has no title, key or DOI"]


def test_fields_and_authors_can_be_left_out(rows_of):
    found = rows_of(
        "a.bib", "@misc{a, author = {B}, file = {c.pdf}}", ignore_columns=("File",), roles={"authors": "ignore"}
    )
    assert [node.properties for node in found.nodes] == [{"citation_key": "a", "entry_type": "misc"}]
