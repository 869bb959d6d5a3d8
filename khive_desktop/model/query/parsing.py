"""Tells the two languages apart."""

from khive_desktop.model.query.gql import GqlParser
from khive_desktop.model.query.sparql import SparqlParser
from khive_desktop.model.query.syntax import MAX_LENGTH, Query
from khive_desktop.model.query.tokens import Token, fault, tokens_of


def parse(text: str) -> Query:
    if len(text) > MAX_LENGTH:
        excess = Token("excess", text[MAX_LENGTH:], MAX_LENGTH)
        raise fault(text, excess, "parse error", f"a query has at most {MAX_LENGTH:,} characters")
    if (offset := text.find("\0")) >= 0:
        raise fault(text, Token("sign", "\0", offset), "parse error", "a query cannot hold the character U+0000")
    tokens = tokens_of(text)
    is_sparql = bool(tokens) and tokens[0].keyword == "SELECT"
    return (SparqlParser if is_sparql else GqlParser)(text, tokens).query()
