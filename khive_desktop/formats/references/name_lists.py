"""Lists of names, as bibliographies, databases and people write them."""

import re
from collections.abc import Callable, Iterable
from typing import NamedTuple

from khive_desktop.formats.html_text import without_markup
from khive_desktop.formats.references.given_names import is_given_name
from khive_desktop.formats.references.names import (
    BOUND_COMMA,
    BOUND_SPACE,
    Name,
    are_initials,
    comma_parts,
    is_organisation,
    is_suffix,
    is_whole_east_asian_name,
    organisation,
    parse_name,
    person,
    spelling,
    trailing_initials,
)
from khive_desktop.model.values import normalized

_OTHERS = re.compile(r"(?:\A|[\s,;])(?:and \{?others\}?|(?:and )?\{?et\.?[ ~]al\.?\}?)\Z", re.IGNORECASE)
_AND = re.compile(" (?:and )++", re.IGNORECASE)
_SEMICOLON = re.compile("[;；、]")
_AMPERSAND = re.compile(r" \\?& ")
_BRACE = re.compile(r"\\.|[{}]")
_BREAKABLE = re.compile(r"\\[a-zA-Z]+ |\\.|[ ,;]")
_BOUND_SEMICOLON = "\ue002"
_BOUND = {" ": BOUND_SPACE, ",": BOUND_COMMA, ";": _BOUND_SEMICOLON}
_NAMED_PART = re.compile(r"\b(family|given|prefix|suffix) ?= ?([^,]*)")
_DEGREE = re.compile(r",? (?:Ph\.? ?D|M\.?Sc|B\.?Sc|D\.?Phil|Pharm\.?D)\.?(?=[,;]| and |\Z)")
# These may also be initials, so they count only after a given name and a family name.
_SHORT_DEGREE = re.compile(
    r"(?<![^ ,;])(?!and )(\w++)((?: [\w.'-]++){1,2}+)(?:, (?:MD|MPH|RN|MBA|MBBS|DDS|DVM)\b)++(?=[,;]| and |\Z)"
)
_FORM_OF_ADDRESS = re.compile(r"(?<![^ ,;])(?:Dr|Prof)\. (?=\w)")
# What points to a footnote or an affiliation, where the names were copied from a title page.
_FOOTNOTE = re.compile(r"\\(?:thanks|inst|textsuperscript) ?\{[^{}]*+\}|\$\^[^$]{1,20}+\$|[*†‡]")
_NOBODY = frozenset({"", ":", "[no author name available]", "[anonymous]", "[no authors listed]", "n/a", "others"})


class Names(NamedTuple):
    names: list[Name]
    has_more: bool = False


def parse_names(text: str, plain: Callable[[str], str] | None = None, *, initials_last: bool = False) -> Names:
    """Braces hold a name or a part of one together. `plain` turns the markup of one name into text."""
    text = _without_trimmings(" ".join(normalized(without_markup(text)).split()))
    others = _OTHERS.search(text, max(0, len(text) - 20))
    text = _bound(text[: others.start()] if others else text)
    names: list[Name] = []
    pieces = _pieces(text, is_bibtex=plain is not None)
    is_prose = _is_prose(pieces)
    for piece in pieces:
        bare = (plain or _without_braces)(piece).replace(_BOUND_SEMICOLON, ";")
        if spelling(bare).lower() in _NOBODY:
            continue
        if _is_braced(piece):
            names += _braced(spelling(bare))
        elif "=" in bare and (parts := dict(_NAMED_PART.findall(bare))):
            names.append(_from_named_parts(parts))
        else:
            names += _comma_list(bare, is_prose, initials_last)
    return Names([name for name in names if name.family], others is not None)


def _without_trimmings(text: str) -> str:
    text = _FORM_OF_ADDRESS.sub("", _DEGREE.sub("", _FOOTNOTE.sub("", text)))
    return _SHORT_DEGREE.sub(lambda found: found[1] + found[2] if is_given_name(found[1]) else found[0], text)


def names_text(names: Iterable[Name]) -> str:
    """For a property: readable, and such that `parse_names` gives the same parts again."""

    def written(name: Name) -> str:
        if parse_names(name.shown).names == [name]:
            return name.shown
        return f"{{{name.family}}}" if name.is_organisation else name.family_first

    return "; ".join(map(written, names))


def _is_prose(pieces: list[str]) -> bool:
    """In "Ana Ruiz, Tom Weber and Li Na", the last name shows the order of the others."""
    if len(pieces) == 1:
        return _are_two_people(comma_parts(pieces[0]))
    if len(pieces) != 2:
        return False
    first, last = pieces
    return first.endswith(",") or ("," not in last and " " in last and not is_organisation(last))


def _are_two_people(parts: list[str]) -> bool:
    """Unlike "Family, Given", it starts with a given name and does not end with one."""
    if len(parts) != 2 or any(" " not in part for part in parts):
        return False
    return is_given_name(parts[0].split()[0]) and not is_given_name(parts[1].split()[-1])


def _without_braces(text: str) -> str:
    return text.replace("{", "").replace("}", "")


