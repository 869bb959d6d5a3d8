"""The `[[rules]]` of a rules file."""

from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

import orjson

from khive_desktop.model.errors import InvalidInput
from khive_desktop.model.own_words import Vocabulary
from khive_desktop.model.validation import Snapshot, Subject, ValidationRule, Violation
from khive_desktop.packs.desktop.health.rules_file import CustomRule

_PROPERTY = "properties."
_SELF_LOOP = ("source_id", "target_id")


def _value(record: Subject, key: str) -> Any:
    return record.properties.get(key.removeprefix(_PROPERTY)) if key.startswith(_PROPERTY) else record.get(key)


def _equals(record: Subject, key: str, wanted: str, own_word: str | None) -> bool:
    """`own_word` is the one that `wanted` names, if any."""
    if own_word and record.own_word == own_word:
        return True
    value = _value(record, key)
    return value is not None and (value if isinstance(value, str) else orjson.dumps(value).decode()) == wanted


def _has(record: Subject, key: str) -> bool:
    """A field must be text. A property may be anything that is not empty, such as the number of a year."""
    value = _value(record, key)
    return value not in (None, "", [], {}) and (isinstance(value, str) or key.startswith(_PROPERTY))


def _test(rule: CustomRule, words: Vocabulary) -> tuple[Callable[[Subject], bool], str]:
    """What tells a violation, and the message for one if the rule has none."""
    key, sign, wanted = (part.strip() for part in (rule.condition or "").partition("="))
    if rule.condition and not (key and sign):
        raise InvalidInput(f"the condition {rule.condition!r} is not of the form field=value")
    if (key, wanted) == _SELF_LOOP:
        return lambda edge: bool(edge.source) and edge.source == edge.target, "it joins a record to itself"
    if not (required := rule.require_field):
        return lambda _: False, ""
    word = {"kind": words.kind, "relation": words.relation}.get(key, lambda _: None)(wanted)
    own_word = word.name if word else None
    return (
        lambda each: (not key or _equals(each, key, wanted, own_word)) and not _has(each, required),
        f"it has no {required}",
    )


def _check(rule: CustomRule, graph: Snapshot) -> Iterator[Violation]:
    if rule.kind not in ("entity", "edge"):
        raise InvalidInput(f"unknown kind {rule.kind!r}; valid: entity, edge")
    fails, usual_message = _test(rule, graph.words)
    for record in filter(fails, graph.entities if rule.kind == "entity" else graph.edges):
        yield Violation((rule.message or usual_message).replace("{id}", record.id), record)


def custom_rule(rule: CustomRule) -> ValidationRule:
    return ValidationRule(rule.id, "warning", partial(_check, rule), advice="One of your own rules.")
