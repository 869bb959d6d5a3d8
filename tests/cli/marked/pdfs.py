from benchmarks.pdf_files import write_pdf


def use_pdfs(kg, marker, tmp_path):
    path = write_pdf(tmp_path / "marked.pdf", [marker])
    paper = kg.entity("A paper with a file", "paper", properties={"file": str(path)})
    kg("desktop.attach_named_pdfs", ids=[paper])
    kg("desktop.take_annotations", id=paper, password=marker)
    note = kg("desktop.highlight", id=paper, boxes=[[1, 72, 717, 200, 729]], quote=marker)
    kg("desktop.change_highlight", id=note["id"], comment=marker)
    kg("desktop.save_pdf", id=paper, path=str(tmp_path / "marked.pdf"))
