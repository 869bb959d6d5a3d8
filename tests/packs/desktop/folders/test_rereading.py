"""What the user does in the store survives whatever happens to the files."""

import random
import shutil

import pytest

from khive_desktop import Conflict
from khive_desktop.packs.desktop.pages.folders import disk
from tests.folders.vault import Vault, write
from tests.packs.client import Client

STORY = "The engine weaves algebraic patterns\njust as the loom weaves flowers and leaves\nand might compose music\n"


def test_a_reread_changes_only_what_the_file_gave(kg, vault):
    a = vault.add({"a.md": "---\nx: 1\ny: 1\nz: 1\naliases: [old]\n---\n#kept #dropped #unwanted"}).id("a")
    kg.update(
        id=a, name="Mine", properties={"y": "mine", "own": 1}, tags=["kept", "dropped", "own"], description="Mine"
    )
    kg("desktop.reclassify", id=a, kind="concept")
    vault.move("a.md", "b.md")
    vault.compare()
    entity = vault.save(
        {"b.md": "---\nx: 2\ny: 2\naliases: [new]\ndescription: Its\n---\n#kept #unwanted #new"}
    ).entities["Mine"]
    assert (entity.id, entity.kind, entity.description) == (a, "concept", "Mine")
    assert (entity.properties, entity.tags) == ({"x": 2, "y": "mine", "own": 1}, ["kept", "own", "new"])
    assert [entry["alias"] for entry in entity.aliases] == ["a", "new"]


def test_edges_that_the_user_made_changed_or_annotated_outlive_their_links(kg, vault):
    now = vault.add(
        {"a.md": "[[changed]] [[noted]] [[plain]]"} | {f"{n}.md": "" for n in ("changed", "noted", "plain", "own")}
    )
    kg.edge(now.id("a"), "links_to", now.id("own"), metadata={"labels": ["mine"]})
    kg.update(id=now.edges["a", "links to", "changed"].id, relation="precedes")
    kg.note("Why", now.edges["a", "links to", "noted"].id)
    now = vault.save({"a.md": "[[changed]] [[noted]] [[plain]]\nsee:: [[own]]"})
    kept = {("a", "precedes", "changed"), ("a", "links to", "noted")}
    assert set(now.edges) == kept | {("a", "links to", "plain"), ("a", "mine", "own"), ("a", "see", "own")}
    assert set(vault.save({"a.md": ""}).edges) == kept | {("a", "mine", "own")}


@pytest.mark.parametrize("hard", [False, True])
def test_an_edge_that_the_user_deleted_stays_deleted_until_the_link_is_written_anew(kg, vault, hard):
    kg.delete(id=vault.add({"a.md": "[[b]]", "b.md": ""}).edges["a", "links to", "b"].id, hard=hard)
    assert not vault.save({"a.md": "More [[b]]"}).edges
    if not hard:
        vault.delete("a.md")
        assert not vault.save({"a.md": "[[b]]"}).edges
    vault.save({"a.md": ""})
    assert vault.save({"a.md": "[[b]]"}).links == {("a", "b")}


def test_an_entity_that_the_user_deleted_stays_deleted_with_its_text(kg, vault):
    a = vault.add({"a.md": "first", "b.md": "[[a]]"}).id("a")
    kg.delete(id=a)
    now = vault.save({"a.md": "second", "b.md": "[[a]] again"})
    assert (now.names, kg.found("first second", kind="note")) == (["b"], [])
    kg.restore(id=a)
    assert (vault.now.texts["a.md"], vault.now.links) == ("second", {("b", "a")})


def test_a_deleted_file_is_a_soft_delete_that_its_return_undoes(kg, vault):
    before = vault.add({"a.md": "#tag [[b]] [[gap]]", "b.md": "[[a]]"})
    assert vault.delete("a.md").links == {("b", "a?")}
    assert kg.found("tag", kind="note") == []
    now = vault.save({"a.md": "#tag [[b]] [[gap]]"})
    assert ({n: e.id for n, e in now.entities.items()}, now.entities["a"].tags) == (
        {n: e.id for n, e in before.entities.items()},
        ["tag"],
    )
    assert {edge.id for edge in now.edges.values()} == {edge.id for edge in before.edges.values()}


@pytest.mark.parametrize(
    "claim",
    [
        lambda kg, a: kg.note("Mine", a),
        lambda kg, a: kg.edge(kg.entity("Mine"), "links_to", a),
        lambda kg, a: kg.update(id=a, properties={"own": 1}),
        lambda kg, a: kg.update(id=a, description="Mine"),
        lambda kg, a: kg("desktop.merge", into_id=a, from_ids=[kg.entity("Mine", "document")]),
    ],
)
def test_an_entity_that_the_user_claims_outlives_its_file(kg, vault, claim):
    claim(kg, a := vault.add({"a.md": "#tag", "b.md": "[[a]]"}).id("a"))
    now = vault.delete("a.md")
    assert (now.id("a"), now.entities["a"].tags, list(now.texts)) == (a, [], ["b.md"])
    assert ("b", "a") in now.links
    assert vault.save({"a.md": "#tag"}).entities["a"].tags == ["tag"]


