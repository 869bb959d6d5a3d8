from khive_desktop.host.agents import access_to
from khive_desktop.packs.comm.messages import latest_threads
from khive_desktop.runtime.presentation import present
from tests.packs.client import AGENT, NO_SUCH_ID, pick


def test_a_message_is_two_notes_written_in_one_step(kg):
    sent = kg("comm.send", to="scout", content="Look at this", subject="Sources")
    assert sent == {"id": sent["full_id"][:8], "full_id": sent["full_id"], "thread_id": sent["full_id"]}
    inbound, outbound = kg.items("message", by=AGENT)
    assert (outbound["id"], outbound["properties"]["direction"]) == (sent["full_id"], "outbound")
    assert pick(inbound, "name", "content") == pick(outbound, "name", "content") == ("Sources", "Look at this")
    envelope = pick(inbound["properties"], "direction", "outbound_ref", "from_actor", "to_actor")
    assert envelope == ("inbound", sent["full_id"], "local", "scout")
    kg.undo()
    assert kg.contents() == {}


def test_a_reply_stays_in_its_thread(kg):
    thread = kg("comm.send", to="scout", content="Well?")["thread_id"]
    reply = kg("comm.send", to="local", content="Yes", thread_id=thread, by=AGENT)
    assert present("comm.send", reply, "agent", 0)["thread_id"] == thread != reply["full_id"]


def test_delivered_counts_the_callers_live_inbound_copies(kg):
    sent = kg("comm.send", to="scout", content="Hello")["full_id"]
    assert kg("comm.delivered", id=sent) == {"id": sent, "status": "delivered", "delivered": True, "inbound_count": 1}
    answers = [kg("comm.delivered", id=sent, **other) for other in ({"by": AGENT}, {"namespace": "other"})]
    kg.delete(id=kg.ids("message")[0])
    answers += [kg("comm.delivered", id=each) for each in (sent, NO_SUCH_ID)]
    assert {pick(each, "status", "delivered", "inbound_count") for each in answers} == {("undelivered", False, 0)}
    assert kg.refused("comm.delivered", id=sent[:8]).code == "invalid_input"


def test_a_bad_message_writes_neither_copy(kg):
    for name, value in (("to", " "), ("to", "a\nb"), ("to", "a" * 513), ("content", ""), ("thread_id", "12345678")):
        assert kg.refused("comm.send", **{"to": "scout", "content": "Hello"} | {name: value}).details["field"] == name


def test_a_quarantined_message_cannot_be_merged(kg):
    plain, held = kg.note("a", kind="message"), kg.note("b", kind="message", properties={"quarantined": True})
    assert "cannot be merged" in kg.refused("merge", kind="message", into_id=plain, from_id=held).reason


def test_any_agent_reads_tasks_messages_and_streams_and_only_a_trusted_one_writes_them():
    reading = ("gtd.next", "gtd.tasks", "comm.delivered", "stream.read", "stream.stat")
    writing = ("gtd.assign", "gtd.transition", "gtd.complete", "comm.send", "stream.append", "stream.batch")
    assert (set(map(access_to, reading)), set(map(access_to, writing))) == ({"any agent"}, {"trusted agents"})


def test_a_thread_and_a_delivery_follow_a_merge(kg):
    kept, gone = (kg("comm.send", to="scout", content=text)["full_id"] for text in ("Hello", "Hello again"))
    kg("comm.send", to="scout", content="A reply", thread_id=gone)
    kg.merge(kind="message", into_id=kept, from_id=gone)
    assert list(kg.read(lambda reader: latest_threads(reader, 10))) == [kept]
    assert kg("comm.delivered", id=gone)["status"] == "delivered"
