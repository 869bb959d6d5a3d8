import json


def test_columns_kinds_and_relations_are_mapped_by_options(khive, kg, tmp_path):
    (tmp_path / "nodes.csv").write_bytes("who,type\nKurt Gödel über alles,hero\nIAS,team\n".encode("cp1252"))
    (tmp_path / "links.jsonl").write_text('{"a=b": "Kurt Gödel über alles", "c": "IAS", "type": "works at"}')
    columns = ("--column", "who=name", "--column", "a=b=source", "--column", "c=target")
    words = ("--map-kind", "hero=person", "--map-kind", "team=org", "--map-relation", "works at=part_of")
    assert "nodes.csv is not UTF-8" in khive("import", "nodes.csv", "links.jsonl", *columns, *words).stdout
    assert kg.triples() == [("Kurt Gödel über alles", "part_of", "IAS")]
    assert "joined by =" in khive("import", "nodes.csv", "--column", "who", status=2).stderr


def test_a_folder_goes_in_and_comes_out_and_ndjson_is_told_from_markdown(khive, tmp_path):
    (tmp_path / "vault").mkdir()
    (tmp_path / "vault" / "Note.md").write_text("Some text")
    assert json.loads(khive("import", "vault", "--json").stdout)["entities"]["added"] == 1
    khive("import", "vault", "--kind", "person", status=2)
    assert "--format markdown" in khive("export", "out", status=1).stderr
    assert "unencrypted. Left out: " in khive("export", "out", "--format", "markdown").stdout
    assert (tmp_path / "out" / "Note.md").read_text() == "Some text"
    assert "sha256:" in khive("export", "out", "--format", "ndjson").stdout
    report = json.loads(khive("import", "out", "--db", ":memory:", "--json").stdout)
    assert report["archives"][0]["entities_inserted"] == 1


def test_a_folder_of_tables_goes_in_and_its_missing_ends_are_offered(khive, kg, tmp_path):
    (tmp_path / "data").mkdir()
    (tmp_path / "data" / "nodes.csv").write_text("id,name\n1,Ana Ruiz\n2,Tom Weber\n")
    (tmp_path / "data" / "edges.csv").write_text("source,target\n" + "Ana Riuz,2\n" * 30 + "2,Li\n")
    said = khive("import", "data", "--dry-run").stdout
    assert ("'Ana Riuz' (30 rows)" in said, "“Ana Riuz” may be “Ana Ruiz”" in said) == (True, True)
    assert "is matched to" in khive("import", "data", "--missing-ends", "nearest", "--end", "Li=create").stdout
    assert kg.triples() == [("Ana Ruiz", "links_to", "Tom Weber"), ("Tom Weber", "links_to", "Li")]
    (tmp_path / "data" / "nodes.csv").write_text("id,name\n1,Ana Ruiz\n2,Tom Webber\n")
    assert "renames “Tom Weber” to “Tom Webber”" in khive("import", "data").stdout


def test_a_refusal_names_the_options_that_put_it_right(khive, kg, tmp_path):
    (tmp_path / "odd.csv").write_bytes("who,born\nGödel,1906\n".encode("cp1252"))
    assert "--name-column" in khive("import", "odd.csv", status=1).stderr
    assert "(--encoding" in khive("import", "odd.csv", "--encoding", "utf-8", status=1).stderr
    for name, rows in (("people", "0,Ana\n1,Tom"), ("planets", "0,Mars\n1,Venus")):
        (tmp_path / f"{name}.csv").write_text(f"id,name\n{rows}\n")
        kg("desktop.import", paths=[str(tmp_path / f"{name}.csv")])
    (tmp_path / "edges.csv").write_text("source,target\n0,1\n")
    question, *answers = khive("import", "edges.csv", status=1).stderr.splitlines()
    assert question.endswith("Choose one (--ends-from)")
    assert "planets.csv" in answers[0]
    assert "people.csv" in answers[1]
    assert answers[2].split()[0] == "none"
