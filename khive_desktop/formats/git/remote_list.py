"""The list of remotes in `schema.yaml`. An edit leaves the rest of the file, comments too."""

import io
import os
import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NamedTuple

import yaml
from ruamel.yaml import YAML
from ruamel.yaml.error import YAMLError
from ruamel.yaml.resolver import VersionedResolver
from ruamel.yaml.scalarstring import DoubleQuotedScalarString

from khive_desktop.formats.saving import save_files
from khive_desktop.formats.text import naming, read_text
from khive_desktop.model.errors import InvalidInput, UnknownRemote
from khive_desktop.model.remotes import check_remote_name
from khive_desktop.model.values import DEFAULT_NAMESPACE, check_json

_MAX_CHARACTERS = 256 * 1024
_NULLS = ("", "~", "null")
_PLAIN = re.compile(r"(?!(?i:y|n|yes|no|on|off|true|false|null)$)[A-Za-z][\w./-]*")


class Remote(NamedTuple):
    name: str
    url: str
    ref: str = "main"
    namespace: str = DEFAULT_NAMESPACE
    pin: str | None = None


class RemoteList:
    """Make a new one after each change."""

    def __init__(self, folder: Path) -> None:
        self._path = folder / "schema.yaml"
        self._text = read_text(self._path, None, "save it as UTF-8") if os.path.lexists(self._path) else ""
        self._newline = "\r\n" if "\r\n" in self._text else "\n"
        with naming(self._path):
            self.remotes = _read(self._text)

    def named(self, name: str) -> Remote:
        if found := next((remote for remote in self.remotes if remote.name == name), None):
            return found
        raise UnknownRemote(f"{name} is not among the remotes of schema.yaml", name=name)

    def add(self, remote: Remote) -> None:
        if any(each.name.casefold() == remote.name.casefold() for each in self.remotes):
            raise InvalidInput(f"there is already a remote named {remote.name}", field="remote")
        entry = {key: _scalar(value) for key, value in remote._asdict().items() if value}
        with self._editing([*self.remotes, remote]) as document:
            document["remotes"] = document.get("remotes") or []
            document["remotes"].append(entry)

    def set_pin(self, name: str, pin: str) -> None:
        place = self.remotes.index(self.named(name))
        with self._editing(
            [each._replace(pin=pin) if each.name == name else each for each in self.remotes]
        ) as document:
            document["remotes"][place]["pin"] = _scalar(pin)

    def remove(self, name: str) -> None:
        place = self.remotes.index(self.named(name))
        with self._editing([each for each in self.remotes if each.name != name]) as document:
            del document["remotes"][place]

    @contextmanager
    def _editing(self, wanted: list[Remote]) -> Iterator[Any]:
        """The file is saved only if it then gives the `wanted` remotes."""
        refusal = InvalidInput("schema.yaml cannot be changed without disturbing the rest of it; edit it by hand")
        editor = YAML()
        editor.Resolver = _AsWritten
        editor.preserve_quotes = True
        editor.width = _MAX_CHARACTERS
        editor.indent(mapping=2, sequence=4, offset=2)
        editor.line_break = self._newline  # type: ignore[assignment]
        edited = io.StringIO()
        try:
            document = editor.load(self._text.replace("\r\n", "\n"))
            if document is None:
                # A file of comments alone has no document to hold them.
                edited.write(self._text and self._text.rstrip() + self._newline)
                document = {}
            yield document
            editor.dump(document, edited)
            is_right = _read(edited.getvalue()) == wanted
        # ruamel raises TypeError at a key that is a list of lists.
        except (YAMLError, RecursionError, TypeError, InvalidInput):
            raise refusal from None
        if not is_right or self._path.is_symlink():
            raise refusal
        save_files({self._path: [edited.getvalue().encode()]})


class _AsWritten(VersionedResolver):
    """Takes no plain scalar for a number, a date or a truth value, so that each is written back as it stood."""

    def resolve(self, kind: Any, value: Any, implicit: Any) -> Any:
        tag = super().resolve(kind, value, implicit)
        return self.DEFAULT_SCALAR_TAG if str(tag).endswith((":int", ":float", ":bool", ":timestamp")) else tag


def _scalar(text: str) -> str:
    return text if _PLAIN.fullmatch(text) else DoubleQuotedScalarString(text)


@contextmanager
def _yaml_errors() -> Iterator[None]:
    """YAML's own message would quote the line, which may hold an address."""
    try:
        yield
    except (yaml.YAMLError, RecursionError) as error:
        mark = getattr(error, "problem_mark", None)
        raise InvalidInput(f"line {mark.line + 1} is not valid YAML" if mark else "this is not valid YAML") from None


def _top_level(text: str) -> dict[str, Any]:
    """Nodes and not values: nothing is built, and a ref such as 1.10 stays as it is written."""
    if len(text) > _MAX_CHARACTERS:
        raise InvalidInput(f"it is longer than {_MAX_CHARACTERS:,} characters")
    with _yaml_errors():
        root = yaml.compose(text, yaml.BaseLoader)
    return {} if root is None or _is_null(root) else _pairs(root)


def _is_null(node: Any) -> bool:
    return isinstance(node, yaml.ScalarNode) and not node.style and node.value in _NULLS


def _pairs(node: Any) -> dict[str, Any]:
    if not isinstance(node, yaml.MappingNode):
        raise InvalidInput(f"line {node.start_mark.line + 1} must be keys with values, such as 'name: papers'")
    return {key.value: value for key, value in node.value if isinstance(key, yaml.ScalarNode)}


def _read(text: str) -> list[Remote]:
    listed = _top_level(text).get("remotes")
    if listed is None or _is_null(listed):
        return []
    if not isinstance(listed, yaml.SequenceNode):
        raise InvalidInput("remotes must be a list")
    remotes: dict[str, Remote] = {}
    for entry in listed.value:
        given = {key: node for key, node in _pairs(entry).items() if key in Remote._fields and not _is_null(node)}
        line = f"line {entry.start_mark.line + 1}"
        if not (given.keys() >= {"name", "url"} and all(isinstance(each, yaml.ScalarNode) for each in given.values())):
            raise InvalidInput(f"{line}: a remote needs a name and a url, and each of its fields is one piece of text")
        remote = Remote(**{key: node.value for key, node in given.items()})
        check_json(list(remote), line)
        if remotes.setdefault(check_remote_name(remote.name), remote) is not remote:
            raise InvalidInput(f"{line}: there is already a remote named {remote.name}")
    return list(remotes.values())
