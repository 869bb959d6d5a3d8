from tests.packs.desktop.own_words.looks import edge, kinds, said, words


def test_keys_are_relations_and_an_inverse_leads_the_other_way(kg, vault):
    kg("desktop.define_relation", name="cites", inverse="cited by")
    a = "---\nauthor: '[[Ada]]'\ntags: '[[b]]'\n---\nx\ncites:: [[b]]\ncontradicts:: [[b]] [[a]]\nCited by:: [[c]]\n"
    vault.add({"a.md": a, "b.md": "x\ncited_by:: [[a]]", "c.md": "", "Ada.md": ""})
    assert vault.report["new_relations"] == ["author", "contradicts"]
    both = [("a", "cites", "b"), ("a", "contradicts", "a"), ("a", "contradicts", "b")]
    assert said(kg) == [("a", "author", "Ada"), *both, ("a", "tags", "b"), ("c", "cites", "a")]
    vault.save({"a.md": ""})
    assert said(kg) == [("a", "cites", "b")]
    vault.save({"b.md": ""})
    assert said(kg) == []


def test_a_rule_gives_an_own_kind_and_follows_it_through_changes(kg, vault):
    rules = [{"by": "folder", "value": "Food", "kind": "document/recipe"}]
    vault.add({"Food/Soup.md": "x\nneeds:: [[Salt]] [[Leek]]", "b.md": ""}, kinds=rules)
    assert kinds(kg)["Soup"] == ("document", "recipe")
    kg.delete(id=edge(kg, "Soup", "needs", "Leek?").id)
    kg("desktop.change_word", name="recipe", new_name="dish")
    kg("desktop.change_word", name="needs", new_name="takes")
    vault.save({"Food/Soup.md": "y\nneeds:: [[Salt]] [[Leek]]", "Food/Stew.md": "z"})
    assert (kinds(kg)["Stew"], said(kg)) == (("document", "dish"), [("Soup", "takes", "Salt?")])
    assert "Stew" not in vault.delete("Food/Stew.md").names
    kg("desktop.remove_word", name="takes")
    before = said(kg)
    vault.save({"Food/Soup.md": "z\nneeds:: [[Salt]] [[Leek]]"})
    assert (said(kg), list(words(kg))) == (before, ["dish"])
    refusal = kg.refused("desktop.change_folder", id=vault.id, kinds=[rules[0] | {"kind": "dsih"}])
    assert "unknown entity kind" in refusal.reason


def test_a_key_that_is_being_retyped_makes_no_word(kg):
    page = kg("desktop.save_page", name="a", text="x\ncites:: [[b]]")
    for key in ("cit", "contra", "contradicts"):
        kg("desktop.save_page", id=page["entity"]["id"], text=f"x\n{key}:: [[b]]")
    assert (list(words(kg)), said(kg)) == (["cites"], [("a", "contradicts", "b?")])
    assert [offer["text"] for offer in kg("desktop.promotions")["offers"]] == ["contradicts"]
