"""Who is calling, and the token that proves the gate let them through."""

from dataclasses import InitVar, dataclass

from khive_desktop.model.errors import InvalidInput
from khive_desktop.model.sight import Sight
from khive_desktop.model.steps import Author, Origin
from khive_desktop.model.values import DEFAULT_NAMESPACE, check_namespace

UNATTRIBUTED = "local"


@dataclass(frozen=True)
class Actor:
    kind: str
    id: str

    @classmethod
    def named(cls, actor_id: str | None) -> "Actor":
        return cls("actor", actor_id.strip()) if actor_id and actor_id.strip() else cls("anonymous", UNATTRIBUTED)

    @property
    def unattributed(self) -> bool:
        return self.id == UNATTRIBUTED

    def __str__(self) -> str:
        return f"{self.kind}:{self.id}"


@dataclass(frozen=True)
class VerifiedActor:
    """A caller whom the host has authenticated. A blank id raises, so a broken login cannot become anonymous."""

    id: str

    def __post_init__(self) -> None:
        if not self.id.strip():
            raise InvalidInput("a verified actor's id must not be blank")


@dataclass(frozen=True, kw_only=True)
class Identity:
    """Stands in for the registry's defaults in one call. The transport sets `origin`, never the caller."""

    namespace: str = DEFAULT_NAMESPACE
    actor_id: str | None = None
    visible_namespaces: tuple[str, ...] = ()
    process_ref: str | None = None
    request_id: str | None = None
    session_id: str | None = None
    origin: Origin = Origin.OWNER

    def __post_init__(self) -> None:
        for namespace in (self.namespace, *self.visible_namespaces):
            check_namespace(namespace)


_SEAL = object()


@dataclass(frozen=True)
class NamespaceToken:
    """Only dispatch makes one, after the gate has allowed the call."""

    seal: InitVar[object]
    actor: Actor
    namespace: str
    visible_namespaces: tuple[str, ...]
    explicit_namespace: bool
    process_ref: str | None
    origin: Origin
    sight: Sight | None = None

    def __post_init__(self, seal: object) -> None:
        if seal is not _SEAL:
            raise TypeError("a namespace token comes only from the gate")

    @property
    def is_untrusted(self) -> bool:
        return self.sight is not None and not self.sight.is_trusted

    def author(self, verb: str) -> Author:
        return Author(verb, str(self.actor), self.namespace, self.origin)


def mint_token(identity: Identity, explicit_namespace: str | None, sight: Sight | None = None) -> NamespaceToken:
    actor = Actor.named(identity.actor_id)
    implicit = (DEFAULT_NAMESPACE, identity.namespace, *identity.visible_namespaces, actor.id)
    visible = (explicit_namespace,) if explicit_namespace else tuple(dict.fromkeys(implicit))
    return NamespaceToken(
        _SEAL,
        actor,
        explicit_namespace or identity.namespace,
        sight.with_own(visible) if sight else visible,
        explicit_namespace is not None,
        identity.process_ref,
        identity.origin,
        sight,
    )
