import gzip
from pathlib import Path

import pytest

from khive_desktop.formats import registry
from khive_desktop.formats.reading import read_file
from khive_desktop.formats.records import ReadOptions
from khive_desktop.formats.registry import FORMATS, READERS, TABLE_LAYOUTS, WRITERS, Reader
from khive_desktop.model.errors import InvalidInput


def test_every_function_that_an_entry_names_is_there():
    named = [*TABLE_LAYOUTS, *(writer.function for writer in WRITERS.values() if writer.function)]
    named += [name for reader in READERS for name in (reader.function, reader.recogniser) if name]
    assert all(callable(registry.load(name)) for name in named)
    assert len({each.name for each in FORMATS}) == len(FORMATS)


def test_a_suffix_has_one_reader_and_all_that_is_written_as_a_file_can_be_read():
    for reader in READERS:
        assert {registry.reader_of(Path(f"a{suffix}")).function for suffix in reader.suffixes} == {reader.function}
    assert all(registry.find_reader(Path(f"a{suffix}")) for suffix in registry.written_suffixes())


def test_a_file_with_no_reader_is_told_what_can_be_read():
    for name, advice in (("a.xyz", r"end in \.bib, "), ("people.numbers", r"save it as \.xlsx")):
        with pytest.raises(InvalidInput, match=advice):
            registry.reader_of(Path(name))


def test_a_format_with_no_writer_is_an_error():
    with pytest.raises(InvalidInput, match="PubMed cannot be written, only complete, markdown"):
        registry.writer_named("nbib")
    with pytest.raises(InvalidInput, match=r"end it in \.zip, .*--format markdown or --format ndjson"):
        registry.written_format(Path("graph.ods"))
    assert registry.written_format(Path("graph.JSON")) == "khive-kg"


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_recogniser_takes_a_file_from_the_format_whose_suffix_it_has(monkeypatch, tmp_path, encoding):
    added = Reader(
        subject="Graphs",
        suffixes=(".js",),
        function="json_files:read_json",
        recogniser="archive:is_archive",
        also_in=(".txt",),
    )
    monkeypatch.setattr(registry, "READERS", (*READERS, added))
    (tmp_path / "ours.txt.gz").write_bytes(gzip.compress('{"format": "khive-kg"}'.encode(encoding)))
    (tmp_path / "table.txt").write_text("name\nAda", encoding)
    with pytest.raises(InvalidInput, match=r"version is missing|an archive is JSON saved as UTF-8"):
        read_file(tmp_path / "ours.txt.gz", ReadOptions())
    assert [node.name for node in read_file(tmp_path / "table.txt", ReadOptions())[0].nodes] == ["Ada"]
