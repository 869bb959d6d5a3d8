import json


def test_duplicates_are_listed_for_people_and_as_json(khive, tmp_path):
    assert khive("duplicates").stdout == "No duplicates were found.\n"
    (tmp_path / "people.csv").write_text("id,name\n1,A. M. Turing\n2,Alan Turing\n3,Grace Hopper\n")
    khive("import", "people.csv", "--kind", "person")
    (group,) = json.loads(khive("duplicates", "--json").stdout)["groups"]
    assert [member["properties"]["source_id"] for member in group["members"]] == ["2", "1"]
    assert group["reasons"] == ["initials match"]
    heading, first, *_, total = khive("duplicates").stdout.splitlines()
    assert heading == f"{group['score']:.0%}: initials match"
    assert first.endswith("Alan Turing (person)")
    assert total == "1 group, 0 of them certain."
