"""A model hub on loopback."""

import hashlib
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from nagori.providers.builtin.catalogue import Entry, RemoteFile


class Hub(ThreadingHTTPServer):
    """Serves published files. `faults` holds, per model, what to do to its next requests."""

    def __init__(self):
        super().__init__(("127.0.0.1", 0), HubHandler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.files, self.faults, self.requests = {}, {}, []
        self.release = threading.Event()

    def publish(self, model, files, *faults):
        self.files[model], self.faults[model] = dict(files), list(faults)
        return Entry(
            id=model,
            name=model.title(),
            licence="MIT",
            languages=("en",),
            context=1024,
            repository=f"maker/{model}",
            revision="abc",
            files=tuple(
                RemoteFile(name, len(data), hashlib.sha256(data).hexdigest())
                for name, data in files.items()
            ),
        )


class HubHandler(BaseHTTPRequestHandler):
    def do_GET(self):
        model, _resolve, _revision, name = self.path.split("/")[-4:]
        start = int(self.headers.get("Range", "bytes=0-")[6:-1])
        self.server.requests.append((model, start))
        faults = self.server.faults[model]
        fault = faults.pop(0) if faults else None
        if isinstance(fault, int):
            self.send_error(fault)
        elif fault == "redirect":
            self.send_response(302)
            self.send_header("Location", f"/mirror{self.path}")
            self.end_headers()
        elif fault == "sign-in page":
            self.send_part(b"<html>Sign in</html>", 0, None)
        else:
            self.send_part(
                self.server.files[model][name], 0 if fault == "no ranges" else start, fault
            )

    def send_part(self, data, start, fault):
        body = data[start:]
        self.send_response(206 if start else 200)
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        if fault in ("drop", "stall"):
            self.wfile.write(body[: len(body) // 2])
            if fault == "drop" or not self.server.release.wait(60):
                return
            body = body[len(body) // 2 :]
        self.wfile.write(body[::-1] if fault == "corrupt" else body)

    def log_message(self, *arguments):
        pass


@pytest.fixture
def folder(tmp_path, monkeypatch):
    monkeypatch.setenv("NAGORI_MODELS", str(tmp_path / "模型 folder"))
    monkeypatch.setenv("NAGORI_THREADS", "1")
    return tmp_path / "模型 folder"


@pytest.fixture
def hub(folder, monkeypatch):
    with Hub() as server:
        server.handle_error = lambda *arguments: None  # Cancelled downloads hang up.
        monkeypatch.setenv("HF_ENDPOINT", server.url)
        threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
        yield server
        server.release.set()
        server.shutdown()
