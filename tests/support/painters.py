"""A picture service on loopback that speaks OpenAI's protocol and the WebUI's."""

import base64
import json
import threading
from io import BytesIO

import pytest
from PIL import Image

from nagori.companion.pictures import options
from tests.support.scripted import LoopbackServer, QuietHandler


def png(width=24, height=36, colour="teal"):
    Image.new("RGB", (width, height), colour).save(data := BytesIO(), "PNG")
    return data.getvalue()


class Painter(LoopbackServer):
    """Answers with each `(status, body)` of `script`, then with `picture`."""

    def __init__(self):
        super().__init__(_Handler)
        self.picture, self.script, self.requests = png(), [], []
        self.login, self.is_queued = None, False
        self.ready = threading.Event()
        """While it is clear, a picture is being drawn."""
        self.ready.set()

    def serve(self, companion, protocol="openai", model="gpt-image-1"):
        settings = {options.PROTOCOL: protocol, options.URL: self.origin, options.MODEL: model}
        for setting, value in settings.items():
            companion.preferences.set(setting, value)

    @property
    def orders(self):
        return [body for _path, body, _login in self.requests if body and "prompt" in body]

    @property
    def paths(self):
        return [path for path, _body, _login in self.requests]

    def answer(self, path, body, login):
        self.requests.append((path, body, login))
        if self.login and login != self.login:
            return 401, {"detail": "Incorrect username or password"}
        if path in ("/v1/images/generations", "/sdapi/v1/txt2img"):
            return self._draw(path, body)
        if path == "/sdapi/v1/interrupt":
            self.ready.set()
        answers = {
            "/made.png": self.picture,
            "/v1/models": {"data": [{"id": "gpt-4o"}, {"id": "dall-e-3"}]},
            "/sdapi/v1/sd-models": [{"title": "ink.safetensors [1a2b]"}],
            "/sdapi/v1/progress?skip_current_image=true": {"progress": 0.4, "eta_relative": 3},
            "/sdapi/v1/interrupt": {},
            "/internal/progress": {"active": not self.is_queued, "queued": self.is_queued},
        }
        return (200, answers[path]) if path in answers else (404, {"detail": "Not Found"})

    def _draw(self, path, body):
        while not (self.ready.wait(0.01) or self.closing.is_set()):
            pass
        if self.script:
            return self.script.pop(0)
        if "gpt-image" in body.get("model", "") and "response_format" in body:
            return refusal("response_format")
        packed = base64.b64encode(self.picture).decode()
        return 200, {"images": [packed]} if "sdapi" in path else {"data": [{"b64_json": packed}]}


def refusal(parameter):
    return 400, {"error": {"message": f"Unknown parameter: '{parameter}'.", "param": parameter}}


class _Handler(QuietHandler):
    def do_POST(self):
        login = self.headers.get("Authorization")
        status, body = self.server.owner.answer(self.path, self.read_json(), login)
        data = body if isinstance(body, bytes) else json.dumps(body).encode()
        self.send_response(status)
        self.send_header("Content-Length", str(len(data)))
        self.end_headers()
        self.wfile.write(data)

    def do_GET(self):
        self.do_POST()


@pytest.fixture
def painter():
    with Painter() as served:
        yield served
