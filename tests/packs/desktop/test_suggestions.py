import tarfile

import pytest

from benchmarks.pdf_files import write_pdf
from khive_desktop.host.agents import access_to
from khive_desktop.packs.desktop.suggestions import learnt, suggester
from khive_desktop.store.tables import DISMISSALS, EDGES
from tests.packs.client import AGENT

MENTION = "We saw the Great Barrier Reef from the boat."
LIBRARY = """
@article{coral, title={Coral bleaching in warm seas}, author={Hughes, Terry and Kerry, James}, year=2017,
  journal={Nature}, volume=543, pages={373--377}}
@article{fish, title={Fish of the outer reef}, author={Bellwood, David}, year=2004, journal={Science}}
@article{review, title={A review of reefs}, author={Knowlton, Nancy}, year=2020}
"""
REFERENCES = [
    "References",
    "[1] T. Hughes and J. Kerry. Coral bleaching in warm seas. Nature, 543:373-377, 2017.",
    "[2] D. Bellwood. Fish of the outer reef. Science, 2004.",
]


def page(kg, name, text):
    return kg("desktop.save_page", name=name, text=text)["entity"]["id"]


def suggested(kg, source=None, **params):
    return kg("desktop.suggest_links", id=source, **params)["suggestions"]


def targets(kg, source):
    return [each["target"] for each in suggested(kg, source)]


def decide(kg, verb, suggestion):
    wanted = ("source", "target", "relation", *(("words", "lead_in") if verb == "accept" else ()))
    return kg(f"desktop.{verb}_link", **{name: suggestion[name] for name in wanted if name in suggestion})


def text_of(kg, entity):
    return kg("desktop.page", id=entity)["pages"][0]["text"]


def links(kg):
    edges = kg.read(lambda reader: reader.select(EDGES, "WHERE relation = 'links_to' AND deleted_at ISNULL"))
    return [(edge.source_id, edge.target_id, edge.own_relation) for edge in edges]


@pytest.fixture
def reef(kg):
    return page(kg, "Great Barrier Reef", "Corals off Queensland.")


@pytest.fixture
def diary(kg, reef):
    return page(kg, "Diary", f"It rained. {MENTION} Then we slept.")


def test_a_mention_is_suggested_with_its_sentence_and_nothing_is_linked(kg, diary, reef):
    before = kg.contents()
    best = suggested(kg)[0]
    assert (best["source"], best["target"], best["sentence"]) == (diary, reef, MENTION)
    assert best["reason"] == "Mentions “Great Barrier Reef”"
    assert suggested(kg, "Diary", by=AGENT)[0] == best
    assert kg.contents() == before
    assert list(map(access_to, ("desktop.suggest_links", "desktop.accept_link"))) == ["any agent", "owner only"]


def test_code_addresses_and_links_are_no_mentions(kg, reef):
    other = page(
        kg, "Other", "`Great Barrier Reef` https://example.org/Great-Barrier-Reef [Great Barrier Reef](http://a.b)"
    )
    assert not any(each["reason"].startswith("Mentions") for each in suggested(kg, other))


def test_a_link_the_other_way_does_not_rule_it_out(kg, diary, reef):
    kg("desktop.save_page", id=reef, text="See my [[Diary]].")
    assert (targets(kg, diary), targets(kg, reef)) == ([reef], [])


def test_accepting_links_the_very_words_that_were_shown_and_is_undone(kg, reef):
    text = f"great barrier reef, they say.\n\n{MENTION}"
    diary = page(kg, "Diary", text)
    best = suggested(kg, diary)[0]
    assert (best["sentence"], decide(kg, "accept", best)) == (MENTION, {"in_page": True})
    assert text_of(kg, diary) == text.replace("Great Barrier Reef", "[[Great Barrier Reef]]")
    assert (links(kg), targets(kg, diary)) == ([(diary, reef, None)], [])
    kg.undo()
    assert (text_of(kg, diary), targets(kg, diary)) == (text, [reef])


@pytest.mark.parametrize("may_edit", [True, False])
def test_a_file_is_written_only_where_that_is_allowed(kg, tmp_path, may_edit):
    (vault := tmp_path / "vault").mkdir()
    (vault / "Great Barrier Reef.md").write_text("Corals.")
    (vault / "Diary.md").write_text(MENTION)
    kg("desktop.add_folder", path=str(vault))
    kg("desktop.allow_editing", id=kg("desktop.folders")["folders"][0]["id"], allow=may_edit)
    assert decide(kg, "accept", suggested(kg)[0]) == {"in_page": may_edit}
    assert ("[[Great Barrier Reef]]" in (vault / "Diary.md").read_text(), len(links(kg))) == (may_edit, 1)


@pytest.mark.parametrize("text", ["# Great Barrier Reef trip", "---\nplace: Great Barrier Reef\n---\nGood."])
def test_a_mention_that_cannot_become_a_link_makes_an_edge(kg, reef, text):
    diary = page(kg, "Diary", text)
    assert decide(kg, "accept", suggested(kg, diary)[0]) == {"in_page": False}
    assert (text_of(kg, diary), links(kg)) == (text, [(diary, reef, None)])


