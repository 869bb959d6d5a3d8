"""A verb's parameters are one pydantic model, which checks a call and describes the verb."""

import ast
import inspect
from contextlib import suppress
from itertools import pairwise
from textwrap import dedent
from typing import TYPE_CHECKING, Annotated, Any, Self, get_args, get_origin

from pydantic import AfterValidator, BaseModel, ConfigDict, Field, ValidationError, model_validator
from pydantic.fields import FieldInfo

from khive_desktop.model.errors import InvalidInput
from khive_desktop.model.values import Json, full_id

if TYPE_CHECKING:
    from khive_desktop.runtime.registry import Registry


def _add_descriptions(schema: Json, model: type[BaseModel]) -> None:
    """From the docstring under each field. pydantic would read them all at import, a fifth of a command's time."""
    for base in (each for each in model.__mro__ if each not in Params.__mro__):
        # A class that was typed at a prompt has no source.
        with suppress(OSError, TypeError, SyntaxError):
            definition = ast.parse(dedent(inspect.getsource(base))).body[0]
            for statements in pairwise(getattr(definition, "body", ())):
                match statements:
                    case ast.AnnAssign(ast.Name(name)), ast.Expr(ast.Constant(str(text))) if name in model.model_fields:
                        field = schema["properties"].get(model.model_fields[name].alias or name, {})
                        field.setdefault("description", inspect.cleandoc(text))


class Params(BaseModel):
    """Base of every verb's parameters. Unknown names are refused, and nothing is coerced."""

    model_config = ConfigDict(extra="forbid", strict=True, defer_build=True, json_schema_extra=_add_descriptions)

    @model_validator(mode="before")
    @classmethod
    def _null_means_default(cls, values: Any) -> Any:
        """Clients send `null` for an optional argument that they have no value for."""
        if not (isinstance(values, dict) and None in values.values()):
            return values
        defaulted = {name for name, f in cls.model_fields.items() if not f.is_required() and f.default is not None}
        return {name: value for name, value in values.items() if value is not None or name not in defaulted}

    @classmethod
    def parse(cls, values: Any) -> Self:
        try:
            return cls.model_validate(values)
        except ValidationError as failure:
            raise _refusal(cls, failure) from None

    @classmethod
    def describe(cls) -> list[Json]:
        schema = cls.model_json_schema()
        return [
            {
                "name": name,
                "type": _type_name(field),
                "required": name in schema.get("required", ()),
                "description": field.get("description", ""),
            }
            for name, field in schema["properties"].items()
        ]

    @classmethod
    def more_help(cls, registry: "Registry") -> Json:
        """What `help=true` shows beside the parameters."""
        return {}

    @classmethod
    def shape(cls) -> str:
        """Its keys as a caller writes them, with those of the objects inside. An optional one ends in `?`."""
        keys = []
        for key, field in _by_key(cls).items():
            written = key if field.is_required() else f"{key}?"
            if inner := _model_in(field.annotation):
                written += f": [{inner.shape()}]" if get_origin(field.annotation) is list else f": {inner.shape()}"
            keys.append(written)
        return f"{{{', '.join(keys)}}}"

    def given(self) -> Json:
        """The arguments that the caller named, `null` ones included."""
        return {name: getattr(self, name) for name in self.model_fields_set}

    def named(self) -> set[str]:
        """The arguments that the caller gave a value."""
        return {name for name, value in self.given().items() if value is not None}


def _type_name(schema: Json) -> str:
    names = [_type_name(option) for option in schema["anyOf"]] if "anyOf" in schema else [schema.get("type", "object")]
    return " | ".join(dict.fromkeys(name for name in names if name != "null")) or "null"


def _by_key(model: type[Params]) -> dict[str, FieldInfo]:
    """A field's name in Python may not be its key: `from` cannot be one."""
    return {field.alias or name: field for name, field in model.model_fields.items()}


def _model_in(annotation: Any) -> type[Params] | None:
    if get_origin(annotation) is None and isinstance(annotation, type) and issubclass(annotation, Params):
        return annotation
    return next(filter(None, map(_model_in, get_args(annotation))), None)


def _valid_keys(model: type[Params], path: tuple[int | str, ...]) -> str:
    """Of the object that `path` leads to."""
    for key in (step for step in path if isinstance(step, str)):
        field = _by_key(model).get(key)
        if not (inner := field and _model_in(field.annotation)):
            return ""
        model = inner
    return f"; valid: {', '.join(_by_key(model)) or 'none'}"


def _refusal(model: type[Params], failure: ValidationError) -> InvalidInput:
    errors = failure.errors()
    # A misspelt argument also leaves the right one missing; the misspelling is the cause.
    error = next((error for error in errors if error["type"] == "extra_forbidden"), errors[0])
    place = ".".join(map(str, error["loc"]))
    field = str(error["loc"][0]) if error["loc"] else ""
    if error["type"] == "extra_forbidden":
        valid = _valid_keys(model, error["loc"][:-1])
        return InvalidInput(f"unknown argument {place!r}{valid}", field=field)
    if error["type"] == "missing":
        return InvalidInput(f"{place} is required", field=field)
    message = error["msg"].removeprefix("Value error, ")
    return InvalidInput(f"{place or 'arguments'}: {message[0].lower()}{message[1:]}", field=field)


def _whole_id(text: str) -> str:
    if found := full_id(text):
        return found
    raise ValueError(f"{text!r} is not a full UUID")


def _possible_path(text: str) -> str:
    if "\0" in text:
        raise ValueError("a path cannot hold the character NUL")
    return text


DiskPath = Annotated[str, AfterValidator(_possible_path)]
FullId = Annotated[str, AfterValidator(_whole_id)]
Fraction = Annotated[float, Field(ge=0, le=1)]
Count = Annotated[int, Field(ge=0)]
Positive = Annotated[int, Field(ge=1)]
