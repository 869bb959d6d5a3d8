"""Finds or makes the project that a repository's commits are tied to."""

import os

from khive_desktop.formats.git.history import History
from khive_desktop.model.errors import InvalidInput
from khive_desktop.model.records import Entity, quoted
from khive_desktop.model.values import new_id
from khive_desktop.store import repositories
from khive_desktop.store.tables import ENTITIES
from khive_desktop.store.transaction import Transaction


def named_project(tx: Transaction, reference: str) -> Entity:
    project = tx.find_live(reference, [ENTITIES])
    if project.kind != "project":
        raise InvalidInput(f"{quoted(project)} is a {project.kind}, not a project", field="project")
    return project


def project_of(tx: Transaction, history: History, warnings: list[str]) -> tuple[Entity, bool]:
    """The project, and whether it is new. Without a remote, a repository is known by its folder."""
    address, folder = history.address(), history.home.as_uri()
    if address:
        path = address.path.removesuffix(".git")
        name, identity = path.rpartition("/")[2], {"repo_slug": f"{address.host_name}/{path}", "repo_url": str(address)}
        # The folder finds a project that was made before the repository had a remote.
        urls = [f"{address._replace(path=path)}{ending}" for ending in ("", ".git")]
        searches = [("repo_slug", [identity["repo_slug"]]), ("repo_url", urls), ("repo_url", [folder])]
    else:
        name, identity = os.fsencode(history.home.name).decode(errors="replace"), {"repo_url": folder}
        searches = [("repo_url", [folder])]
    for key, values in searches:
        survivors = map(tx.live_survivor, repositories.projects_with(tx, tx.author.namespace, key, values))
        if found := list({each.id: each for each in survivors if each}.values()):
            if len(found) > 1:
                warnings.append(f"{len(found)} projects have this {key}, and the oldest was used")
            return found[0], False
    fields = (tx.next_seq(ENTITIES), new_id(), tx.author.namespace, "project", name.strip() or "repository")
    return tx.add(Entity(*fields, tx.now, tx.now, properties=identity)), True
