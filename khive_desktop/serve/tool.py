"""The description of the one MCP tool: the method, and where to find the rest."""

# Clients cut a description near 2,000 characters.
_METHOD = """\
Reads a person's knowledge graph of entities, edges and notes, and proposes changes to it. {rule}

1. Search first, also under other spellings, so as not to propose a duplicate:
  [search(kind="entity", query="tides"), search(kind="note", query="tides")]
2. Read what you found. Results show 8-digit ids; get gives the full UUID, which a changeset needs:
  search(kind="entity", query="moon") | get(id=$prev[0].id) | neighbors(id=$prev.id)
3. Propose. The title says what changes; the description says why, and names your source. What belongs together goes \
in one add_subgraph. Link to what exists by its full UUID, and never add it again. propose(help=true) shows every \
changeset, kind and relation.
  propose(title="Add spring tides", description="From Pugh, ch. 2.", changeset={{"kind": "add_subgraph", \
"entities": [{{"ref": "s", "kind": "concept", "name": "Spring tide"}}], "edges": [{{"source": "s", \
"relation": "variant_of", "target": "<full UUID>"}}], "notes": [{{"kind": "reference", "content": "Sun and moon \
align.", "annotates": ["s"]}}]}})
4. If the reply has warnings, withdraw and mend it. Nothing changes until the owner approves, so do not wait or \
propose it again. Later, see what became of yours (last_decision may be accepted_with_edits):
  list(kind="proposal")
If changes were requested, read the comments in list(kind="event", event_kind="proposal_reviewed", \
observed=["<full_id>"]), propose anew with parent_id="<full_id>", and withdraw the old one.

Arguments are name=value with JSON values. [a(), b()] runs independent calls; a() | b(x=$prev.id) stops at a failure. \
At most 100 calls. Check each result's "ok"; a long one is cut, and its "more" says how to get the rest. verbs() lists \
the verbs, and any verb(help=true) explains its parameters.\
"""

_REVIEWED = "The owner reviews each proposal; direct writes are denied unless they have trusted you."
_IN_MEMORY = "This graph is a scratch one in memory, so here you may also write directly."


def describe(*, in_memory: bool) -> str:
    return _METHOD.format(rule=_IN_MEMORY if in_memory else _REVIEWED)
