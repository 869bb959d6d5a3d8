"""The list of remotes in `schema.yaml`. It is edited as text, so that all else in the file stays, comments too."""

import json
import os
import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NamedTuple

import yaml

from khive_desktop.formats.saving import save_files
from khive_desktop.formats.text import naming, read_text
from khive_desktop.model.errors import InvalidInput, UnknownRemote
from khive_desktop.model.remotes import check_remote_name
from khive_desktop.model.values import DEFAULT_NAMESPACE, check_json

_MAX_CHARACTERS = 256 * 1024
_NULLS = ("", "~", "null")
_PLAIN = re.compile(r"(?!(?i:y|n|yes|no|on|off|true|false|null)$)[A-Za-z][\w./-]*")
_REST_OF_LINE = re.compile(r"[^\r\n]*")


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
            self._listed, self.remotes = _read(self._text)

    def named(self, name: str) -> Remote:
        if found := next((remote for remote in self.remotes if remote.name == name), None):
            return found
        raise UnknownRemote(f"{name} is not among the remotes of schema.yaml", name=name)

    def add(self, remote: Remote) -> None:
        if any(each.name.casefold() == remote.name.casefold() for each in self.remotes):
            raise InvalidInput(f"there is already a remote named {remote.name}", field="remote")
        fields = [f"{key}: {_scalar(value)}" for key, value in remote._asdict().items() if value]
        listed, text, wanted = self._listed, self._text, [*self.remotes, remote]

        def lines(indent: int) -> str:
            return "".join(f"\n{' ' * indent}{'  ' if place else '- '}{each}" for place, each in enumerate(fields))

        if listed is None:
            gap = "\n" if text and not text.endswith("\n") else ""
            self._splice(len(text), len(text), f"{gap}remotes:{lines(2)}\n", wanted)
        elif not self.remotes:
            start, end = len(text[: listed.start_mark.index].rstrip(" ")), self._line_end(listed)
            self._splice(start, end, text[listed.end_mark.index : end] + lines(2), wanted)
        elif listed.flow_style:
            end = listed.value[-1].end_mark.index
            self._splice(end, end, f", {{{', '.join(fields)}}}", wanted)
        else:
            self._splice(end := self._line_end(listed), end, lines(listed.start_mark.column), wanted)

    def set_pin(self, name: str, pin: str) -> None:
        entry = self._entry(name)
        wanted = [each._replace(pin=pin) if each.name == name else each for each in self.remotes]
        if old := _pairs(entry).get("pin"):
            start, end = old.start_mark.index, old.end_mark.index
            self._splice(start, end, " " * (start == end) + _scalar(pin), wanted)
        elif entry.flow_style:
            self._splice(end := entry.value[-1][1].end_mark.index, end, f", pin: {_scalar(pin)}", wanted)
        else:
            line = f"\n{' ' * entry.start_mark.column}pin: {_scalar(pin)}"
            self._splice(end := self._line_end(entry), end, line, wanted)

    def remove(self, name: str) -> None:
        entry = self._entry(name)
        start = len(self._text[: entry.start_mark.index].rpartition("\n")[0].removesuffix("\r"))
        self._splice(start, self._line_end(entry), "", [each for each in self.remotes if each.name != name])

    def _entry(self, name: str) -> Any:
        place = self.remotes.index(self.named(name))
        return self._listed.value[place]

    def _line_end(self, node: Any) -> int:
        """Of a node's last line. The mark at the end of a block is past the comments that follow it."""
        while isinstance(node, yaml.CollectionNode) and not node.flow_style:
            node = node.value[-1][1] if isinstance(node, yaml.MappingNode) else node.value[-1]
        end = len(self._text[: node.end_mark.index].rstrip("\r\n"))
        return end + len(_REST_OF_LINE.findall(self._text, end)[0])

    def _splice(self, start: int, end: int, new: str, wanted: list[Remote]) -> None:
        text = self._text[:start] + new.replace("\n", self._newline) + self._text[end:]
        try:
            is_right = _read(text)[1] == wanted and _other_keys(text) == _other_keys(self._text)
        except InvalidInput:
            is_right = False
        if not is_right or self._path.is_symlink():
            raise InvalidInput("schema.yaml cannot be changed without disturbing the rest of it; edit it by hand")
        save_files({self._path: [text.encode()]})


def _scalar(text: str) -> str:
    return text if _PLAIN.fullmatch(text) else json.dumps(text, ensure_ascii=False)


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


def _other_keys(text: str) -> set[str]:
    return _top_level(text).keys() - {"remotes"}


def _is_null(node: Any) -> bool:
    return isinstance(node, yaml.ScalarNode) and not node.style and node.value in _NULLS


def _pairs(node: Any) -> dict[str, Any]:
    if not isinstance(node, yaml.MappingNode):
        raise InvalidInput(f"line {node.start_mark.line + 1} must be keys with values, such as 'name: papers'")
    return {key.value: value for key, value in node.value if isinstance(key, yaml.ScalarNode)}


def _read(text: str) -> tuple[Any, list[Remote]]:
    listed = _top_level(text).get("remotes")
    if listed is None or _is_null(listed):
        return listed, []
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
    return listed, list(remotes.values())
