def titles(user):
    return [proposal.title for proposal in user.bench.proposals.listing.model.items]


async def test_approving_applies_and_undo_reopens(sample):
    async with sample as user:
        await user.press("Ctrl+3")
        assert user.sees("Adds an entity")
        await user.press("A")
        assert "Margaret Hamilton" in user.names()
        assert len(titles(user)) == 5
        await user.press("Ctrl+Z")
        assert "Margaret Hamilton" not in user.names()
        assert len(titles(user)) == 6


async def test_rejecting_changes_nothing_and_moves_on(sample):
    async with sample as user:
        before = await user.contents()
        await user.press("Ctrl+3")
        first, second, *_ = titles(user)
        await user.press("R")
        assert user.bench.proposals.shown.title == second
        await user.push("Decided")
        assert titles(user) == [first]
        assert user.sees("Rejected")
        assert await user.contents() == before


async def test_a_failed_apply_stays_with_its_cause_until_it_is_rejected(sample):
    async with sample as user:
        before, pane = await user.contents(), user.bench.proposals
        await user.press("Ctrl+3", "End", "A")
        assert user.sees("it failed and changed nothing")
        assert user.sees("extends person is not allowed")
        assert not pane.approve.isVisible()
        assert await user.contents() == before
        await user.push("Reject")
        assert len(titles(user)) == 5


async def test_every_kind_of_change_is_described_and_leads_to_its_records(sample):
    async with sample as user:
        await user.press("Ctrl+3")
        for headline in ("Adds an edge", "Edits an entity", "Merges two entities", "Adds a note"):
            await user.press("Down")
            assert user.sees(headline)
        await user.press("Up")
        await user.push("A. M. Turing (person)")
        assert user.bench.graph.isVisible()
        assert user.bench.inspector.record.name == "A. M. Turing"
