"""What the user can ask for of whole chats and characters."""

import re
from collections.abc import Sequence
from pathlib import Path

from nagori.companion.transfer import Imported
from nagori.domain.errors import NagoriError
from nagori.domain.i18n import _, ngettext
from nagori.store.chat import Chat
from nagori.ui.navigator import Navigator
from nagori.widgets.dialogs import ask_choice, ask_files, ask_save_path, ask_text


def title_of(chat: Chat) -> str:
    return chat.info.title or _("New chat")


async def rename_chat(navigator: Navigator, chat: Chat) -> None:
    title = await ask_text(navigator.window, _("Rename chat"), title_of(chat))
    if title and title.strip():
        await navigator.companion.chats.rename(chat, title)


async def export_chat(navigator: Navigator, chat: Chat) -> None:
    name = re.sub(r'[\\/:*?"<>|]', " ", title_of(chat)).strip(". ")
    if path := await ask_save_path(navigator.window, _("Export chat"), f"{name}.jsonl"):
        await navigator.companion.transfer.export_chat(chat, path)
        navigator.toasts.add(_("Exported to {file}.").format(file=path))


async def delete_chat(navigator: Navigator, chat: Chat) -> None:
    name = navigator.companion.characters[chat.character].name
    choice = await ask_choice(
        navigator.window,
        _("Delete “{title}”?").format(title=title_of(chat)),
        _("Should {name} still remember what was said in it?").format(name=name),
        [(_("Delete and forget"), "danger"), (_("Delete but remember"), "primary")],
    )
    if choice is not None:
        await remove_chat(navigator, chat, keep_memory=choice == 1)


async def remove_chat(navigator: Navigator, chat: Chat, *, keep_memory: bool) -> None:
    restore = await navigator.companion.delete_chat(chat, keep_memory=keep_memory)
    if chat is navigator.chat:
        await navigator.open_character(chat.character)

    async def undo() -> None:
        await restore()
        await navigator.open_chat(chat.character, chat.id)

    navigator.offer_undo(_("Deleted “{title}”.").format(title=title_of(chat)), undo)


async def delete_character(navigator: Navigator, character_id: str) -> None:
    name = navigator.companion.characters[character_id].name
    question = _("Their chats and all they remember go to the trash folder with them.")
    title = _("Delete {name}?").format(name=name)
    if await ask_choice(navigator.window, title, question, [(_("Delete"), "danger")]) is None:
        return
    restore = await navigator.companion.delete_character(character_id)
    await navigator.resume()

    async def undo() -> None:
        await restore()
        await navigator.open_character(character_id)

    navigator.offer_undo(_("Deleted “{title}”.").format(title=name), undo)


async def choose_imports(navigator: Navigator) -> None:
    kinds = _("Character cards and chat logs") + " (*.png *.json *.jsonl)"
    await import_files(navigator, await ask_files(navigator.window, _("Import"), kinds, many=True))


async def import_files(navigator: Navigator, paths: Sequence[Path]) -> None:
    done: list[Imported] = []
    faults = []
    current = navigator.character.id if navigator.character else ""
    # Cards go first, so that the chats that came with them find their characters.
    for path in sorted(paths, key=lambda path: path.suffix.lower() == ".jsonl"):
        try:
            done.append(await navigator.companion.transfer.import_file(path, otherwise=current))
        except NagoriError as error:
            faults.append(str(error))
    if done:
        await _show_imported(navigator, done)
    if faults:
        navigator.toasts.add("\n".join(faults), is_fault=True)


async def _show_imported(navigator: Navigator, done: Sequence[Imported]) -> None:
    last = done[-1]
    if last.kind == "chat":
        await navigator.open_chat(last.character, last.id)
    else:
        await navigator.open_character(last.character)
        navigator.show_page("chat")
    headline = ngettext("Imported {count} file.", "Imported {count} files.", len(done))
    warnings = dict.fromkeys(warning for imported in done for warning in imported.warnings)
    navigator.toasts.add("\n".join([headline.format(count=len(done)), *warnings]))
