"""A channel without a platform: members who talk, and a bot's rounds that run when told to."""

from itertools import count

from nagori.bots.groups.work import Rounds
from nagori.bots.hook import Command
from nagori.companion.visits import Place, Visits
from nagori.domain.audiences import group_audience, person_audience
from nagori.domain.chat import Scope
from nagori.domain.errors import NagoriError
from nagori.memory.groups import options
from nagori.memory.groups.filing import member_of

# The first passes the check of a card number, as one id in ten does.
ANA, BO, EVE = ("411111111111111118", "Ana"), ("2002", "Bo"), ("3003", "Eve")


class Server:
    platform = "discord"

    def __init__(self, companion, character, model):
        self.character, self.model = character, model
        self.posts, self.is_down, self._ids = [], False, count()
        self.group = Scope(character, audience=group_audience(self.platform, "1"))
        self.join(companion)

    def join(self, companion):
        self.companion, self.visits = companion, Visits(companion)
        self.rounds = Rounds(companion, self)
        companion.faces.push_async_callback(self.rounds.close)

    def set(self, **values):
        for name, value in values.items():
            self.companion.preferences.set(getattr(options, name.upper()), value)

    def groups(self):
        return {"1": self.group}

    async def post(self, channel, text):
        if self.is_down:
            raise NagoriError("No connection.")
        self.posts.append(text)

    def scope(self, who, *, direct=False):
        own = Scope(self.character, audience=person_audience(self.platform, who[0]))
        return own if direct else self.group

    def _place(self, who, direct):
        return Place(self.platform, f"to-{who[0]}" if direct else "1", direct)

    async def chat(self, who=ANA, *, direct=False):
        title = who[1] if direct else "#garden"
        return await self.visits.chat(
            self._place(who, direct), self.scope(who, direct=direct), title
        )

    async def say(self, who, text, *, direct=False):
        chat, author = await self.chat(who, direct=direct), person_audience(self.platform, who[0])
        return await self.visits.hear(chat, f"{next(self._ids):016x}", author, who[1], text)

    async def prompt_for(self, who, text, *, direct=False, depth=1, answer="I see."):
        await self.say(who, text, direct=direct)
        self.model.script.append(answer)
        await self.visits.answer(
            await self.chat(who, direct=direct), self._place(who, direct), depth
        )
        return self.model.prompt()

    async def learn(self, *notes, scope=None):
        from nagori.companion.groups.learning import Learner

        self.model.script.append("\n".join(notes))
        assert await Learner(self.companion).learn(scope or self.group)

    async def known(self, scope=None):
        memory = await self.companion.memories.of(scope or self.group)
        return [(member_of(item), item.text) for item in memory.live.values()]

    async def command(self, who, text, *, direct=False, is_owner=False, mentioned=()):
        name, _space, argument = text.partition(" ")
        scope = Scope(self.character) if direct and is_owner else self.scope(who, direct=direct)
        names = {person_audience(self.platform, id): called for id, called in mentioned}
        author = person_audience(self.platform, who[0])
        said = Command(name, argument, self.platform, author, who[1], is_owner, scope, names)
        return await self.rounds.command(said)