def test_merged_files_stay_merged_and_each_takes_back_only_its_own(vault):
    vault.add({"a.md": "#both #a [[x]] [[b]]", "b.md": "#both #b [[x]] [[y]]", "c.md": "[[b]]", "x.md": "", "y.md": ""})
    vault.merge("a", "b")
    now = vault.save({"b.md": "#b [[y]] [[c]]", "c.md": "[[b]] still"})
    assert (now.entities["a"].tags, now.links) == (["both", "a", "b"], {("a", "x"), ("a", "y"), ("a", "c"), ("c", "a")})
    now = vault.delete("a.md")
    assert (now.entities["a"].tags, now.links) == (["b"], {("a", "y"), ("a", "c"), ("c", "a")})
    assert "a" not in vault.delete("b.md").names
    assert vault.save({"a.md": ""}).links == {("c", "a")}


def test_the_users_edge_survives_being_folded_into_a_files(kg, vault):
    now = vault.add({"a.md": "[[x]]", "b.md": "", "x.md": ""})
    kg.edge(now.id("b"), "links_to", now.id("x"))
    vault.merge("a", "b")
    assert vault.save({"a.md": ""}).links == {("a", "x")}


def test_links_written_during_a_merge_go_to_their_own_file_when_it_is_undone(kg, vault):
    vault.add({"a.md": "", "b.md": "[[a]]", "c.md": ""})
    vault.merge("a", "b")
    vault.save({"b.md": "[[a]] [[c]]", "c.md": "[[b]]"})
    kg.undo()
    assert vault.compare().links == {("b", "a"), ("b", "c"), ("c", "b")}


def test_a_placeholder_merged_into_an_entity_stays_so(kg, vault):
    vault.add({"a.md": "[[AL]]"})
    kg.entity("Ada")
    vault.merge("Ada", "AL?")
    assert vault.save({"b.md": "[[al]]"}).links == {("a", "Ada"), ("b", "Ada")}
    assert vault.save({"a.md": "", "b.md": ""}).names == ["Ada", "a", "b"]


def test_a_symmetric_edge_stays_while_either_end_says_it(vault):
    both = {"P/a.md": "competes_with:: [[b]]", "P/b.md": "competes_with:: [[a]]"}
    assert len(vault.add(both, kinds=[{"by": "folder", "value": "P", "kind": "project"}]).edges) == 1
    assert len(vault.save({"P/a.md": ""}).edges) == 1
    assert not vault.save({"P/b.md": ""}).edges


def test_a_kind_does_not_change_under_the_users_typed_edge(kg, vault):
    now = vault.add({"a.md": "", "b.md": ""}, kinds=[{"by": "tag", "value": "person", "kind": "person"}])
    kg.edge(now.id("a"), "precedes", now.id("b"))
    assert vault.save({"a.md": "#person"}).entities["a"].kind == "document"


@pytest.mark.unix
def test_renames_are_found_from_the_files_alone(vault):
    before = vault.add(
        {"edited.md": STORY, "x/copied.md": "unique", "x/moved.md": "one", "1.md": "1", "2.md": "2", "u.md": "u"}
    )
    vault.move("edited.md", "new name.md")
    vault.move("x/moved.md", "y/moved.md")
    shutil.copy(vault.root / "x/copied.md", vault.root / "copy.md")
    for old, new in (("1.md", "3.md"), ("2.md", "1.md"), ("3.md", "2.md"), ("u.md", "v.md")):
        vault.move(old, new)
    write(vault.root, {"new name.md": STORY + "of any degree", "y/moved.md": "two", "u.md": "another"})
    now = vault.delete("x/copied.md")
    was = {path: before.paths.get(entity_id) for path, entity_id in now.owners.items()}
    assert was == {
        "new name.md": "edited.md",
        "y/moved.md": "x/moved.md",
        "copy.md": "x/copied.md",
        "1.md": "2.md",
        "2.md": "1.md",
        "v.md": "u.md",
        "u.md": None,
    }


