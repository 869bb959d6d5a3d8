import pytest

from khive_desktop.analysis.spellings import clusters_of


def found(*values):
    return [(each.reason, each.is_sure) for each in clusters_of(dict.fromkeys(values, 1))]


@pytest.mark.parametrize(
    ("best", "other"),
    [
        ("Ecology Letters", "ECOLOGY  LETTERS."),
        ("Zürich", "Zurich"),
        ("The Trends in Ecology and Evolution", "trends in ecology & evolution"),
        ("Proceedings of the National Academy of Sciences", "Proc. Natl. Acad. Sci."),
    ],
)
def test_sure_clusters_suggest_the_careful_spelling(best, other):
    (cluster,) = clusters_of({other: 1, best: 1})
    assert cluster.is_sure
    assert cluster.values[0] == (best, 1)


@pytest.mark.parametrize(
    ("values", "reason"),
    [
        (("Conservation Biology", "Conservation Ecology"), "typo"),
        (("Journal of Ecology", "Ecology Journal"), "word order"),
        (("Journal of Physiology", "J. Phys."), "abbreviation"),
        (("Journal of Machine Learning Research", "JMLR"), "acronym"),
        (("Annual Review of Plant Biology", "Annual Review of Plant Cell Biology"), "longer form"),
    ],
)
def test_doubtful_clusters(values, reason):
    assert found(*values) == [(reason, False)]


def test_an_abbreviation_of_two_titles_is_in_doubt():
    assert found("Physical Review", "Physiological Reviews", "Phys. Rev.") == [("abbreviation", False)] * 2


@pytest.mark.parametrize(
    "values",
    [
        ("5", "-5", "1.5", "15", "1,5", "<5", "5%", ".5"),
        ("C", "C++", "C#", "A+", "A-", "A", "?", "-"),
        ("Physical Review A", "Physical Review B", "Physical Review"),
        ("Volume 12", "Volume 13"),
        ("Nature", "Nature Genetics", "Genetics", "Ecology", "Ecology Letters"),
    ],
)
def test_what_differs_stays_apart(values):
    assert found(*values) == []


def test_the_journals_of_a_real_library(kg, data, tmp_path):
    source = data / "graphs" / "zotero-ecology.bib"
    kg.take(source)
    ids = kg.ids("document")
    clusters = kg("desktop.cluster_values", ids=ids, column="venue")["clusters"]
    sure = [{"to": c["to"], "values": [v["value"] for v in c["values"]]} for c in clusters if c["sure"]]
    respelt = {value: each["to"] for each in sure for value in each["values"] if value.lower() != each["to"].lower()}
    assert respelt == {
        "Am Nat": "The American Naturalist",
        "J. Mach. Learn. Res.": "The Journal of Machine Learning Research",
    }
    assert kg("desktop.unify_values", ids=ids, column="venue", clusters=sure)["changed"] == 15
    kg.take(source)
    assert not any(each["sure"] for each in kg("desktop.cluster_values", ids=ids, column="venue")["clusters"])
    kg("desktop.export", path=str(tmp_path / "out.bib"))
    assert "{Am Nat}" not in (tmp_path / "out.bib").read_text()
