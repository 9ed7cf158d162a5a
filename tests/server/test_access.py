"""Tokens, scopes and the guard."""

import json
import re

import httpx
import pytest
from hypothesis import given
from hypothesis import strategies as st
from starlette.requests import Request
from starlette.responses import JSONResponse

from nagori.companion.api_options import ORIGINS
from nagori.companion.tokens import SCOPES
from nagori.domain.errors import NagoriError
from nagori.server.guard import Limits, depth_of
from nagori.server.listening import listen
from nagori.store.backups.contents import listed
from tests.support.api import bearer, user
from tests.support.erasure import holders


def code_of(response):
    return response.status_code, response.json()["error"]["code"]


async def test_every_route_needs_a_token_with_the_scope_that_it_describes(api, house):
    described = (await api.http.get("/v1/openapi.json", headers=bearer("none"))).json()
    routes = [
        (method, path, it) for path, all in described["paths"].items() for method, it in all.items()
    ]
    assert len(routes) > 20
    tokens = house.companion.tokens
    for scope in SCOPES:
        await tokens.lend("Less", set(SCOPES) - {scope}, f"all-but-{scope}")
    for method, path, operation in routes:
        url = re.sub(r"\{\w+\}", "x", path)
        assert code_of(await api.http.request(method, url, headers=bearer("wrong"))) == (
            401,
            "invalid_api_key",
        )
        [scope, *_more] = operation["security"][0]["token"]
        response = await api.http.request(method, url, headers=bearer(f"all-but-{scope}"))
        assert code_of(response) == (403, "insufficient_scope"), path
    assert code_of(await api.http.get("/docs")) == (404, "unknown_route")


async def test_a_token_is_stored_as_a_hash_and_outside_backups(api, house):
    await api.call("GET", "/models")
    await house.companion.tokens.lend("Lent", ["chat"], "borrowed")
    await house.restart()
    await house.companion.tokens.load()
    [token] = house.companion.tokens.all
    assert token.used and house.companion.tokens.use(api.secret)
    assert not holders(house.home, api.secret) and "tokens.json" not in listed(house.home)
    (house.home.root / "tokens.json").write_text("{oops")
    await house.restart()
    with pytest.raises(NagoriError, match=r"tokens\.json"):
        await house.companion.tokens.make("Another", ["chat"])
    assert (house.home.root / "tokens.json").read_text() == "{oops"


async def test_only_its_own_host_and_the_listed_pages_are_answered(api, house):
    async def status(method="GET", **headers):
        response = await api.http.request(method, "/v1/models", headers=headers)
        return response.status_code, response.headers.get("access-control-allow-origin")

    port, page = api.listener.port, "http://localhost:3000"
    for host in (f"rebound.example:{port}", f"localhost.example:{port}", "127.0.0.1"):
        assert await status(host=host) == (403, None)
    for origin in ("https://example.com", "null", "", page):
        assert await status(origin=origin) == (403, None)
    assert await status(host=f"LOCALHOST:{port}", origin="moz-extension://a") == (200, None)
    house.companion.preferences.set(ORIGINS, "app://notes, HTTP://localhost:3000/")
    assert await status(origin=page) == (200, page)
    assert await status("OPTIONS", origin=page, **{"access-control-request-method": "POST"}) == (
        200,
        page,
    )
    assert await status(origin=f"{page}0") == (403, None)


async def test_a_bad_body_is_refused_by_its_cause(api):
    async def refusal(content, kind="application/json"):
        response = await api.http.post(
            "/v1/chat/completions", content=content, headers={"content-type": kind}
        )
        return (
            response.status_code,
            response.json()["error"]["code"],
            response.json()["error"]["param"],
        )

    assert await refusal("{") == await refusal("{}", "text/plain") == (400, "invalid_json", None)
    assert (await refusal(b"\xff\xfe\xfd"))[0] == 400
    assert await refusal("[" * 100_000) == (400, "too_deep", None)
    wrong = json.dumps({"model": "Mira", "messages": [{"role": "king"}]})
    assert await refusal(wrong) == (400, "invalid_request", "messages.0.role")
    wrong = json.dumps({"model": "Mira", "messages": [user([{"type": "file"}])]})
    assert await refusal(wrong) == (400, "invalid_request", "messages.0.content.0.type")


async def test_size_and_rate_are_limited_for_any_app():
    async def echo(scope, receive, send):
        request = Request(scope, receive)
        status = 200 if request.headers["authorization"] == "Bearer right" else 401
        await JSONResponse(len(await request.body()), status)(scope, receive, send)

    async def chunks():
        yield bytes(60)
        yield bytes(60)

    async def status(token="right", content=b""):
        return (
            await http.post(listener.address, content=content, headers=bearer(token))
        ).status_code

    time = [1000.0]
    listener = await listen(echo, 0, Limits(body_bytes=100, per_minute=4, clock=lambda: time[0]))
    async with httpx.AsyncClient(trust_env=False, verify=False) as http:
        assert [await status(content=it) for it in (bytes(100), bytes(101), chunks())] == [
            200,
            413,
            413,
        ]
        assert [await status(f"guess{it}") for it in range(4)] == [401, 401, 401, 429]
        assert [await status() for _it in range(3)] == [200, 200, 429]
        time[0] += 15
        assert [await status(), await status()] == [200, 429]
        with pytest.raises(NagoriError, match=f"using port {listener.port}"):
            await listen(echo, listener.port)
        await listener.close()
        await (await listen(echo, listener.port)).close()


def test_a_quoted_bracket_is_no_nesting():
    assert depth_of(json.dumps([{"a": '\\"[[', "b": ["]]", "\\"]}]).encode()) == 3


def nesting(value):
    inner = list(value.values()) if isinstance(value, dict) else value
    return 1 + max(map(nesting, inner), default=0) if isinstance(inner, list) else 0


TEXT = st.text('[]{}"\\é')


@pytest.mark.slow
@given(st.recursive(TEXT, lambda it: st.lists(it) | st.dictionaries(TEXT, it), max_leaves=8))
def test_brackets_in_strings_are_no_nesting(value):
    assert depth_of(json.dumps(value).encode()) == nesting(value)
