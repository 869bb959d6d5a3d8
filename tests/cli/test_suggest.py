import json


def test_suggestions_are_listed_for_people_and_as_json(khive, tmp_path):
    assert khive("suggest").stdout == "No links are suggested.\n"
    (vault := tmp_path / "vault").mkdir()
    for name, text in (
        ("Diary", "We saw Heron Island and Lizard Island."),
        ("Heron Island", ""),
        ("Lizard Island", ""),
    ):
        (vault / f"{name}.md").write_text(text)
    khive("watch", "vault", "--once")
    found = json.loads(khive("suggest", "--per-record", "1", "--json").stdout)["suggestions"]
    assert len({each["source"] for each in found}) == len(found)
    assert (found[0]["source_name"], len(found[0]["source"]), len(found[0]["target"])) == ("Diary", 36, 36)
    assert "Mentions “Heron Island”" in khive("suggest").stdout
