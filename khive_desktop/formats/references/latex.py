"""Turns the LaTeX of a bibliography's field into plain text."""

import logging
import re
from functools import cache, lru_cache
from typing import Any

from pylatexenc import latex2text, latexwalker  # type: ignore[import-untyped]

from khive_desktop.model.errors import InvalidInput
from khive_desktop.model.values import MAX_NESTING, normalized

# Its warnings would quote the user's text.
logging.getLogger("pylatexenc").setLevel(logging.CRITICAL)

_BRACE = re.compile(r"\\.|[{}]", re.DOTALL)
# Reference managers leave these unescaped, and LaTeX would take the rest of a line after % for a comment.
_BARE_SIGN = re.compile(r"(\\.)|([%&#])", re.DOTALL)
_COMMAND_OR_MATHS = re.compile(r"\\(?![%&#_])|\$")
_SPECIAL = re.compile(r"[\\{}~]|--|``|''")
_LINK = re.compile(r"\\href\{([^{}]*+)\}\{([^{}]*+)\}")
_LIGATURES = (("---", "—"), ("--", "–"), ("``", "“"), ("''", "”"), ("~", " "))
_SYMBOLS = {"textless": "<", "textgreater": ">", "textbackslash": "\\", "textbar": "|", "textunderscore": "_"}
_SYMBOLS |= {"textbraceleft": "{", "textbraceright": "}", "textasciicircum": "^"}
_STYLES = """
    texttt textsf textup textnormal mbox hbox textsubscript textsuperscript mkbibemph mkbibitalic mkbibbold mkbibquote
    enquote em it bf sc tt rm sf sl relax protect url
"""
_WORDS = {
    "\\": "textbackslash",
    "~": "textasciitilde",
    "^": "textasciicircum",
    "{": "textbraceleft",
    "}": "textbraceright",
}
_ESCAPES = str.maketrans(
    {sign: f"\\{sign}" for sign in "%&#$_"} | {sign: f"{{\\{word}}}" for sign, word in _WORDS.items()}
)
_LIGATURE_START = re.compile(r"([-`'])(?=\1)")


def as_latex(text: str) -> str:
    return _LIGATURE_START.sub(r"\1{}", " ".join(text.split()).translate(_ESCAPES))


def balanced(latex: str) -> str:
    """Without the braces that have no partner."""
    opened: list[int] = []
    unmatched: set[int] = set()
    for brace in _BRACE.finditer(latex):
        if brace[0] == "{":
            opened.append(brace.start())
        elif brace[0] == "}" and opened:
            opened.pop()
        elif brace[0] == "}":
            unmatched.add(brace.start())
    unmatched.update(opened)
    return "".join(sign for at, sign in enumerate(latex) if at not in unmatched) if unmatched else latex


def plain_text(latex: str) -> str:
    """A command that is not known stays as it was written."""
    if latex.isascii() and not _SPECIAL.search(latex):
        return " ".join(latex.split())
    # The library is slow, and most fields have no command but an escaped sign.
    if "\\" in latex and _COMMAND_OR_MATHS.search(latex):
        text = _converted(latex)
    else:
        text = latex
        for written, meant in _LIGATURES if "://" not in text else ():
            text = text.replace(written, meant)
        text = text.replace("{", "").replace("}", "").replace("\\", "")
    # An accent on a dotless i is just the accented i.
    return normalized(re.sub("ı(?=[\u0300-\u036f])", "i", " ".join(text.split())))


def check_depth(latex: str) -> None:
    depth = 0
    for brace in _BRACE.findall(latex) if latex.count("{") > MAX_NESTING else ():
        depth += (brace == "{") - (brace == "}")
        if depth > MAX_NESTING:
            raise InvalidInput(f"braces are nested more than {MAX_NESTING} levels deep")


@lru_cache(maxsize=4096)
def _converted(latex: str) -> str:
    escaped = _BARE_SIGN.sub(lambda found: found[1] or f"\\{found[2]}", _LINK.sub(r"\2 (\1)", latex))
    try:
        return str(_converter().latex_to_text(escaped))
    except (latexwalker.LatexWalkerError, LookupError, TypeError, ValueError, AttributeError, RecursionError):
        # A command with fewer arguments than it needs trips the library in many ways.
        return latex


@cache
def _converter() -> Any:
    macro = latex2text.MacroTextSpec
    macros = [macro(name, lambda node, sign=sign: sign) for name, sign in _SYMBOLS.items()]
    macros += [macro(name, discard=False) for name in _STYLES.split()]
    macros += [macro(name, name) for name in ("TeX", "LaTeX", "BibTeX")]
    context = latex2text.get_default_latex_context_db()
    context.add_context_category("bibliography", macros=macros, prepend=True)
    context.set_unknown_macro_spec(macro("", lambda node: f"\\{node.macroname} "))
    return latex2text.LatexNodes2Text(latex_context=context)