def _groups(text: str) -> Iterable[tuple[int, int]]:
    """Where each outermost pair of braces starts and ends."""
    depth = 0
    start = 0
    for brace in _BRACE.finditer(text):
        if brace[0] == "{":
            start = start if depth else brace.start()
            depth += 1
        elif brace[0] == "}" and depth:
            depth -= 1
            if not depth:
                yield start, brace.end()


def _bound(text: str) -> str:
    parts = []
    done = 0
    for start, end in _groups(text):
        parts += [text[done:start], _BREAKABLE.sub(lambda found: _BOUND.get(found[0], found[0]), text[start:end])]
        done = end
    return "".join(parts) + text[done:]


def _is_braced(piece: str) -> bool:
    return piece.startswith("{") and next(iter(_groups(piece)), None) == (0, len(piece))


def _braced(text: str) -> list[Name]:
    """An organisation, unless the braces are those that Web of Science puts around a whole list of people."""
    pairs = [comma_parts(each) for each in _AND.split(text)]
    if all(len(pair) == 2 for pair in pairs) and not is_organisation(text):
        has_initials = are_initials(pairs[0][1]) or (pairs[0][1].isupper() and len(pairs[0][1]) < 3)
        if len(pairs) > 1 or has_initials:
            return [person(family, given) for family, given in pairs]
    return [organisation(text)]


def _from_named_parts(parts: dict[str, str]) -> Name:
    """BibLaTeX's `family=Berg, given=Jan, prefix=van den`."""
    said = {part: spelling(value) for part, value in parts.items()}
    if "family" not in said:
        return Name(said.get("given", ""))
    return Name(said["family"], said.get("given", ""), said.get("prefix", ""), said.get("suffix", ""))


def _pieces(text: str, *, is_bibtex: bool) -> list[str]:
    listed = [each.strip() for each in _SEMICOLON.split(text)]
    pieces: list[str] = []
    for each in listed:
        if _is_braced(each) or (len(listed) > 1 and not is_bibtex and is_organisation(each)):
            pieces.append(each)
        else:
            pieces += _split_at_and(each)
    return pieces


def _split_at_and(text: str) -> list[str]:
    pieces: list[str] = []
    for each in map(str.strip, _AND.split(f" {text} ")):
        sides = _AMPERSAND.split(each)
        if len(sides) > 1 and all(" " in side for side in sides) and not is_organisation(each):
            pieces += sides
        elif pieces and _is_one_body(pieces[-1], each):
            pieces[-1] += f" and {each}"
        elif each:
            pieces.append(each)
    return pieces


def _is_one_body(left: str, right: str) -> bool:
    """As in "Food and Agriculture Organization" and "Centers for Disease Control and Prevention"."""
    if left.isalpha():
        return is_organisation(right)
    return right.isalpha() and len(left) < 200 and is_organisation(left)


def _comma_list(text: str, is_prose: bool, initials_last: bool) -> list[Name]:
    """Commas may part a family name from the given names, or one person from the next, or do both in turn."""
    family, comma, given = text.partition(",")
    if comma and family.isascii() and family.isalpha() and "," not in given:
        return [parse_name(text)]
    parts: list[str] = []
    suffixes: dict[int, str] = {}
    for part in comma_parts(text):
        if parts and is_suffix(part):
            suffixes[len(parts) - 1] = part
        else:
            parts.append(part)
    if len(parts) < 2:
        return [parse_name(text, initials_last=initials_last)]
    people = [part for part in parts if not is_organisation(part)]
    # Some people have one name only.
    full = [part for part in people if " " in part or are_initials(part) or not (initials_last and len(parts) > 2)]
    are_abbreviated = bool(full) and all(_ends_in_initials(part) for part in full)
    if are_abbreviated or _are_whole_names(parts, is_prose):
        written = [f"{part}, {suffixes[at]}" if at in suffixes else part for at, part in enumerate(parts)]
        return [parse_name(each, initials_last=are_abbreviated or initials_last) for each in written]
    if len(parts) == 2 or len(people) < len(parts):
        return [parse_name(text)]
    are_pairs = len(parts) % 2 == 0 and not any(map(are_initials, " ".join(parts[::2]).split()))
    if not (are_pairs or any(map(are_initials, parts))):
        are_families = all(" " not in part for part in parts)
        return [parse_name(each) for each in (parts if are_families else [text])]
    return [
        person(parts[at], "".join(parts[at + 1 : at + 2]), suffixes.get(at) or suffixes.get(at + 1, ""))
        for at in range(0, len(parts), 2)
    ]


def _ends_in_initials(part: str) -> bool:
    words = part.removesuffix(".").split() if part[-3:-1].isupper() else part.split()
    if len(words) > 2 and is_suffix(words[-1]):
        words.pop()
    return trailing_initials(words, are_expected=not part.isupper() or len(words[-1]) < 3) > 0


def _are_whole_names(parts: list[str], is_prose: bool) -> bool:
    if all(map(is_whole_east_asian_name, parts)):
        return True
    if any(" " not in part or are_initials(part) for part in parts):
        return False
    # "Soto Vargas, Elena Maria" is one person, but no family name holds an initial.
    has_initial = any(map(are_initials, parts[0].split()[:-1]))
    return len(parts) > 2 or has_initial or (is_prose and not are_initials(parts[1].split()[-1]))
