"""How a page looks in each theme."""

from PySide6.QtGui import QColor

from khive_desktop.gui.kit.theme import Theme

_TINT = 0.1


def inks(colours: Theme) -> dict[str, str]:
    """The colours of callouts and of code, by the names that `formats/markdown_blocks.py` uses."""
    return {
        "blue": colours.accent,
        "teal": "#5fd0c5" if colours.is_dark else "#0b6a70",
        "green": colours.success,
        "orange": colours.caution,
        "red": colours.danger,
        "purple": "#c9a5ff" if colours.is_dark else "#7440b8",
        "grey": colours.muted,
    }


def _tinted(colours: Theme, ink: str) -> QColor:
    pairs = zip(QColor(colours.surface).getRgb(), QColor(ink).getRgb(), strict=True)  # type: ignore[call-overload]
    return QColor(*(round(paper + _TINT * (colour - paper)) for paper, colour in pairs))


def style_sheet(colours: Theme, points: float) -> str:
    inked = "".join(
        f".{name} {{ color: {ink}; }}"
        f".on-{name} {{ background: {_tinted(colours, ink).name()}; padding: 8px 20px 8px 10px; }}"
        for name, ink in inks(colours).items()
    )
    return f"""{inked}
        p {{ margin-top: 0; margin-bottom: 8px; }}
        p, li {{ line-height: 2; -qt-line-height-type: line-distance; }}
        p.formula {{ text-align: center; margin-top: 4px; }} p.title {{ margin-bottom: 6px; }}
        .heading {{ margin-top: 12px; margin-bottom: 6px; font-weight: 600; }}
        .H1 {{ font-size: {1.5 * points}pt; }} .H2 {{ font-size: {1.25 * points}pt; }}
        .H3 {{ font-size: {1.1 * points}pt; }}
        ul, ol {{ margin-top: 0; margin-bottom: 8px; }}
        pre {{ white-space: pre-wrap; margin: 0; }}
        code, pre {{ font-family: monospace; }} code {{ background: {colours.hover}; }}
        a.link {{ color: {colours.accent}; text-decoration: none; }}
        a.unresolved {{ color: {colours.muted}; text-decoration: underline; }}
        .attachment {{ color: {colours.muted}; font-style: italic; }}
        .tag {{ color: {colours.accent}; background: {colours.selection}; }}
        .mark {{ background: {colours.note}; color: {colours.caution}; }}
        .callout {{ font-weight: 600; }} .footnote {{ color: {colours.muted}; }}
        .box, .grid {{ margin-top: 4px; margin-bottom: 8px; border-collapse: collapse; }}
        .code, .head {{ background: {colours.hover}; }}
        .quote {{ background: {colours.hover}; border-left: 3px solid {colours.accent}; }}
        .embed {{ border-left: 2px solid {colours.border}; }}
        .cell {{ border: 1px solid {colours.border}; }}
        .properties {{ margin-bottom: 14px; }} td.value p {{ margin-bottom: 0; }}
        .key {{ color: {colours.muted}; padding-right: 16px; white-space: nowrap; }}
        p.source {{ margin-top: 6px; margin-bottom: 1px; font-weight: 600; }}
        p.mention {{ margin-bottom: 3px; color: {colours.muted}; }} .words {{ color: {colours.text}; }}
    """
