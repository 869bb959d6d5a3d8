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


def test_proposals_are_labelled_as_examples(sample):
    assert {(each["proposer"], each["title"][:9]) for each in sample["proposals"]} == {("example-agent", "Example: ")}
