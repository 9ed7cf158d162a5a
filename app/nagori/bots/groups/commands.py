"""The commands by which people see and delete what is known of them, and the owner adds to it."""

from dataclasses import dataclass

from nagori.bots.hook import Command
from nagori.companion.companion import Companion
from nagori.companion.groups.circles import circle_of, scopes_on
from nagori.domain.audiences import is_group
from nagori.domain.chat import Scope
from nagori.domain.errors import NagoriError
from nagori.domain.i18n import N_, _
from nagori.domain.memory import Item
from nagori.memory.excerpt import excerpt
from nagori.memory.groups.filing import GROUP, about, member_of

HELP = {
    "memories": N_("Show what is remembered of you"),
    "forget": N_("Delete one memory, by its code"),
    "forgetme": N_("Clear all that is remembered of you"),
    "remember": N_("Add a memory (owner only)"),
}
CODE = 5
LONGEST_LINE = 200
PAGE = 25
AGREEMENT = ("yes", "是", "はい")


def without_pings(text: str) -> str:
    """Members' words are quoted, and a platform may ping for a bare @name."""
    return text.replace("@", "＠")


async def answer(companion: Companion, command: Command) -> str | None:
    asked = _Asked(companion, command)
    # In a channel it may be meant for another bot.
    if command.name == "help" and not asked.is_public:
        return "\n".join(f"{asked.sign}{name}: {_(does)}" for name, does in HELP.items())
    if command.name not in HELP:
        return None
    work = {
        "memories": asked.show,
        "forget": asked.forget,
        "forgetme": asked.clear,
        "remember": asked.remember,
    }
    return without_pings(await work[command.name]())


@dataclass
class _Asked:
    companion: Companion
    command: Command

    @property
    def member(self) -> str:
        return self.command.author.rpartition(":")[2]

    @property
    def is_public(self) -> bool:
        return is_group(self.command.scope.audience)

    @property
    def sign(self) -> str:
        """Discord's client keeps the slash for commands of its own."""
        return "!" if self.command.platform == "discord" else "/"

    async def _reach(self) -> dict[Scope, str]:
        """In a channel, only that group. In private, every group and their direct messages."""
        scopes, command = await scopes_on(self.companion, self.command.platform), self.command
        if self.is_public:
            return {it: _("This group") for it in scopes if it.audience == command.scope.audience}
        direct = {it: _("Direct messages") for it in scopes if it.audience == command.author}
        return direct | {it: title for it, title in scopes.items() if is_group(it.audience)}

    async def _known(self) -> list[tuple[Scope, str, Item]]:
        memories = self.companion.memories
        return [
            (scope, title, item)
            for scope, title in (await self._reach()).items()
            for item in about(await memories.of(scope), self.member)
        ]

    async def show(self) -> str:
        known, written = await self._known(), self.command.argument.strip()
        clearing = _("{sign}forgetme clears them, and keeps your messages out of recall.")
        if not known:
            none = _(
                "No facts about you are noted. {sign}forgetme keeps your messages out of recall."
            )
            return none.format(sign=self.sign)
        pages = -(-len(known) // PAGE)
        page = min(pages, max(1, int(written))) if written.isdecimal() and len(written) < 5 else 1
        lines = await self._listed(known[(page - 1) * PAGE : page * PAGE])
        if page < pages:
            lines.append(_("More: {sign}memories {page}").format(sign=self.sign, page=page + 1))
        hints = (_("{sign}forget and a code deletes one."), clearing)
        return "\n".join([*lines, "", *(it.format(sign=self.sign) for it in hints)]).strip()

    async def _listed(self, known: list[tuple[Scope, str, Item]]) -> list[str]:
        lines = []
        for scope, title in {scope: title for scope, title, _item in known}.items():
            roster = (await circle_of(self.companion, scope)).roster
            lines += ["", excerpt(title, (), LONGEST_LINE)]
            for item in (item for where, _title, item in known if where == scope):
                words = excerpt(roster.words_of(item), (), LONGEST_LINE)
                if (teller := member_of(item)) != self.member:
                    hearsay = _("{fact} (said by {name})")
                    words = hearsay.format(fact=words, name=roster.label(teller))
                lines.append(f"[{item.id[:CODE]}] {words}")
        return lines

    async def forget(self) -> str:
        code = self.command.argument.strip("[]` \n").lower()
        found = [(scope, it) for scope, _title, it in await self._known() if it.id[:CODE] == code]
        if not found:
            missing = _("None of your memories here has that code. {sign}memories lists them.")
            return missing.format(sign=self.sign)
        for scope, item in found:
            await self.companion.others.forget(scope, [item])
        return _("Forgotten. It will not be recalled.")

    async def clear(self) -> str:
        if self.command.argument.strip().lower() not in AGREEMENT:
            here = _("This clears what is remembered of you in this group.")
            everywhere = _("This clears what is remembered of you here and in every group.")
            if self.command.scope.is_owners:
                everywhere = _("This clears what is remembered of you in every group.")
            confirm = _("To go ahead, send: {sign}forgetme yes").format(sign=self.sign)
            return f"{here if self.is_public else everywhere}\n{confirm}"
        for scope in await self._reach():
            await self.companion.others.clear(scope, self.member)
        return _("Cleared. What you said until now will not be recalled or learnt from.")

    async def remember(self) -> str:
        command = self.command
        if not command.is_owner:
            return _("Only the owner can add a memory.")
        if not command.argument.strip():
            usage = _("Write the memory after {sign}remember. Mention a member to make it theirs.")
            return usage.format(sign=self.sign)
        try:
            await self._keep(command.argument.strip())
        except NagoriError as error:
            if error.__cause__:
                # It may name a file, which is no business of a channel's.
                raise
            return str(error)
        return _("Remembered.")

    async def _keep(self, text: str) -> None:
        command = self.command
        if not self.is_public:
            await self.companion.facts.add(command.scope, text)
            return
        author, name = next(iter(command.mentioned.items()), (GROUP, ""))
        if name:
            text = text.replace(f"@{name}", name)
            text = text if name in text else f"{name}: {text}"
        await self.companion.others.add(command.scope, author.rpartition(":")[2], name, text)
