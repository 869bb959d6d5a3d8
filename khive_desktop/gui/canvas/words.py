"""Small pieces of wording."""


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def spoken(name: str) -> str:
    """A kind or a relation, as a person would write it."""
    return name.replace("_", " ")
