"""What a pack declares, and what its handlers are given."""

from __future__ import annotations

import inspect
from collections.abc import Awaitable, Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass
from functools import partial
from typing import TYPE_CHECKING, Any, ClassVar, Literal, TypeVar, get_type_hints

from khive_desktop.model.ontology import EndpointRule, EntityType
from khive_desktop.model.records import Proposal
from khive_desktop.model.validation import ValidationRule
from khive_desktop.model.values import Json
from khive_desktop.runtime.hooks import KindHook
from khive_desktop.runtime.identity import NamespaceToken
from khive_desktop.runtime.params import Params
from khive_desktop.runtime.runtime import Follower, Runtime
from khive_desktop.store.reader import Reader, within
from khive_desktop.store.transaction import Progress, Transaction

if TYPE_CHECKING:
    from khive_desktop.runtime.registry import Registry

T = TypeVar("T")
P = TypeVar("P", bound=Params)

Category = Literal["Assertive", "Commissive", "Declaration", "Directive"]

_progress: ContextVar[Progress | None] = ContextVar("progress", default=None)


@contextmanager
def reporting_progress(listener: Progress) -> Iterator[None]:
    """Long writes dispatched inside call `listener`, on the writer's thread. It may raise `Cancelled` to stop one."""
    previous = _progress.set(listener)
    try:
        yield
    finally:
        _progress.reset(previous)


@dataclass(frozen=True)
class Call:
    """One call of a verb that the gate has allowed."""

    verb: str
    registry: Registry
    token: NamespaceToken
    placed_on: Runtime | None = None

    @property
    def runtime(self) -> Runtime:
        """That of the backend on which the verb's pack is placed."""
        return self.placed_on or self.registry.runtime

    @property
    def progress(self) -> Progress | None:
        """For long work that is no write. It may raise `Cancelled`."""
        return _progress.get()

    async def read(self, query: Callable[[Reader], T]) -> T:
        return await self.runtime.store.read(partial(within, self.token.sight, query))

    async def write(self, job: Callable[[Transaction], T], *, in_child: bool = False) -> T:
        """Runs `job` as one undoable step. It is synchronous, and holds every check that looks at stored rows."""
        author = self.token.author(self.verb)
        job = self.runtime.followed(partial(within, self.token.sight, job))
        in_child = in_child and self.runtime.rules.hold_in_a_child
        return await self.runtime.store.write(author, job, progress=_progress.get(), in_child=in_child)


class Rows(list[Json]):
    """A result that also has facts to show beside it in the envelope."""

    def __init__(self, rows: Sequence[Json], **beside: Any) -> None:
        super().__init__(rows)
        self.beside = beside


@dataclass(frozen=True)
class Handler:
    name: str
    description: str
    category: Category
    params: type[Params]
    run: Callable[[Call, Any], Awaitable[Any]]
    public: bool = True


def verb(
    name: str, category: Category, *, public: bool = True
) -> Callable[[Callable[[Call, P], Awaitable[Any]]], Handler]:
    """Declares `async def f(call: Call, params: SomeParams)` as a handler, described by its docstring.

    One that is not `public` can be dispatched in process, but is not listed or offered to agents.
    """

    def declare(run: Callable[[Call, P], Awaitable[Any]]) -> Handler:
        params = get_type_hints(run)[list(inspect.signature(run).parameters)[1]]
        return Handler(name, inspect.getdoc(run) or "", category, params, run, public)

    return declare


class Pack:
    """A bundle of vocabulary, verbs, hooks and tables. Subclass it and set what you need."""

    name: ClassVar[str]
    requires: ClassVar[Sequence[str]] = ()
    #: Each kind with its aliases.
    entity_kinds: ClassVar[Mapping[str, Sequence[str]]] = {}
    note_kinds: ClassVar[Sequence[str]] = ()
    entity_types: ClassVar[Sequence[EntityType]] = ()
    endpoint_rules: ClassVar[Sequence[EndpointRule]] = ()
    kind_hooks: ClassVar[Mapping[str, KindHook]] = {}
    handlers: ClassVar[Sequence[Handler]] = ()
    followers: ClassVar[Sequence[Follower]] = ()
    consumer_kinds: ClassVar[Sequence[str]] = ()
    validation_rules: ClassVar[Sequence[ValidationRule]] = ()
    #: Idempotent SQL statements, run at each boot.
    schema: ClassVar[Sequence[str]] = ()
    #: The SQL type of each column, by table, that an older table may lack. A missing one is added at boot.
    columns: ClassVar[Mapping[str, Mapping[str, str]]] = {}
    #: Assertive verbs that touch no file and no network, and which agents may therefore call.
    open_to_agents: ClassVar[Sequence[str]] = ()
    intentionally_verbless: ClassVar[bool] = False

    async def dispatch(self, verb: str, params: Json, registry: Registry, token: NamespaceToken) -> Any:
        handler = next(handler for handler in self.handlers if handler.name == verb)
        call = Call(verb, registry, token, registry.runtime_of(self.name))
        return await handler.run(call, handler.params.parse(params))

    def register_embedders(self, runtime: Runtime) -> None:
        """May add to `runtime.embedders`, by name, objects with a `fingerprint` and `embed(texts)`."""

    def register_entity_type_validator_with_types(self, runtime: Runtime, types: Sequence[EntityType]) -> None:
        """`types` are those of all the loaded packs."""
        self.register_entity_type_validator(runtime)

    def register_entity_type_validator(self, runtime: Runtime) -> None:
        """May set `runtime.entity_type_validator`, which maps a kind and a subtype to the subtype to store."""

    def register_note_mutation_hook(self, runtime: Runtime) -> None:
        """May append to `runtime.note_mutation_hooks`: each gets a note's id after any change to it commits."""

    def register_note_search_ann_provider(self, runtime: Runtime) -> None:
        """May set `runtime.note_search_provider`. While that is empty, the vectors of notes are scanned exactly."""

    def warnings_about(self, tx: Transaction, call: Call, proposal: Proposal) -> Sequence[Json]:
        """What `propose` should tell the caller of a new proposal: each has a `code` and a `message`."""
        return ()

    def registered_embedding_model_names(self) -> Sequence[str]:
        return ()

    def brain_consumer_kinds(self) -> Sequence[str]:
        return self.consumer_kinds

    async def warm(self) -> None:
        """Runs in the background after a long-lived host has started. Skip writes if `runtime.store.read_only`."""
