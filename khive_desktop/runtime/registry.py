"""The loaded packs, and the one road that every call takes to them: namespace, gate, handler, audit."""

import logging
import os
from collections.abc import Mapping, Sequence
from dataclasses import replace
from types import MappingProxyType
from typing import Any, Self

from khive_desktop.model.errors import (
    BootError,
    GateUnavailable,
    InvalidInput,
    PermissionDenied,
    UnknownVerb,
)
from khive_desktop.model.steps import Origin
from khive_desktop.model.time import micros_to_iso, now_micros
from khive_desktop.model.values import Json, check_json, check_namespace
from khive_desktop.runtime.audit import AuditEntry, cost_unit, record_success
from khive_desktop.runtime.backends import Backends, Layout
from khive_desktop.runtime.gate import Allow, Deny, Gate, GateRequest
from khive_desktop.runtime.identity import Actor, Identity, VerifiedActor, mint_token
from khive_desktop.runtime.pack import Handler, Pack
from khive_desktop.runtime.pdf_index import PdfIndex
from khive_desktop.runtime.runtime import Runtime

log = logging.getLogger(__name__)

_NOT_AUDITED = {
    "code": "audit_persistence_skipped_read_only",
    "severity": "warning",
    "component": "audit_event_store",
    "reason": "read_only_backend",
    "message": "the store is read-only, so this call was left out of the audit log",
}


def _check_actor(actor: Actor) -> None:
    try:
        check_namespace(actor.id)
    except InvalidInput as error:
        message = f"the actor {actor.id!r} must be spelt like a namespace, and {error.reason}"
        raise BootError(message, problem="invalid_input") from None


