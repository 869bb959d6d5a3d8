"""The passages of a search's results, as the table shows them. It knows no Qt."""

from khive_desktop.gui.api.search import Hit, Marked

_LEAD = 16


def passage_of(hit: Hit) -> Marked:
    """It starts just before its first match, which a narrow column would otherwise cut off."""
    text, spans = hit.snippet
    start = text.rfind(" ", 0, spans[0][0] - _LEAD // 2) + 1 if spans and spans[0][0] > _LEAD else 0
    if spans and spans[0][0] - start > 2 * _LEAD:
        start = spans[0][0] - _LEAD
    where = f"PDF, page {hit.in_pdf.page}: " if hit.in_pdf else "Similar: " if hit.source == "vector" else ""
    head = where + "…" * bool(start) if text else where.removesuffix(": ")
    shift = len(head) - start
    return Marked(head + text[start:], tuple((first + shift, end + shift) for first, end in spans))
