"""The `git` pack."""

from khive_desktop.model.ontology import EndpointRule
from khive_desktop.packs.git import backlog, digest
from khive_desktop.runtime.pack import Pack


class GitPack(Pack):
    name = "git"
    requires = ("kg",)
    note_kinds = ("commit", "issue", "pull_request")
    endpoint_rules = (EndpointRule("precedes", "note:commit", "note:commit"),)
    handlers = (digest.digest,)
    schema = backlog.SCHEMA