def test_a_rejection_lasts_lowers_its_like_and_is_undone(kg, diary, reef):
    letter = page(kg, "Letter", "Greetings from the Great Barrier Reef.")
    score = suggested(kg, letter)[0]["score"]
    decide(kg, "reject", suggested(kg, diary)[0])
    assert suggested(kg, letter)[0]["score"] < score
    kg.restart()
    assert reef not in targets(kg, diary)
    kg.undo()
    assert reef in targets(kg, diary)


@pytest.mark.parametrize("end", ["source", "target"])
def test_a_rejection_is_erased_with_either_end(kg, diary, end):
    best = suggested(kg, diary)[0]
    decide(kg, "reject", best)
    kg.delete(id=best[end])
    kg("desktop.erase", ids=[best[end]])
    journaled = "SELECT count(*) FROM changes WHERE table_name = 'dismissed_findings'"
    assert kg.read(lambda reader: (reader.select(DISMISSALS), reader.db.execute(journaled).fetchone())) == ([], (0,))
    assert suggested(kg) == []


def test_saves_new_names_and_deletions_are_followed_without_learning_again(kg, diary, reef, monkeypatch):
    assert targets(kg, diary) == [reef]
    monkeypatch.delattr(learnt, "learn")
    island = page(kg, "Heron Island", "Turtles nest here.")
    kg("desktop.save_page", id=diary, text=f"{MENTION} We landed on Heron Island.")
    assert set(targets(kg, diary)) == {reef, island}
    kg.delete(id=reef)
    assert targets(kg, diary) == [island]


def test_a_name_within_a_namesake_is_no_mention(kg):
    kg.entities("Niels M. Schmidt", "M. Schmidt", kind="person")
    kg.entities("Detection theory", "Detection theory", "Detection theory: a guide", kind="document")
    assert not any(each["reason"].startswith("Mentions") for each in suggested(kg))


def test_a_pdfs_references_become_cites_edges(kg, tmp_path):
    (tmp_path / "library.bib").write_text(LIBRARY)
    kg("desktop.import", paths=[str(tmp_path / "library.bib")])
    review = kg("desktop.page", id="A review of reefs")["entity"]["id"]
    pdf = write_pdf(tmp_path / "review.pdf", ["N. Knowlton. A review of reefs. 2020."], REFERENCES)
    kg("desktop.attach_files", id=review, paths=[str(pdf)])

    def citations():
        return [each for each in suggested(kg, review) if each["relation"] == "cites"]

    coral, fish = citations()
    assert (coral["target_name"], coral["sentence"]) == ("Coral bleaching in warm seas", REFERENCES[1])
    decide(kg, "reject", fish)
    decide(kg, "accept", coral)
    assert (links(kg), citations()) == ([(review, coral["target"], "cites")], [])
    kg.undo()
    assert citations() == [coral]
    kg("desktop.accept_citations", pairs=[[review, coral["target"]]])
    assert citations() == []
    kg.undo()
    kg.update(id=coral["target"], name="Another work", properties={"year": 1990})
    assert citations() == []


def test_a_paper_does_not_cite_its_own_duplicate(kg, tmp_path):
    properties = {"authors": "Terry Hughes; James Kerry", "year": 2017, "citation_key": "coral"}
    kg.entity("Coral bleaching in warm seas", "paper", properties=properties)
    pdf = str(write_pdf(tmp_path / "paper.pdf", REFERENCES))
    cites = {}
    for name in ("Coral Bleaching in Warm Seas.", "A reply"):
        holder = kg.entity(name, "document")
        kg("desktop.attach_files", id=holder, paths=[pdf])
        cites[name] = [each for each in suggested(kg, holder) if each["relation"] == "cites"]
    assert list(map(len, cites.values())) == [0, 1]


def test_bad_calls_and_the_limit_are_named(kg, diary, monkeypatch):
    assert "same entity" in str(kg.refused("desktop.reject_link", source=diary, target=diary))
    assert "limit" in str(kg.refused("desktop.suggest_links", id=diary, limit=0))
    monkeypatch.setattr(suggester, "MOST_ENTITIES", 1)
    assert "at most 1 entities" in str(kg.refused("desktop.suggest_links", id=diary))


def test_a_real_vault_is_learnt_in_a_child_process(kg, data, tmp_path):
    with tarfile.open(data / "vaults" / "foam-docs.tar.gz") as archive:
        archive.extractall(tmp_path, filter="data")
    kg("desktop.import_folder", path=str(tmp_path / "foam-docs"))
    found = suggested(kg, "daily", limit=3)
    assert (len(found), found[0]["target_name"]) == (3, "daily-notes")
    assert [each["score"] for each in found] == sorted((each["score"] for each in found), reverse=True)
