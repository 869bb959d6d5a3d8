from unittest.mock import patch

from benchmarks.pdf_files import Text, write_pdf

TITLE = "Deep Residual Learning for Image Recognition"
BODY = ["Deeper neural networks are more difficult to train than shallow ones are."] * 6
SECOND = [
    "The degradation problem suggests that the solvers might have difficul-",
    "ties in approximating identity mappings by multiple nonlinear layers.",
]


def paper_pdf(path, headline=TITLE, *more, **options):
    return write_pdf(path, [Text(headline, 18), *more, "Kaiming He and Jian Sun", *BODY], SECOND, **options)


def markup(subtype, left, baseline, right, more=""):
    top, bottom = baseline + 9, baseline - 3
    quad = f"{left} {top} {right} {top} {left} {bottom} {right} {bottom}"
    return f"<< /Subtype /{subtype} /Rect [{left} {bottom} {right} {top}] /QuadPoints [{quad}] {more} >>"


def imported(kg, *paths, **params):
    return kg("desktop.import", paths=list(map(str, paths)), **params)


def found(kg, query, **params):
    """However long the parser takes to start on a busy machine."""
    with patch("khive_desktop.packs.kg.searching._PDF_SECONDS", None):
        return [(hit["title"], hit.get("page")) for hit in kg.search(kind="entity", query=query, **params)]


def highlights(kg):
    return [(note["properties"]["style"], note["content"]) for note in reversed(kg.items("highlight"))]
