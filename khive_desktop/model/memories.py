"""What makes a note a memory. An update may clear or spoil any of its values, and the defaults then stand in."""

from typing import Literal, get_args

from khive_desktop.model.records import Note

MEMORY = "memory"
TYPE_PROPERTY, AUTHOR_PROPERTY = "memory_type", "remembered_by"
#: Until a memory is shared: the id of the record that it is then to annotate.
SOURCE_PROPERTY = "source_id"

MemoryType = Literal["episodic", "semantic"]
MEMORY_TYPES: tuple[MemoryType, ...] = get_args(MemoryType)
DEFAULT_SALIENCE: dict[MemoryType, float] = {"episodic": 0.3, "semantic": 0.5}
DEFAULT_DECAY = 0.01

_DAY_MICROS = 86_400_000_000


def type_of(memory: Note) -> MemoryType:
    return "semantic" if (memory.properties or {}).get(TYPE_PROPERTY) == "semantic" else "episodic"


def author_of(memory: Note) -> str:
    """Empty for a caller who gave no name."""
    author = (memory.properties or {}).get(AUTHOR_PROPERTY)
    return author if isinstance(author, str) else ""


def salience_of(memory: Note) -> float:
    return DEFAULT_SALIENCE[type_of(memory)] if memory.salience is None else min(max(memory.salience, 0.0), 1.0)


def decay_of(memory: Note) -> float:
    return DEFAULT_DECAY if memory.decay_factor is None else max(memory.decay_factor, 0.0)


def age_days(memory: Note, now: int) -> float:
    return max(0, now - memory.created_at) / _DAY_MICROS


def counted_memories(count: int) -> str:
    return f"{count:,} {MEMORY if count == 1 else 'memories'}"
