"""A loopback server that sends bytes chosen by a test, and sample answers in each protocol."""

import json
import select
import threading
from dataclasses import dataclass, field

from nagori.domain.errors import NagoriError
from nagori.domain.model import (
    Finished,
    PromptMessage,
    ReasoningDelta,
    Request,
    Retrying,
    Sampling,
    Source,
    TextDelta,
)
from tests.support.scripted import POLL_SECONDS, LoopbackServer, QuietHandler

KEY = "test-key-0123456789"
HELLO = PromptMessage("user", "Hello")


@dataclass
class Canned:
    body: bytes
    status: int = 200
    content_type: str = "text/event-stream"
    headers: dict = field(default_factory=dict)
    then: str = "end"
    """After the body: `end` it, `drop` the connection, or `hold` it open."""


@dataclass
class Asked:
    path: str
    headers: object
    body: object
    client_port: int


@dataclass
class Heard:
    events: list = field(default_factory=list)
    error: NagoriError | None = None

    def of(self, kind):
        return [event for event in self.events if isinstance(event, kind)]

    @property
    def text(self):
        return "".join(delta.text for delta in self.of(TextDelta))

    @property
    def reasoning(self):
        return "".join(delta.text for delta in self.of(ReasoningDelta))

    @property
    def pauses(self):
        return [retry.seconds for retry in self.of(Retrying)]

    @property
    def finished(self):
        assert self.error is None
        assert self.of(Finished) == self.events[-1:]
        return self.events[-1]


class CannedServer(LoopbackServer):
    """Answers from `routes` by path, else with each of `answers` in turn; the last repeats."""

    def __init__(self):
        super().__init__(CannedHandler)
        self.routes = {}
        self.answers = []
        self.asked = []
        self.hung_up = threading.Event()

    @property
    def sent(self):
        return self.asked[-1].body

    def source(self, protocol="openai", **fields):
        usual = {"name": "Test", "url": self.origin, "model": "some-model"}
        return Source(protocol=protocol, **usual | fields)

    async def ask(self, client, *messages, key=KEY, sampling=None, tools=(), prefill="", **fields):
        compact = fields.pop("compact", False)
        source = self.source(**fields)
        self.answers = self.answers or [saying("Hi", protocol=source.protocol)]
        request = Request(messages or (HELLO,), sampling or Sampling(), tools, prefill, compact)
        heard = Heard()
        try:
            async for event in client.stream(source, key, request):
                heard.events.append(event)
        except NagoriError as error:
            heard.error = error
        return heard


class CannedHandler(QuietHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def do_POST(self):
        owner = self.server.owner
        owner.asked.append(Asked(self.path, self.headers, self.read_json(), self.client_address[1]))
        queued = owner.answers or [failing(404, "No such route.")]
        self.send(owner.routes.get(self.path) or (queued.pop(0) if queued[1:] else queued[0]))

    do_GET = do_POST

    def send(self, answer):
        self.send_response(answer.status)
        usual = {"Content-Type": answer.content_type, "Transfer-Encoding": "chunked"}
        for name, value in (usual | answer.headers).items():
            self.send_header(name, value)
        self.end_headers()
        if answer.body:
            self.wfile.write(b"%x\r\n%s\r\n" % (len(answer.body), answer.body))
        self.close_connection = answer.then != "end"
        if answer.then == "end":
            self.wfile.write(b"0\r\n\r\n")
        elif answer.then == "hold":
            self.wait_for_hang_up()

    def wait_for_hang_up(self):
        while not self.server.owner.closing.is_set():
            if select.select([self.connection], [], [], POLL_SECONDS)[0]:
                self.server.owner.hung_up.set()
                return


def document(value, status=200, **options):
    return Canned(json.dumps(value, indent=1).encode(), status, "application/json", **options)


def failing(status, message, headers=None, **error):
    return document({"error": {"message": message, **error}}, status, headers=headers or {})


def stream_of(frames, protocol="openai", **options):
    lines = [it if isinstance(it, str) else json.dumps(it, ensure_ascii=False) for it in frames]
    pattern = {"ollama": "{}\n", "gemini": "data: {}\r\n\r\n"}.get(protocol, "data: {}\n\n")
    body = "".join(map(pattern.format, lines)).encode(errors="backslashreplace")
    return Canned(body, **options)


def saying(*pieces, protocol="openai", complete=True, **options):
    """A stream of these pieces of text, with or without its protocol's ending."""
    piece_frame, ending = SPELLINGS[protocol]
    frames = [*map(piece_frame, pieces), *(ending if complete else [])]
    return stream_of(frames, protocol, **options)


def chat_frame(finish=None, **delta):
    return {"choices": [{"delta": delta, "finish_reason": finish}]}


def anthropic_delta(index, **delta):
    return {"type": "content_block_delta", "index": index, "delta": delta}


def gemini_frame(*parts, **candidate):
    return {"candidates": [{"content": {"parts": parts}, **candidate}]}


SPELLINGS = {
    "openai": (lambda text: chat_frame(content=text), [chat_frame("stop"), "[DONE]"]),
    "openai-responses": (
        lambda text: {"type": "response.output_text.delta", "delta": text},
        [{"type": "response.completed", "response": {"status": "completed"}}],
    ),
    "anthropic": (
        lambda text: anthropic_delta(0, type="text_delta", text=text),
        [{"type": "message_delta", "delta": {"stop_reason": "end_turn"}}, {"type": "message_stop"}],
    ),
    "gemini": (lambda text: gemini_frame({"text": text}), [gemini_frame(finishReason="STOP")]),
    "ollama": (lambda text: {"message": {"content": text}}, [{"done": True}]),
}
