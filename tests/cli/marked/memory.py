def use_memory(kg, marker, tmp_path):
    memory = kg("memory.remember", content=marker, tags=[marker], idempotency_key=marker)["id"]
    kg("memory.unshared"), kg("memory.share", ids=[memory])
    profile = kg("brain.create_profile", name="keen", description=marker)["id"]
    kg("brain.bind", profile_id=profile, actor=marker), kg("brain.bindings"), kg("brain.resolve", consumer_kind=marker)
    kg("memory.recall", query=marker), kg("brain.unbind", actor=marker), kg("brain.profiles")
    for verb in ("memory.feedback", "brain.feedback"):
        kg(verb, target_id=memory, signal="useful")
    for verb in ("profile", "reset", "deactivate", "activate", "archive"):
        kg(f"brain.{verb}", profile_id=profile)
    kg("memory.prune", min_salience=1), kg("memory.vacuum")
