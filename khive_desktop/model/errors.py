"""The one exception family. Every member has a stable `code` and a message written for a person."""

from typing import Any, ClassVar


class KhiveError(Exception):
    """Base of every error raised on purpose.

    `reason` is the sentence to show a person; `str(error)` puts the code's fixed prefix before it.
    `details["field"]`, when present, names the argument at fault.
    """

    code: ClassVar[str] = "internal"
    prefix: ClassVar[str] = ""
    wrote_nothing: ClassVar[bool] = True

    def __init__(self, reason: str, /, **details: Any) -> None:
        super().__init__(reason)
        self.reason = reason
        self.details = details

    def __str__(self) -> str:
        return self.prefix + self.reason

    @property
    def kind(self) -> str:
        return "runtime_error"

    def to_wire(self) -> dict[str, Any]:
        wire: dict[str, Any] = {"kind": self.kind, "code": self.code, "message": str(self)}
        if self.details:
            wire["details"] = self.details
        return wire | {"domain_disposition": "not_committed" if self.wrote_nothing else "unknown"}


class _Refusal(KhiveError):
    @property
    def kind(self) -> str:
        return self.code if "reason" in self.details else "runtime_error"


class InvalidInput(_Refusal):
    code = "invalid_input"
    prefix = "invalid input: "


class Conflict(_Refusal):
    code = "conflict"


class NotFound(KhiveError):
    code = "not_found"
    prefix = "not found: "

    @property
    def kind(self) -> str:
        return "not_found"


class NamespaceMismatch(NotFound):
    code = "namespace_mismatch"
    prefix = "not found in this namespace: "


class Ambiguous(KhiveError):
    code = "ambiguous"
    prefix = "ambiguous: "


class AmbiguousPrefix(Ambiguous):
    code = "ambiguous_prefix"


class UnknownVerb(KhiveError):
    code = "unknown_verb"


class ParseError(KhiveError):
    """Text that is not in the request language. Nothing of it ran."""

    code = "parse_error"
    prefix = "parse error: "


class QueryError(KhiveError):
    """GQL or SPARQL that cannot be run. `details` holds the place: `offset`, `length`, `line` and `column`."""

    code = "query"
    prefix = "query: "


class PermissionDenied(KhiveError):
    code = "permission_denied"
    prefix = "permission denied for verb "

    def to_wire(self) -> dict[str, Any]:
        return super().to_wire() | self.details


class GateUnavailable(KhiveError):
    code = "gate_unavailable"


class DeadlineExceeded(KhiveError):
    code = "deadline_exceeded"


class Cancelled(KhiveError):
    """The user stopped a long write, and it was rolled back."""

    code = "cancelled"


class WriterBusy(KhiveError):
    code = "writer_pool_checkout_timeout"

    @property
    def kind(self) -> str:
        return "unavailable"

    def to_wire(self) -> dict[str, Any]:
        return super().to_wire() | {"retryable": True}


class StorageError(KhiveError):
    code = "storage"
    prefix = "storage: "
    wrote_nothing = False


class WrongKey(StorageError):
    """The passphrase or recovery key does not open the file."""

    wrote_nothing = True


class Damaged(StorageError):
    """The file's contents are not what was written to it."""


class LostLog(Damaged):
    """The latest changes to the store at `details["store"]` were in a log that is now missing or damaged."""


class NoRoom(StorageError):
    wrote_nothing = True


class ReadOnly(StorageError):
    wrote_nothing = True


class InternalError(KhiveError):
    prefix = "internal: "
    wrote_nothing = False


class CrossBackendMerge(KhiveError):
    code = "cross_backend_merge_unsupported"
    prefix = "cross-backend merge is not supported: "


class SearchIncomplete(KhiveError):
    """A backend could not be searched, and the others had no hit."""

    code = "search_incomplete"

    @property
    def kind(self) -> str:
        return self.code


class BootError(KhiveError):
    """The config, a backend or the packs cannot be used. `problem` says why, in a word such as `verb_collision`."""

    code = "boot"

    @property
    def problem(self) -> str:
        return str(self.details["problem"])

    def to_wire(self) -> dict[str, Any]:
        return super().to_wire() | {"code": self.problem}


class Unconfigured(KhiveError):
    code = "unconfigured"
    prefix = "unconfigured: "


class EmbeddingFailed(KhiveError):
    code = "embedding"
    prefix = "embedding: "


class UnknownModel(KhiveError):
    code = "unknown_model"
    prefix = "unknown embedding model: "


class UnknownRemote(KhiveError):
    code = "unknown_remote"
    prefix = "unknown remote: "


class RemoteCacheMissing(KhiveError):
    code = "remote_cache_missing"
    prefix = "remote cache missing: "


class RemoteFetchError(KhiveError):
    """Names the remote, and never its address."""

    code = "remote_fetch_error"

    @property
    def kind(self) -> str:
        return self.code


#: The errors that fault a call's arguments, not the store: the rest of a bulk call may go on after one.
REFUSALS = (InvalidInput, Conflict, NotFound, Ambiguous)
