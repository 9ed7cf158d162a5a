"""The wire formats: how a planned request is spelled and its answer read. No I/O."""

from nagori.domain.errors import NagoriError
from nagori.domain.i18n import _
from nagori.domain.model import Source
from nagori.providers.wire.anthropic import Anthropic
from nagori.providers.wire.base import Wire
from nagori.providers.wire.chat import Chat
from nagori.providers.wire.gemini import Gemini
from nagori.providers.wire.ollama import Ollama
from nagori.providers.wire.responses import Responses

WIRES: dict[str, Wire] = {
    "openai": Chat(),
    "openai-responses": Responses(),
    "anthropic": Anthropic(),
    "gemini": Gemini(),
    "ollama": Ollama(),
}


def wire_of(source: Source) -> Wire:
    if source.protocol not in WIRES:
        message = _("The protocol {protocol} is unknown. Choose one of these: {known}.")
        raise NagoriError(message.format(protocol=source.protocol, known=", ".join(WIRES)))
    return WIRES[source.protocol]
