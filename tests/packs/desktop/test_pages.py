from tests.folders.vault import Picture, Vault


def save(kg, text, **params):
    return kg("desktop.save_page", text=text, **params)["entity"]["id"]


def test_a_page_has_the_shape_of_a_file_and_links_to_any_entity(kg):
    kg.entity("Ada", "person")
    page = save(kg, "---\nintroduced_by: '[[ada]]'\nyear: 1843\n---\nOn [[Engines]]. #draft", name="Notes")
    now = kg.read(Picture)
    assert set(now.edges) == {("Notes", "introduced by", "Ada"), ("Notes", "links to", "Engines?")}
    entity = now.entities["Notes"]
    assert (entity.kind, entity.tags, entity.properties["year"], now.owners) == (
        "document",
        ["draft"],
        1843,
        {"": page},
    )
    before = kg.contents()
    save(kg, "Nothing", id=page)
    now = kg.read(Picture)
    assert (now.names, now.edges, now.entities["Notes"].tags) == (["Ada", "Notes"], {}, [])
    kg.undo()
    assert kg.contents() == before


def test_links_survive_a_rename_of_their_target(kg):
    target, page = save(kg, "", name="Old"), save(kg, "[[Old]] [[Gap]]", name="Page")
    save(kg, "", id=target, name="New")
    kg.update(id="Gap", name="Filled", keep_old_name=False)
    kg.entity("Old")
    save(kg, "Still [[Old]] [[Gap]]", id=page)
    assert kg.read(Picture).links == {("Page", "New"), ("Page", "Filled?")}


def test_a_link_to_a_file_survives_its_rename(kg, tmp_path):
    vault = Vault(kg, tmp_path)
    page = save(kg, "[[a]]", name="Page")
    assert vault.add({"a.md": "text"}).names == ["Page", "a"]
    vault.move("a.md", "b.md")
    vault.compare()
    save(kg, "[[a]]!", id=page)
    assert vault.now.links == {("Page", "b")}


def test_a_new_page_takes_over_its_placeholder(kg):
    save(kg, "[[Soon]] [[Later]]", name="Page")
    gap = kg.read(Picture).id("Soon?")
    assert save(kg, "", name="soon") == gap
    save(kg, "", id=save(kg, "", name="Untitled"), name="Later")
    now = kg.read(Picture)
    assert (now.names, now.links) == (["Later", "Page", "soon"], {("Page", "soon"), ("Page", "Later")})
    assert now.entities["soon"].kind == "document"


def test_backlinks_come_with_their_sentences(kg):
    ada = kg.entity("Ada", "person")
    save(kg, "Her own page", id=ada)
    save(kg, "---\nauthor: '[[Ada]]'\n---\nFirst. [[Ada|She]] wrote it. `[[Ada]]`", name="B")
    save(kg, "About [[Ada]]", name="A")
    read = kg("desktop.page", id="Ada")
    assert [page["text"] for page in read["pages"]] == ["Her own page"]
    assert [(each["name"], each["sentences"]) for each in read["backlinks"]] == [
        ("A", ["About Ada"]),
        ("B", ["author: Ada", "She wrote it."]),
    ]


def test_each_of_two_merged_pages_can_still_be_edited(kg):
    a, b = save(kg, "one", name="A"), save(kg, "two", name="B")
    kg("desktop.merge", into_id=a, from_ids=[b])
    second = kg("desktop.page", id=a)["pages"][1]["note_id"]
    save(kg, "three", id=a, note_id=second)
    assert [page["text"] for page in kg("desktop.page", id=a)["pages"]] == ["one", "three"]


def test_refusals(kg):
    assert "name must not be blank" in kg.refused("desktop.save_page", text="x", name=" ").reason
    assert "4 MiB" in kg.refused("desktop.save_page", text="x" * (2**22 + 1), name="Big").reason
    assert "not the text of a page" in kg.refused("desktop.save_page", text="", id=kg.entity("E"), note_id="x").reason


def test_front_matter_cannot_leave_a_workspace_without_its_schema_version(kg):
    desk = kg.entity("Desk", "workspace", properties={"schema_version": 1})
    for front_matter, version in (("schema_version: 1", 1), ("schema_version: 2", 2), ("colour: oak", 1)):
        saved = kg("desktop.save_page", id=desk, text=f"---\n{front_matter}\n---\nText")
        assert saved["entity"]["properties"]["schema_version"] == version


def test_a_files_link_survives_a_new_title(kg, tmp_path):
    vault = Vault(kg, tmp_path)
    page = save(kg, "", name="Untitled")
    save(kg, "", id=page, name="Old")
    vault.add({"a.md": "[[old]]"})
    save(kg, "", id=page, name="Ne")
    save(kg, "", id=page, name="New")
    assert vault.now.links == {("a", "New")}
    assert [entry["alias"] for entry in vault.now.entities["New"].aliases] == ["Old"]


def test_a_save_that_rests_on_an_older_text_is_refused(kg):
    page = save(kg, "one", name="Plan")
    digest = kg("desktop.page", id=page)["pages"][0]["digest"]
    save(kg, "two", id=page, digest=digest)
    assert "another program" in kg.refused("desktop.save_page", id=page, text="three", digest=digest).reason
    assert kg("desktop.page", id=page)["pages"][0]["text"] == "two"
