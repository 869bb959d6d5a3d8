import json
import re
from importlib.resources import files

import pytest


@pytest.fixture(scope="module")
def sample():
    return json.loads(files("khive_desktop.resources").joinpath("sample.json").read_text(encoding="utf-8"))


def test_every_ref_is_declared_once(sample):
    declared = [record["ref"] for record in sample["entities"] + sample["edges"] if "ref" in record]
    used = {edge[end] for edge in sample["edges"] for end in ("source", "target")}
    used |= {ref for note in sample["notes"] for ref in note["annotates"]}
    used |= set(re.findall(r'"@([^"]+)"', json.dumps(sample["proposals"])))
    assert len(declared) == len(set(declared))
    assert used == set(declared)


def test_the_graph_is_one_piece(sample):
    pairs = [{edge["source"], edge["target"]} for edge in sample["edges"]]
    reached = set(pairs[0])
    while frontier := [pair for pair in pairs if len(pair & reached) == 1]:
        reached.update(*frontier)
    assert reached == {entity["ref"] for entity in sample["entities"]}


def test_it_shows_own_words_highlights_and_suggestions_with_no_model(kg):
    kg("desktop.add_sample")
    words = kg("desktop.vocabulary")
    used = {word["name"] for word in words["kinds"] + words["relations"] if word["count"]}
    assert used == {"machine", "language", "cites", "supervised"}
    highlights = kg("list", kind="highlight")["items"]
    assert sorted(each["properties"]["colour"] for each in highlights) == ["blue", "green", "yellow", "yellow"]
    assert any(each["content"].startswith("“The pattern was no longer part of the machine.”") for each in highlights)
    suggested = kg("desktop.suggest_links")["suggestions"]
    cited = {each["target_name"] for each in suggested if each["relation"] == "cites"}
    assert cited == {"On Computable Numbers", "As We May Think", "Man-Computer Symbiosis"}
    pairs = {(each["source_name"], each["target_name"]) for each in suggested}
    assert ("Who wrote the first program?", "Jacquard loom") in pairs


def test_the_pages_link_only_to_what_is_there(sample):
    linked = {name for page in sample["pages"] for name in re.findall(r"\[\[(.+?)\]\]", page["text"])}
    assert linked < {entity["name"] for entity in sample["entities"]}


def test_proposals_are_labelled_as_examples(sample):
    assert {(each["proposer"], each["title"][:9]) for each in sample["proposals"]} == {("example-agent", "Example: ")}
