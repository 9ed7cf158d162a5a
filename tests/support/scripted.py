"""A model on loopback that says what a test tells it to, in OpenAI's chat format."""

import json
import threading
from contextlib import suppress
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

PIECE_LENGTH = 8
POLL_SECONDS = 0.01


@dataclass
class Reply:
    text: str = ""
    reasoning: str = ""
    tool_calls: tuple = ()
    """`nagori.domain.model.ToolCall`s."""
    hold_after: int | None = None
    """Pause after this many characters of `text`, until `release` is set."""
    release: threading.Event = field(default_factory=threading.Event)
    finish: str = "stop"


@dataclass
class Failure:
    """An error answer. The client retries 408, 409, 429 and 5xx, which pops the next item."""

    status: int
    message: str


class LoopbackServer:
    """Serves `handler` from a thread while its `with` block runs."""

    def __init__(self, handler):
        self._server = ThreadingHTTPServer(("127.0.0.1", 0), handler)
        self._server.owner = self
        self.closing = threading.Event()
        self.origin = f"http://127.0.0.1:{self._server.server_port}"

    def __enter__(self):
        serve = self._server.serve_forever
        threading.Thread(target=serve, args=(POLL_SECONDS,), daemon=True).start()
        return self

    def __exit__(self, *exception):
        self.closing.set()
        self._server.shutdown()
        self._server.server_close()


class QuietHandler(BaseHTTPRequestHandler):
    def handle(self):
        # A client that stops a reply hangs up in the middle of it.
        with suppress(ConnectionError):
            super().handle()

    def log_message(self, *arguments):
        pass

    def read_json(self):
        return json.loads(self.rfile.read(int(self.headers.get("Content-Length", 0))) or "null")


class ScriptedModel(LoopbackServer):
    """Answers each request with the next item of `script`, then with `default`.

    An item may be a function of the prompt's text.
    """

    def __init__(self):
        super().__init__(ScriptedHandler)
        self.url = f"{self.origin}/v1"
        self.models = ["scripted", "other"]
        self.script = []
        self.default = "I see."
        self.requests = []
        self.headers = []
        """The HTTP headers of each of `requests`."""
        self._lock = threading.Lock()

    def prompt(self, index=-1):
        """The text of every message in one request."""
        return "\n".join(text_of(message) for message in self.requests[index]["messages"])

    def answer_for(self, body, headers):
        with self._lock:
            self.headers.append(headers)
            self.requests.append(body)
            item = self.script.pop(0) if self.script else self.default
            item = item(self.prompt()) if callable(item) else item
        return Reply(item) if isinstance(item, str) else item


def text_of(message):
    content = message.get("content") or ""
    if isinstance(content, str):
        return content
    return "\n".join(part["text"] for part in content if "text" in part)


class ScriptedHandler(QuietHandler):
    def do_GET(self):
        if self.path == "/v1/models":
            self.send_json(200, {"data": [{"id": name} for name in self.server.owner.models]})
        else:
            self.send_failure(Failure(404, "No such route."))

    def do_POST(self):
        body = self.read_json()
        if self.path != "/v1/chat/completions":
            self.send_failure(Failure(404, "No such route."))
            return
        answer = self.server.owner.answer_for(body, self.headers)
        if isinstance(answer, Failure):
            self.send_failure(answer)
        else:
            self.send_reply(answer)

    def send_failure(self, failure):
        self.send_json(failure.status, {"error": {"message": failure.message}})

    def send_json(self, status, document):
        self.send_response(status)
        self.send_header("Content-Type", "application/json")
        self.end_headers()
        self.wfile.write(json.dumps(document).encode())

    def send_reply(self, reply):
        self.send_response(200)
        self.send_header("Content-Type", "text/event-stream")
        self.end_headers()
        self.send_pieces("reasoning_content", reply.reasoning)
        self.send_pieces("content", reply.text[: reply.hold_after])
        if reply.hold_after is not None:
            while not reply.release.wait(POLL_SECONDS):
                if self.server.owner.closing.is_set():
                    return
            self.send_pieces("content", reply.text[reply.hold_after :])
        for index, call in enumerate(reply.tool_calls):
            function = {"name": call.name, "arguments": call.arguments}
            self.send_delta({"tool_calls": [{"index": index, "id": call.id, "function": function}]})
        self.send_delta({}, "tool_calls" if reply.tool_calls else reply.finish)
        usage = {"prompt_tokens": 100, "completion_tokens": len(reply.text.split())}
        self.send_frame(json.dumps({"choices": [], "usage": usage}))
        self.send_frame("[DONE]")

    def send_pieces(self, kind, text):
        for start in range(0, len(text), PIECE_LENGTH):
            self.send_delta({kind: text[start : start + PIECE_LENGTH]})

    def send_delta(self, delta, finish=None):
        choice = {"index": 0, "delta": delta, "finish_reason": finish}
        self.send_frame(json.dumps({"choices": [choice]}))

    def send_frame(self, data):
        self.wfile.write(f"data: {data}\n\n".encode())
