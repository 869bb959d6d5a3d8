import pytest

from khive_desktop.gui.features.inspector.lead import Lead, lead_of
from khive_desktop.model.records import Entity


def entity(kind, **properties):
    return Entity(
        seq=1, id="", namespace="local", kind=kind, name="A", created_at=0, updated_at=0, properties=properties
    )


@pytest.mark.parametrize(
    ("properties", "lead"),
    [
        ({"authors": "K. He; J. Sun", "venue": "CVPR", "year": 2016}, Lead("K. He, J. Sun", ("CVPR · 2016",))),
        ({"Author": ["[[People/Kelly|Kevin Kelly]]"], "published": "2010-10-14"}, Lead("Kevin Kelly", ("2010",))),
        ({"author": ["He, K.", "Sun, J."]}, Lead("He, K.; Sun, J.")),
        ({"authors": "A; B; C; D; E; F; G; H"}, Lead("A, B, C, D, E, F and 2 more")),
        ({"file": r"Full Text:C\:\\papers\\He 2016.pdf:application/pdf"}, Lead(facts=("File: He 2016.pdf",))),
        ({"doi": "10.1/a#b", "url": "https://a.example"}, Lead("", (), "https://doi.org/10.1/a%23b", "doi:10.1/a#b")),
        ({"source": "url:https://www.a.example/b"}, Lead("", (), "https://www.a.example/b", "a.example/b")),
        ({"url": "file:///notes.txt", "year": None, "authors": {"odd": 1}, "venue": " ", "journal": True}, Lead()),
    ],
)
def test_a_document_leads_with_who_where_and_when(properties, lead):
    assert lead_of(entity("document", **properties)) == lead


def test_a_person_leads_with_their_post_life_and_works():
    ada = entity("person", role="Analyst", affiliation="Royal Society", born=1815, died=1852)
    assert lead_of(ada, works=2) == Lead("Analyst · Royal Society", ("1815 – 1852", "Author of 2 works"))
