"""The prompts that memory runs on. Names and defaults are always-accompany's."""

from typing import Any, Literal

from msgspec import Struct

from nagori.domain.pieces import Piece

Role = Literal["system", "user", "assistant"]


class PromptEntry(Struct, frozen=True, kw_only=True):
    role: Role = "system"
    content: str = ""
    identifier: str = ""
    enabled: bool = True


class ModelChoice(Struct, frozen=True, kw_only=True):
    use_custom: bool = False
    """The other fields count only if this is set."""
    source: str = ""
    model: str = ""
    temperature: float = 0.3
    max_tokens: int = 2000


class SwitchEntry(Struct, frozen=True, kw_only=True):
    """A chat preset that the conversation may call for."""

    preset_name: str = ""
    description: str = ""
    trigger_words: tuple[str, ...] = ()


class MemoryPreset(Struct, frozen=True, kw_only=True):
    id: str = ""
    name: str = ""
    description: str = ""
    enabled: bool = True
    """Whether a model is asked. What code can do is done either way."""
    api_config: ModelChoice = ModelChoice()
    prompts: tuple[PromptEntry, ...] = ()
    preset_switch_auto: bool = False
    preset_switch_entries: tuple[SwitchEntry, ...] = ()


class Injection(Struct, frozen=True, kw_only=True, rename={"auto_mode": "autoMode"}):
    """Text for the chat model."""

    id: str = ""
    name: str = ""
    enabled: bool = True
    role: Role = "system"
    depth: int = 999
    """Zero is below the history, and anything else above it."""
    order: int = 100
    auto_mode: str = "always"
    content: str = ""

    def applies(self, *, in_project: bool) -> bool:
        own = ("file", "code") if in_project else ("chat",)
        return self.enabled and self.auto_mode in ("always", "manual", "all", *own)

    def piece(self, origin: str) -> Piece:
        return Piece(
            text=self.content,
            origin=origin,
            segment="above" if self.depth > 0 else "below",
            label=self.name,
            role=self.role,
            order=self.order,
            macros=True,
        )


class PresetBook(Struct, frozen=True, kw_only=True):
    """As stored, with the fields that Nagori does not read."""

    presets: tuple[dict[str, Any], ...] = ()
    injection_prompts: tuple[dict[str, Any], ...] | None = None