@pytest.mark.parametrize(
    ("old", "new"),
    [(STORY, "How to prune roses in the spring"), ("Notes on project alpha", "Notes on project beta"), ("", "")],
)
@pytest.mark.parametrize("is_seen_apart", [False, True])
def test_a_file_of_the_same_name_elsewhere_is_no_rename(vault, kg, old, new, is_seen_apart):
    before = vault.add({"A/README.md": old, "other.md": "other"})
    note = kg.create(kind="observation", content="About A", annotates=[before.id("README")])
    (vault.root / "A/README.md").unlink()
    if is_seen_apart:
        vault.compare()
    now = vault.save({"B/README.md": new})
    assert vault.report["renamed"] == 0
    assert now.owners["B/README.md"] != before.id("README")
    assert [each["id"] for each in kg.neighbors(id=note["id"])] == [before.id("README")]


def test_a_folder_that_was_copied_and_deleted_takes_all_its_files_along(vault):
    files = {"story.md": STORY, "empty.md": "", "in/README.md": "one"}
    before = vault.add({f"A/{name}": text for name, text in files.items()} | {"C/grown.md": "we walk to the old mill"})
    write(vault.root, {f"x/B/{name}": text for name, text in (files | {"in/README.md": "two"}).items()})
    write(vault.root, {"D/grown.md": "we walk to the old mill\n\n" + "".join(f"word{n} " for n in range(50))})
    now = vault.delete("C/grown.md", *(f"A/{name}" for name in files))
    was = {path: before.paths.get(entity_id) for path, entity_id in now.owners.items()}
    assert was == {f"x/B/{name}": f"A/{name}" for name in files} | {"D/grown.md": "C/grown.md"}


def test_a_new_file_from_a_template_is_no_rename_of_a_deleted_one(vault):
    before = vault.add({"mon.md": STORY + "rain", "tue.md": STORY, "wed.md": STORY})
    write(vault.root, {"thu.md": STORY + "sun", "fri.md": STORY})
    now = vault.delete("mon.md", "tue.md")
    assert not {now.id("thu"), now.id("fri")} & set(before.paths)


def test_a_file_moved_over_another_takes_its_place(vault):
    before = vault.add({"a.md": "a", "b.md": "b", "c.md": "[[b]]"})
    vault.move("a.md", "b.md")
    now = vault.compare()
    assert (now.names, now.id("b"), now.texts["b.md"], now.links) == (["b", "c"], before.id("a"), "a", {("c", "b")})


@pytest.mark.parametrize("seed", range(4))
def test_any_run_of_changes_ends_as_a_fresh_reading_would(vault, seed):
    rng, names = random.Random(seed), ["a", "b", "c", "d", "e"]
    rules = [{"by": "tag", "value": "p", "kind": "project"}]

    def text():
        keys = ["", "", "see:: ", "competes_with:: ", "precedes:: "]
        links = [f"{rng.choice(keys)}[[{rng.choice([*names, 'nick', 's/a'])}]]" for _ in range(rng.randrange(4))]
        return "\n".join([rng.choice(["x", "x", "#p", "alias:: nick"]), "", "y", *links])

    def shape(picture):
        def place(entity_id):
            return picture.paths.get(entity_id) or next(n for n, e in picture.entities.items() if e.id == entity_id)

        edges = vault.kg.items("edge") if picture is vault_now else fresh.items("edge")
        ends = [e for e in edges if e["relation"] != "annotates"]
        said = [
            (e["relation"], [place(e["source_id"]), place(e["target_id"])], e["metadata"].get("labels", []))
            for e in ends
        ]
        return (
            picture.names,
            picture.texts,
            sorted((r, sorted(p) if r == "competes_with" else p, sorted(ls)) for r, p, ls in said),
        )

    vault.add({"keep.md": ""}, kinds=rules)
    for _ in range(25):
        for _ in range(rng.randint(1, 3)):
            path = f"{rng.choice(['', 's/'])}{rng.choice(names)}.md"
            there = sorted(str(p.relative_to(vault.root)) for p in vault.root.rglob("?.md"))
            if (roll := rng.random()) < 0.55 or not there:
                write(vault.root, {path: text()})
            elif roll < 0.8:
                vault.move(rng.choice(there), path)
            else:
                (vault.root / rng.choice(there)).unlink()
        vault_now = vault.compare()
        with Client() as fresh:
            assert shape(vault_now) == shape(Vault(fresh, vault.root).add({}, kinds=rules))


def test_a_folder_that_is_removed_while_its_rules_are_being_changed_stays_removed(vault, kg, monkeypatch):
    vault.add({"Engine.md": STORY})
    list_folder = disk.list_folder

    def list_and_remove(*arguments):
        kg("desktop.remove_folder", id=vault.id)
        return list_folder(*arguments)

    monkeypatch.setattr(disk, "list_folder", list_and_remove)
    with pytest.raises(Conflict, match="changed meanwhile"):
        kg("desktop.change_folder", id=vault.id, ignore=["drafts/"])
    assert (kg("desktop.folders")["folders"], kg.names()) == ([], [])
