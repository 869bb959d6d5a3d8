def use_tasks(kg, marker, tmp_path):
    task = kg("gtd.assign", title=marker, description=f"{marker} in full", assignee=marker)["id"]
    kg("gtd.transition", id=task, status="next", note=marker), kg("gtd.next", assignee=marker), kg("gtd.tasks")
    kg("gtd.complete", id=task, result=marker)
    kg("comm.delivered", id=kg("comm.send", to=marker, subject=marker, content=marker)["full_id"])
    kg("stream.append", stream=marker, record={marker: marker})
    kg("stream.batch", ops=[{"op": "append", "stream": marker, "record": marker}])
    kg("stream.read", stream=marker), kg("stream.stat", stream=marker)
