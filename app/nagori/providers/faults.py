"""Why a request failed, in a form that every protocol shares."""

import json
import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, Literal

Kind = Literal["rejected", "unreachable", "silent", "cut_off", "garbled"]

OVERFLOW = re.compile(
    "context_length_exceeded|exceed_context_size|prompt (is )?too long|maximum context length"
    "|maximum prompt length|input token count|too large for model|maximum model length"
    "|(exceed|longer than|greater than|overflow).{0,40}context (length|window|size|limit)"
    "|context.{0,20}(overflow|exceeded)"
)
NO_IMAGES = re.compile(
    "(image|vision|multi.?modal).{0,40}(not|only) supported"
    "|support.{0,20}(image|vision|multi.?modal)|not a multi.?modal"
    "|unknown variant .image_url|missing data required for image"
)
# An error inside a stream has no status of its own.
STATUS_OF_NAME = {
    "overloaded_error": 529,
    "timeout_error": 504,
    "billing_error": 402,
    "api_error": 500,
    "server_error": 500,
    "rate_limit_error": 429,
    "rate_limit_exceeded": 429,
}


@dataclass(eq=False)
class Fault(Exception):
    """A failed attempt. It may quote a key, so users see only what `advice.explain` makes of it."""

    kind: Kind
    words: str = ""
    """What the service, or the network, said."""
    status: int = 0
    body: str = ""
    headers: Mapping[str, str] = field(default_factory=dict)
    labels: str = ""
    """The error's type and code, and the parameter that it blames."""

    @property
    def evidence(self) -> str:
        return f"{self.words} {self.labels}".lower()

    @property
    def overflowed(self) -> bool:
        return self.status != 429 and OVERFLOW.search(self.evidence) is not None

    @property
    def blind(self) -> bool:
        """The model takes no images."""
        return NO_IMAGES.search(self.evidence) is not None

    @property
    def out_of_credit(self) -> bool:
        signs = "insufficient_quota|credit balance|insufficient balance|spend(ing)?.(cap|limit)"
        return self.status == 402 or re.search(signs, self.evidence) is not None


def rejection(status: int, body: str, headers: Mapping[str, str]) -> Fault:
    """The fault in an answer with an error status, whose body may be anything."""
    try:
        document = json.loads(body)
    except (ValueError, RecursionError):
        return Fault("rejected", page_summary(body), status, body, headers)
    return Fault("rejected", _words(document) or body, status, body, headers, _labels(document))


def raise_if_error(frame: dict[str, Any]) -> None:
    """Raise the error that a frame holds, as any may even under status 200."""
    if not (frame.get("error") or "error" in (frame.get("type"), frame.get("object"))):
        return
    error = _error(frame)
    codes = [error.get(name) for name in ("status_code", "code", "type")]
    statuses = [code if isinstance(code, int) else STATUS_OF_NAME.get(str(code)) for code in codes]
    status = next(filter(None, statuses), 0)
    body = json.dumps(frame)
    raise Fault("rejected", _words(frame) or body, status, body, labels=_labels(frame))


def page_summary(body: str) -> str:
    """The title of a web page, such as a gateway's, or the whole of any other text."""
    title = re.search("<title>([^<]*)", body, re.IGNORECASE)
    return title[1] if title else body


def _error(document: dict[str, Any]) -> dict[str, Any]:
    inner = document.get("error")
    return inner if isinstance(inner, dict) else document


def _labels(document: Any) -> str:
    error = _error(document) if isinstance(document, dict) else {}
    return " ".join(str(error[name]) for name in ("type", "code", "param") if error.get(name))


def _words(value: Any) -> str:
    if isinstance(value, list):
        return " ".join(map(_words, value))
    if not isinstance(value, dict):
        return value if isinstance(value, str) else ""
    # Pydantic servers name the field in `loc`; OpenRouter keeps the real cause in `metadata.raw`.
    names = ("error", "message", "detail", "msg", "loc", "metadata", "raw")
    return " ".join(dict.fromkeys(filter(None, (_words(value.get(name)) for name in names))))
