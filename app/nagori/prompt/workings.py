"""One run of a stage's macros, regex scripts and templates, and what they leave behind."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import cached_property
from itertools import islice
from typing import Any

from msgspec.structs import replace

from nagori.domain.chat import Message
from nagori.domain.scripts import Placement, View
from nagori.domain.state import State
from nagori.prompt.lines import Line, Span, Spans, Speaking, rewritten
from nagori.prompt.macros import Expander
from nagori.prompt.stage import Stage
from nagori.prompt.story import backwards
from nagori.scripting.mvu import PLACEHOLDER
from nagori.scripting.regex_scripts import run_scripts
from nagori.scripting.template_entries import entry_body, initial_variables
from nagori.scripting.templates import TemplateHost, Templates, has_template


def placement_of(message: Message) -> Placement:
    return Placement.USER if message.role == "user" else Placement.REPLY


class Workings:
    """It works on copies, so nothing changes unless the caller keeps `state` and `globals`."""

    def __init__(self, stage: Stage) -> None:
        self.stage = stage
        self.macros = Expander(stage.scene)
        self.timers = stage.state.timers

    def state(self) -> State | None:
        """What the next message should carry."""
        stage, macros = self.stage, self.macros
        changed = State(macros.variables, macros.data, self.timers)
        state = changed if stage.keeps_variables else replace(stage.state, timers=self.timers)
        return state if stage.has_state or state != State() else None

    def globals(self) -> Mapping[str, Any]:
        return self.macros.globals if self.stage.keeps_variables else self.stage.scene.globals

    def scripted(
        self,
        text: str,
        placement: Placement,
        view: View,
        depth: int | None = None,
        *,
        edited: bool = False,
    ) -> str:
        return run_scripts(
            text,
            self.stage.scripts,
            placement=placement,
            view=view,
            depth=depth,
            edited=edited,
            expand=self.macros.expand,
            on_fault=self.stage.on_fault,
        )

    def in_chat(self, text: str) -> str:
        """Expand the macros of a chat's message."""
        return text if self.stage.preset.literal_chat else self.macros.expand(text)

    def for_prompt(self, message: Message, text: str, depth: int) -> str:
        sent = self.scripted(text, placement_of(message), "prompt", depth)
        # A template runs if a script wrote it. One that someone said is only text.
        if sent is not text and not has_template(text):
            sent = self.render(sent, message.speaker)
        if "stat_data" in self.macros.data and PLACEHOLDER in sent:
            return sent.replace(PLACEHOLDER, "").rstrip()
        return sent

    def line(
        self,
        text: str,
        *,
        role: Speaking = "system",
        apart: bool = False,
        more: Mapping[str, str] | None = None,
    ) -> Line:
        """One of the preset's stock phrases as a message."""
        return Line(role, (Span(self.macros.expand(text, more=more), "preset"),), apart=apart)

    def rendered(self, spans: Iterable[Span]) -> Spans:
        return rewritten(spans, lambda span: self.render(span.text, span.label or span.origin))

    def render(self, text: str, name: str) -> str:
        """Run the EJS in `text`. A fault is told under `name`."""
        return self.templates.render(text, name) if has_template(text) else text

    @cached_property
    def templates(self) -> Templates:
        on_fault = self.stage.on_fault
        initial = initial_variables([book for _reach, book in self.stage.books], on_fault)
        return templates_for(
            self.macros, on_fault, initial=initial, messages=self._latest, entry=self._entry
        )

    def _latest(self, count: int) -> Sequence[tuple[str, str, str]]:
        visible = (it for it in backwards(self.stage.history, self.stage.length) if not it.hidden)
        return [(it.role, it.speaker, it.text) for it in islice(visible, max(0, count))][::-1]

    def _entry(self, title: str) -> str | None:
        entries = (entry for _reach, book in self.stage.books for entry in book.entries)
        found = next((entry for entry in entries if title in (entry.comment, str(entry.uid))), None)
        return self.macros.expand(entry_body(found)) if found else None


def templates_for(macros: Expander, on_fault: Callable[[str], None], **sources: Any) -> Templates:
    """Templates that share their variables with `macros`."""
    host = TemplateHost(
        variables=macros.variables,
        data=macros.data,
        globals=macros.globals,
        user=macros.scene.persona.name,
        char=macros.scene.card.spoken_name,
        length=macros.scene.length,
        **sources,
    )
    return Templates(host, on_fault)
