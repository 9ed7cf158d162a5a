"""Nothing that others said, or that was learnt from them, is in what is the owner's."""

from nagori.domain.chat import Scope, now
from tests.support.groups import ANA, BO


async def test_the_owners_brain_prompts_and_days_hold_nothing_of_others(server, house, tmp_path):
    companion, own = house.companion, Scope(server.character)
    await server.say(ANA, "I play the bassoon.")
    await server.learn("[custom] Ana plays the bassoon")
    await server.say(BO, "I play the bassoon.", direct=True)
    await server.learn("[custom] Bo plays the bassoon", scope=server.scope(BO, direct=True))
    asked = len(house.model.requests)

    await companion.facts.add(own, "I play the oboe")
    await house.say("Who plays an instrument? Ana or Bo?")
    await companion.facts.find(own)
    await companion.tending.run("P3", own, day=now().date())
    await companion.brains.export(own, tmp_path / "brain")

    sent = str(house.model.requests[asked:])
    written = "".join(it.read_text("utf-8") for it in tmp_path.glob("brain/**/*") if it.is_file())
    assert len(house.model.requests) > asked + 1
    assert "oboe" in sent
    assert "oboe" in written
    assert "bassoon" not in sent + written
