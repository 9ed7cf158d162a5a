"""Everything that one prompt is made from."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import islice
from typing import Any

from msgspec import Struct
from msgspec.structs import replace as revise

from nagori.domain.chat import Message, Transcript
from nagori.domain.cleaning import Cleaned
from nagori.domain.lore import Book, Reach, WorldSettings
from nagori.domain.memory import Sheet
from nagori.domain.people import NotePlace
from nagori.domain.scripts import RegexScript
from nagori.domain.state import AuthorsNote, State
from nagori.prompt.lines import Speaking
from nagori.prompt.macros import Expander, MacroScene, expand, tidy
from nagori.prompt.preset import Preset
from nagori.prompt.story import LOOK_BACK, backwards, note_in, state_after, tally
from nagori.prompt.world.scene import WorldScene
from nagori.scripting.paths import get_path


class DepthPrompt(Struct, frozen=True):
    """A card's own note, as it stands in `extensions.depth_prompt`."""

    prompt: str = ""
    depth: int = 4
    role: Speaking = "system"


@dataclass(frozen=True, kw_only=True)
class Stage:
    """It never changes, so any thread may read it."""

    preset: Preset
    scene: MacroScene
    history: Transcript
    books: Sequence[tuple[Reach, Book]] = ()
    world: WorldSettings = field(default_factory=WorldSettings)
    scripts: Sequence[RegexScript] = ()
    """Global ones, the preset's, then the card's."""
    note: AuthorsNote = field(default_factory=AuthorsNote)
    note_place: NotePlace = "nowhere"
    """Of the scene's `character_note`."""
    depth_prompt: DepthPrompt = field(default_factory=DepthPrompt)
    tags: Sequence[str] = ()
    """The card's."""
    sheets: Sequence[Sheet] = ()
    wording: Callable[[Message], str] = lambda message: message.text
    """A message's text without the blocks that the model is not to see again."""
    cleaned: Cleaned = field(default_factory=Cleaned)
    has_state: bool = False
    """The chat has had state, so every new message must carry it, even when it is empty."""
    keeps_variables: bool = True
    on_fault: Callable[[str], None] = lambda fault: None

    @property
    def state(self) -> State:
        return self.scene.state

    @property
    def length(self) -> int:
        """How many of `history`'s messages count. When continuing, the last is the one begun."""
        return self.scene.length

    def after(self, length: int, metadata: Mapping[str, Any]) -> "Stage":
        """The stage as the chat's first `length` messages leave it. This reads the log."""
        recent = list(islice(backwards(self.history, length), LOOK_BACK))
        texts = [self.wording(message) for message in recent]
        # SillyTavern stores a greeting with its macros expanded.
        if 0 < length == len(recent) and recent[-1].role == "assistant":
            texts[-1] = expand(texts[-1], self.scene)
        said = [(it.role, text) for it, text in zip(recent, texts, strict=True) if not it.hidden]
        state, note = state_after(self.history, length, metadata), note_in(metadata)
        scene = revise(
            self.scene,
            length=length,
            last_message=next((text for _role, text in said), ""),
            last_user_message=next((text for role, text in said if role == "user"), ""),
            last_char_message=next((text for role, text in said if role != "user"), ""),
            depth_prompt=self.depth_prompt.prompt,
            note=note.prompt,
            state=state or State(),
        )
        return replace(self, scene=scene, note=note, has_state=state is not None)

    def without(self, cleaned: Cleaned) -> "Stage":
        stage = replace(self, cleaned=cleaned)
        if cleaned.hides_origin("world"):
            stage = replace(stage, books=())
        if cleaned.hides_origin("note"):
            stage = replace(stage, note=revise(self.note, prompt=""), note_place="nowhere")
        return stage

    def card_fields(self, macros: Expander) -> dict[str, str]:
        """The card's and the persona's text, expanded in SillyTavern's order."""
        card = self.scene.card
        written = {
            "system_prompt": card.system_prompt,
            "examples": card.mes_example,
            "character_description": card.description,
            "character_personality": card.personality,
            "persona_description": self.scene.persona.description,
            "scenario": card.scenario,
            "post_history_instructions": card.post_history_instructions,
            "character_depth_prompt": self.depth_prompt.prompt,
            "creator_notes": card.creator_notes,
        }
        return {name: macros.expand(tidy(text)) for name, text in written.items()}

    def world_scene(self, messages: Sequence[str]) -> WorldScene:
        """For trying the books on typed messages, oldest first. It changes nothing."""
        macros = Expander(self.scene)
        said = [(self.scene.persona.name, text) for text in reversed(messages)]
        scene = self.scanning(macros, self.card_fields(macros), lambda count: said[:count])
        return revise(scene, length=max(self.length, len(said)), timers={})

    def scanning(
        self,
        macros: Expander,
        fields: Mapping[str, str],
        messages: Callable[[int], Sequence[tuple[str, str]]],
    ) -> WorldScene:
        scene = self.scene
        return WorldScene(
            messages=messages,
            length=self.length,
            expand=macros.expand,
            tokens=max(scene.context - scene.reply_tokens, scene.context // 4),
            fields=fields,
            character=scene.card.name,
            tags=self.tags,
            trigger=scene.trigger,
            timers=self.state.timers,
            lookup=lambda name: _look_up(macros, name),
            sheets=self.sheets,
            seed=f"{scene.seed}/{scene.now.isoformat()}",
            on_fault=self.on_fault,
        )

    @property
    def note_text(self) -> str:
        """The chat's note together with the character's."""
        own, hers = self.note.prompt, self.scene.character_note
        orders = {"instead": (hers or own,), "before": (hers, own), "after": (own, hers)}
        return "\n".join(filter(None, orders.get(self.note_place, (own,))))

    def note_is_due(self) -> bool:
        if (interval := self.note.interval) <= 1:
            return interval == 1
        written = tally(self.history, self.length).from_user
        return written > 0 and written % interval == 0


def _look_up(macros: Expander, name: str) -> object:
    for held in (macros.variables, macros.data, macros.globals):
        if (value := held[name] if name in held else get_path(held, name)) is not None:
            return value
    return None
