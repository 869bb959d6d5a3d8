"""The entity kind `workspace`: a container of work items."""

from collections.abc import Mapping
from typing import Any

from khive_desktop.model.ontology import EndpointRule
from khive_desktop.model.substrate import Substrate
from khive_desktop.model.values import Json
from khive_desktop.model.workspaces import WORKSPACE, check_schema_version
from khive_desktop.packs.kg.create import refuse_foreign_to
from khive_desktop.runtime.hooks import KindHook
from khive_desktop.runtime.pack import Pack
from khive_desktop.runtime.runtime import Runtime

_MEMBER_KINDS = ("task", "commit", "issue", "pull_request", "session")


class WorkspaceHook(KindHook):
    async def prepare_create(self, runtime: Runtime, args: Json) -> None:
        check_schema_version(args.get("properties"))
        refuse_foreign_to(Substrate.ENTITY, args)

    def validate_entity_update(self, entity: Json) -> None:
        check_schema_version(entity["properties"])

    def validate_proposal_entity(self, draft: Mapping[str, Any]) -> None:
        check_schema_version(draft.get("properties"))


class WorkspacePack(Pack):
    name = "workspace"
    requires = ("kg", "gtd", "git")
    entity_kinds = {WORKSPACE: ()}  # noqa: RUF012
    endpoint_rules = tuple(EndpointRule("contains", WORKSPACE, f"note:{kind}") for kind in _MEMBER_KINDS)
    kind_hooks = {WORKSPACE: WorkspaceHook()}  # noqa: RUF012
    intentionally_verbless = True