class Registry:
    """An open store with its packs. Fixed after boot; close it, or use it in a `with` block."""

    def __init__(self, layout: Layout, packs: Sequence[Pack], gate: Gate, identity: Identity) -> None:
        _check_actor(Actor.named(identity.actor_id))
        self.packs = tuple(packs)
        self.identity = identity
        self.gate = gate
        # A public verb wins over another pack's internal handler of the same name.
        declared = sorted(((pack, h) for pack in reversed(packs) for h in pack.handlers), key=lambda d: d[1].public)
        self._owners = {handler.name: (pack, handler) for pack, handler in declared}
        self.backends = Backends(layout, packs)
        self.runtime = self.backends.main
        self.pdf_index = PdfIndex(self.runtime.store)

    def runtime_of(self, pack: str) -> Runtime:
        """The runtime of the backend on which a pack is placed."""
        return self.backends.of_pack(pack)

    @property
    def advisories(self) -> list[Json]:
        """For the envelope, beside the result of each call that would have been audited."""
        return [dict(_NOT_AUDITED)] if self.runtime.store.read_only else []

    def all_handlers_with_names(self) -> list[tuple[str, Handler]]:
        """Each handler, internal ones too, with its pack's name."""
        return [(pack.name, handler) for pack in self.packs for handler in pack.handlers]

    def all_verbs(self) -> list[Handler]:
        return [handler for _, handler in self.all_handlers_with_names() if handler.public]

    def brain_consumer_kinds(self) -> list[str]:
        return list(dict.fromkeys(kind for pack in self.packs for kind in pack.brain_consumer_kinds()))

    async def warm(self) -> None:
        """For a long-lived host to call once, on the loop that it will keep running."""
        for runtime in self.backends:
            runtime.warm_ann_index()
        self.pdf_index.start()
        for pack in self.packs:
            try:
                await pack.warm()
            except Exception:
                log.exception("warming the pack %s failed", pack.name)

    def follow_other_processes(self) -> None:
        for runtime in self.backends:
            runtime.store.follow_other_processes()

    async def dispatch(self, verb: str, params: Mapping[str, Any] | None = None) -> Any:
        """Runs a verb as the registry's default identity, and returns its canonical result or raises `KhiveError`."""
        return await self.dispatch_with_identity(verb, params, None)

    async def dispatch_as(self, verb: str, params: Mapping[str, Any] | None, verified_actor: VerifiedActor) -> Any:
        """For a host that authenticates its callers itself."""
        return await self.dispatch_with_identity(verb, params, replace(self._default(), actor_id=verified_actor.id))

    async def dispatch_with_identity(
        self, verb: str, params: Mapping[str, Any] | None, identity: Identity | None
    ) -> Any:
        identity = identity or self._default()
        args = dict(params or {})
        # These go into the audit event, and one event that cannot be stored would lose those queued with it.
        check_json([verb, identity.actor_id, identity.request_id, identity.session_id], "the verb or its caller")
        wants_help = args.pop("help", False)
        if not isinstance(wants_help, bool):
            raise InvalidInput("help must be true or false", field="help")
        if wants_help:
            return self._help(verb)
        explicit_namespace = check_namespace(args["namespace"]) if "namespace" in args else None
        audit = self._ask_gate(verb, args, identity, explicit_namespace or identity.namespace)
        args.pop("namespace", None)
        try:
            pack, _ = self._owner(verb, public_only=identity.origin == Origin.AGENT)
            for name, value in args.items():
                check_json(value, name)
            sight = audit.verdict.sight if isinstance(audit.verdict, Allow) else None
            result = await pack.dispatch(verb, args, self, mint_token(identity, explicit_namespace, sight))
        except BaseException:
            self.runtime.store.queue_event(audit.event("error"))
            raise
        cost = cost_unit(verb, args, len(pack.registered_embedding_model_names()))
        return await record_success(self.runtime.store, audit, result, cost)

    def _default(self) -> Identity:
        process_ref = os.environ.get("KHIVE_PROCESS_REF")
        return replace(self.identity, process_ref=process_ref) if process_ref else self.identity

    def _ask_gate(self, verb: str, args: Json, identity: Identity, namespace: str) -> AuditEntry:
        """Returns only if the gate allows the call."""
        context = {"timestamp": micros_to_iso(now_micros()), "source": identity.origin.value}
        if identity.session_id:
            context["session_id"] = identity.session_id
        request = GateRequest(Actor.named(identity.actor_id), namespace, verb, MappingProxyType(dict(args)), context)
        audit = AuditEntry(request, type(self.gate).__name__, identity.request_id)
        try:
            verdict = self.gate.check(request)
            if not isinstance(verdict, Allow | Deny):
                raise TypeError("a gate answers Allow or Deny")
            check_json(verdict.obligations if isinstance(verdict, Allow) else verdict.reason, "the gate's answer")
            audit.verdict = verdict
        except Exception as error:
            self.runtime.store.queue_event(audit.event("error"))
            raise GateUnavailable(f"the gate could not decide on {verb}, so it did not run") from error
        finally:
            log.info("gate.check verb=%s actor=%s decision=%s", verb, request.actor, audit.decision)
        if isinstance(verdict, Deny):
            event = audit.event("denied")
            self.runtime.store.queue_event(event)
            kept_as = None if self.runtime.store.read_only else event.id
            raise PermissionDenied(
                f"{verb}: {verdict.reason}", verb=verb, reason=verdict.reason, audit_event_id=kept_as
            )
        return audit

    def _owner(self, verb: str, *, public_only: bool = False) -> tuple[Pack, Handler]:
        owner = self._owners.get(verb)
        if owner is None or (public_only and not owner[1].public):
            raise UnknownVerb(f"unknown verb {verb!r}; registered: {', '.join(h.name for h in self.all_verbs())}")
        return owner

    def _help(self, verb: str) -> Json:
        pack, handler = self._owner(verb, public_only=True)
        summary = {"verb": verb, "pack": pack.name, "description": handler.description, "category": handler.category}
        return summary | {"params": handler.params.describe()} | handler.params.more_help(self)

    def close(self) -> None:
        self.pdf_index.close()
        self.backends.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()
