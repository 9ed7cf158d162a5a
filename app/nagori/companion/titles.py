"""Naming a new chat with the source that does the background work."""

from nagori.companion.chats import TITLE_CHARACTERS, Chats, title_from
from nagori.companion.sources import Sources
from nagori.domain.cues import without_cues
from nagori.domain.model import Source
from nagori.memory.excerpt import excerpt
from nagori.store.chat import Chat

INSTRUCTION = (
    "Give this conversation a title of at most six words, in the language it is written in. "
    "Answer with the title alone."
)


async def name_chat(chat: Chat, chats: Chats, sources: Sources, source: Source) -> None:
    """After the first exchange, replace the title made of the user's first words."""
    opening = [chat[position] for position in range(min(len(chat), 4))]
    asked = [message for message in opening if message.role == "user"]
    title = chat.info.title
    if len(asked) != 1 or title != title_from(asked[0]) or asked[0].off_record:
        return
    from nagori.recall.entries import said_in

    lines = [f"{it.speaker}: {excerpt(said_in(it), (), 600)}" for it in opening if not it.hidden]
    whose = {chat.character}
    connection = await sources.connect(sources.suited(source, whose), whose=whose)
    answer = await connection.ask(
        "\n".join([*lines, "", INSTRUCTION]), max_tokens=64, purpose="title"
    )
    proposed = without_cues(answer).strip().partition("\n")[0].strip("\"'“”「」《》*#.。 ")
    # The user may have renamed or deleted the chat in the meantime.
    if proposed and chat.info.title == title and chat.path.exists():
        await chats.rename(chat, excerpt(proposed, (), TITLE_CHARACTERS))
