"""The colours of code, and the types of callout, as names for a style sheet to give meaning to."""

from functools import cache
from html import escape

from khive_desktop.formats.markdown_parts import Icon

_MOST_COLOURED = 20_000

# A line for each look: its colour, its icon, and Obsidian's words for it.
_CALLOUTS = """
    blue    pencil-outline          note
    blue    information-outline     info
    blue    check-circle-outline    todo
    teal    clipboard-text-outline  abstract summary tldr
    teal    fire                    tip hint important
    green   check                   success check done
    orange  help-circle-outline     question help faq
    orange  alert-outline           warning caution attention
    red     close                   failure fail missing
    red     flash-outline           danger error
    red     bug-outline             bug
    purple  format-list-bulleted    example
    grey    format-quote-close      quote cite
"""
_ICONS = {
    word: Icon(name, colour) for colour, name, *words in map(str.split, _CALLOUTS.strip().split("\n")) for word in words
}
# By the start of the name of Pygments' token. The first that fits wins.
_TOKENS = {
    "Token.Comment": "grey",
    "Token.Keyword.Type": "teal",
    "Token.Keyword": "purple",
    "Token.Operator.Word": "purple",
    "Token.Literal.String": "green",
    "Token.Literal.Number": "orange",
    "Token.Name.Function": "blue",
    "Token.Name.Class": "blue",
    "Token.Name.Tag": "blue",
    "Token.Name.Builtin": "teal",
    "Token.Name.Attribute": "teal",
    "Token.Name.Decorator": "orange",
    "Token.Name.Constant": "orange",
    "Token.Generic.Inserted": "green",
    "Token.Generic.Deleted": "red",
    "Token.Generic.Heading": "blue",
    "Token.Generic.Subheading": "blue",
}


def callout_icon(word: str) -> Icon:
    """A type that is not known is a note."""
    return _ICONS.get(word.lower(), _ICONS["note"])


@cache
def _languages() -> frozenset[str]:
    """Asked for another name, Pygments would search every installed package for a plug-in."""
    from pygments.lexers import get_all_lexers

    return frozenset(alias for _, aliases, _, _ in get_all_lexers(plugins=False) for alias in aliases)


@cache
def _colour_of(token: str) -> str:
    return next((colour for start, colour in _TOKENS.items() if token.startswith(start)), "")


def coloured(code: str, after_fence: str) -> str:
    """As HTML. The language may be written as R Markdown and pandoc do: `{r}`, `{.python}`."""
    language = next(iter(after_fence.lower().strip("{.}").replace(",", " ").split()), "")
    if not language or len(code) > _MOST_COLOURED or language not in _languages():
        return escape(code)
    from pygments.lexers import get_lexer_by_name

    tokens = get_lexer_by_name(language, stripnl=False).get_tokens(code)
    runs = [(_colour_of(str(token)), text) for token, text in tokens]
    # A lexer wants a last line break, and adds one.
    if runs:
        runs[-1] = runs[-1][0], runs[-1][1].removesuffix("\n")
    return "".join(f'<span class="{colour}">{escape(text)}</span>' if colour else escape(text) for colour, text in runs)
