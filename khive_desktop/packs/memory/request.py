"""The arguments of `memory.recall`."""

import math
from functools import cached_property
from typing import Annotated, Literal

from pydantic import AfterValidator, AliasChoices, Field, model_validator

from khive_desktop.model.memories import MemoryType
from khive_desktop.model.scoring import Fusion
from khive_desktop.model.text import UNSPACED
from khive_desktop.model.time import iso_to_micros
from khive_desktop.runtime.params import Fraction, Params, Positive

_MOST_TOP_K = 100


def _meaningful(query: str) -> str:
    if UNSPACED.search(query):
        # A doubled character is often a word.
        is_repeated = len(set(letters := "".join(query.split()))) == 1 and len(letters) > 2
    elif sum(map(str.isalpha, query)) < 2:
        raise ValueError("it needs at least two letters")
    else:
        words = query.casefold().split()
        is_repeated = len(set("".join(words))) == 1 or all(len(set(word)) == 1 < len(word) for word in words)
    if is_repeated:
        raise ValueError("it is made of repeated characters")
    return query


def _time(text: str) -> str:
    iso_to_micros(text)
    return text


Time = Annotated[str, AfterValidator(_time)]


class RecallParams(Params):
    query: Annotated[str, Field(max_length=100_000), AfterValidator(_meaningful)]
    """What to look for, in any words."""
    limit: Positive = 10
    """How many memories."""
    top_k: Positive | None = None
    """In place of `limit`; more than 100 counts as 100."""
    min_score: float = Field(0, ge=0, le=100, validation_alias=AliasChoices("min_score", "score_floor"))
    """Drops hits whose `score` is less. Above 1 it is a percentage."""
    min_salience: Fraction = 0
    """Drops memories whose salience is less."""
    memory_type: MemoryType | None = None
    """Only `episodic` or only `semantic` ones."""
    tags: list[str] | None = Field(None, max_length=1000)
    """Only memories with these tags."""
    tag_mode: Literal["any", "all"] = "any"
    """Whether they need `any` of the tags, or `all`."""
    created_after: Time | None = None
    """Only those from this time on, such as 2026-03-04T09:30:00Z."""
    created_before: Time | None = None
    """Only those from before this time."""
    fusion_strategy: Fusion = "weighted"
    """How words and meaning combine: `weighted`, `rrf`, `union`, `vector_only` or `keyword_only`."""
    embedding_model: str | None = None
    """The engine to search by meaning with."""
    entity_names: list[str] | None = Field(None, max_length=1000)
    """Memories that mention one of these rank higher. By default, the names of entities that are in the query."""
    profile_id: str | None = None
    """The profile whose weights to use, in place of the configured or bound one."""
    include_breakdown: bool = False
    """Says how each score came about."""
    full_content: bool = True
    """False cuts each text to 200 characters."""

    @model_validator(mode="after")
    def _window_is_not_empty(self) -> "RecallParams":
        if self.window[0] >= self.window[1]:
            raise ValueError("created_after must be earlier than created_before")
        return self

    @cached_property
    def window(self) -> tuple[float, float]:
        return (
            iso_to_micros(self.created_after) if self.created_after else -math.inf,
            iso_to_micros(self.created_before) if self.created_before else math.inf,
        )

    @property
    def floor(self) -> float:
        return self.min_score / 100 if self.min_score > 1 else self.min_score

    @property
    def most_hits(self) -> int:
        return self.limit if self.top_k is None else min(self.top_k, _MOST_TOP_K)
