"""The local API over a companion, with the clients that call it."""

import socket

import httpx
import openai
import pytest

from nagori.companion.tokens import SCOPES
from nagori.domain.people import Card
from nagori.server.service import service_of
from tests.support.homes import texts


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as spare:
        return spare.getsockname()[1]


def user(content):
    return {"role": "user", "content": content}


def assistant(content):
    return {"role": "assistant", "content": content}


def openai_client(address, secret):
    """The official client. It goes through no proxy, and does not try again."""
    direct = openai.DefaultAsyncHttpxClient(trust_env=False, verify=False)
    return openai.AsyncOpenAI(
        base_url=f"{address}/v1", api_key=secret, max_retries=0, http_client=direct
    )


class Api:
    """Listens on a free port while its `async with` block runs, with a token of every scope."""

    def __init__(self, companion, secret=None):
        self.companion, self.secret = companion, secret

    async def __aenter__(self):
        if not self.secret:
            self.token, self.secret = await self.companion.tokens.make("Tests", SCOPES)
        self.listener = await service_of(self.companion).open(0)
        self.address = self.listener.address
        self.openai = openai_client(self.address, self.secret)
        self.http = httpx.AsyncClient(
            base_url=self.address, headers=bearer(self.secret), trust_env=False, verify=False
        )
        return self

    async def __aexit__(self, *exception):
        await self.openai.close()
        await self.http.aclose()
        await self.listener.close()

    async def ask(self, *messages, model="Mira", **options):
        """Plain strings are the user's and the character's by turns, the user's first."""
        said = [
            (assistant if at % 2 else user)(it) if isinstance(it, str) else it
            for at, it in enumerate(messages)
        ]
        answer = await self.openai.chat.completions.create(model=model, messages=said, **options)
        return answer if options.get("stream") else answer.choices[0].message.content

    async def call(self, method, path, status=200, json=None, **query):
        response = await self.http.request(method, f"/v1{path}", json=json, params=query)
        assert response.status_code == status, response.text
        return response.json() if response.content else None

    async def chats(self, name="Mira"):
        shelf = await self.companion.library.shelf(self.companion.characters.named(name).id)
        return [await shelf.open(id) for id in shelf.summaries]

    async def stored(self):
        """The kept texts of each of Mira's chats."""
        return sorted(map(texts, await self.chats()))


def bearer(secret):
    return {"Authorization": f"Bearer {secret}"}


@pytest.fixture
async def api(house):
    await house.companion.characters.save(Card(name="Mira"))
    async with Api(house.companion) as served:
        yield served
