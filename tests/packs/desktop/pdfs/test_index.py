import asyncio

from khive_desktop.store import pdf_texts
from tests.packs.blob.files import as_text
from tests.packs.desktop.pdfs.papers import TITLE, found, highlights, imported, paper_pdf
from tests.packs.desktop.traces import erase, tables_holding
from tests.waiting import until

BOX = [[2, 72, 717, 200, 729]]


def test_the_words_of_a_pdf_find_its_paper_whoever_attached_it(kg, tmp_path):
    paper = kg.entity("ResNet", "paper")
    kg.entity("Identity problem of solvers")
    kg.attach(id=paper, role="content", bytes=as_text(paper_pdf(tmp_path / "a.pdf").read_bytes()))
    kg.attach(id=paper, role="other.pdf", bytes=as_text(b"%PDF-1.7 and no more"))
    assert found(kg, "degradation problem suggests that the solvers")[0] == ("ResNet", 2)
    for query in ("difficulties", "nonlinear degradations", "approximat", 'mappings" OR * zebra'):
        assert found(kg, query) == [("ResNet", 2)]
    assert "might have difficulties in" in kg.search(kind="entity", query="difficulties")[0]["snippet"]
    assert found(kg, "resnet") == [("ResNet", None)]
    assert found(kg, "degradation", entity_kind="person") == found(kg, "degradation", namespace="other") == []
    asyncio.run(kg.registry.pdf_index.start_afresh())
    assert found(kg, "degradation") == [("ResNet", 2)]


async def test_a_host_keeps_the_index_up_by_itself(registry, tmp_path):
    await registry.warm()
    paper = await registry.dispatch("create", {"kind": "paper", "name": "ResNet"})
    content = as_text(paper_pdf(tmp_path / "a.pdf").read_bytes())
    seen = []
    registry.pdf_index.progressed.connect(lambda: seen.append(registry.pdf_index.waiting))
    row = await registry.dispatch("attach", {"id": paper["id"], "role": "a.pdf", "bytes": content})
    await until(lambda: seen[-1:] == [0])
    assert list(await registry.runtime.store.read(lambda reader: pdf_texts.texts_of(reader, row["content_ref"]))) == [
        1,
        2,
    ]


def test_text_and_highlights_follow_a_merge_the_trash_and_an_erasure(kg, tmp_path):
    imported(kg, paper_pdf(tmp_path / "a.pdf"))
    (paper,) = kg.ids("entity")
    kept, dropped = (
        kg("desktop.highlight", id=paper, boxes=BOX, quote=quote)["id"] for quote in ("degradation", "solvers")
    )
    kg.delete(id=dropped)
    survivor = kg.entity("Survivor", "paper")
    kg.merge(into_id=survivor, from_id=paper, force=True)
    assert found(kg, "degradation") == [("Survivor", 2)]
    assert kg("desktop.save_pdf", id=survivor, path=str(tmp_path / "copy.pdf"))["highlights"] == 1
    kg.undo()
    assert found(kg, "degradation") == [(TITLE, 2)]

    kg.delete(id=paper)
    assert found(kg, "degradation") == highlights(kg) == []
    kg.restore(id=paper)
    assert highlights(kg) == [("highlight", "“degradation”")]
    kg("desktop.delete", ids=[paper, kept])
    kg("desktop.restore", ids=[paper, kept])
    assert found(kg, "degradation") == [(TITLE, 2)]

    kg("desktop.detach", id=paper, role="a.pdf")
    assert found(kg, "degradation") == []
    kg.undo()
    erase(kg, paper)
    assert tables_holding(kg, "degrad") == tables_holding(kg, "solver") == tables_holding(kg, "nonlinear") == []


def test_erasing_one_of_two_papers_with_a_file_leaves_the_other_whole(kg, tmp_path):
    path = paper_pdf(tmp_path / "a.pdf")
    going, staying = kg.entities("Going", "Staying", kind="paper")
    for paper, comment in ((going, "quagga"), (staying, "okapi")):
        kg("desktop.attach_files", id=paper, paths=[str(path)])
        kg.delete(id=kg("desktop.highlight", id=paper, boxes=BOX, comment=comment)["id"])
    erase(kg, going)
    assert found(kg, "degradation") == [("Staying", 2)]
    assert (tables_holding(kg, "quagga"), "notes" in tables_holding(kg, "okapi")) == ([], True)
