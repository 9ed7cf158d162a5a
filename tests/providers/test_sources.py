"""Services, addresses and proxies."""

import os
import subprocess
import sys

import msgspec
import pytest

from nagori.domain.errors import NagoriError
from nagori.domain.model import DIRECT, PROTOCOLS, Source
from nagori.providers.address import request_address
from nagori.providers.connections import proxy_for
from nagori.providers.hosts import looks_local
from nagori.providers.quirks import Quirks
from nagori.providers.services import service_for_key, service_of, services
from nagori.store.shipped import shipped

REMOTE = "http://model.invalid/v1"


def source(url, protocol="openai", **fields):
    return Source(name="Test", protocol=protocol, url=url, **{"model": "m"} | fields)


@pytest.fixture
def system_proxy(monkeypatch, server):
    for name in [name for name in os.environ if name.lower().endswith("_proxy")]:
        monkeypatch.delenv(name)
    monkeypatch.setenv("http_proxy", server.origin)


def test_every_service_is_known_by_its_own_address():
    assert len({service.id for service in services()}) == len(services()) >= 15
    assert services()[-1].id == "custom"
    for service in services():
        assert service.protocol in PROTOCOLS
        assert service_of(source(service.url)) == service
        assert looks_local(service.url) == service.local


def test_every_rule_names_real_quirks_and_services():
    rules = msgspec.json.decode(shipped("resources", "services.json").read_bytes())["rules"]
    for rule in rules:
        assert rule["quirks"]
        msgspec.convert(rule["quirks"], Quirks)
        assert set(rule.get("services", [])) <= {service.id for service in services()}
        assert rule.get("protocol", "openai") in PROTOCOLS


@pytest.mark.parametrize(
    ("url", "named", "expected"),
    [
        ("localhost:1234", "", "lmstudio"),
        ("https://mine.openai.azure.com/openai/v1", "", "azure"),
        ("https://API.OpenAI.com/v1/", "", "openai"),
        ("https://api.openai.com.example.org/v1", "", "custom"),
        ("https://example.org", "groq", "groq"),
        ("http://[", "retired", "custom"),
    ],
)
def test_a_service_is_told_by_name_then_by_address(url, named, expected):
    assert service_of(source(url, service=named)).id == expected


def test_a_key_names_its_service_only_when_there_is_no_doubt():
    keys = [" sk-ant-a\n", "sk-or-v1-a", "sk-proj-a", "AIzaA", "gsk_a", "xai-a"]
    issuers = ["anthropic", "openrouter", "openai", "gemini", "groq", "xai"]
    assert [service_for_key(key).id for key in keys] == issuers
    assert service_for_key("sk-0123456789abcdef") is None
    assert service_for_key("") is None


@pytest.mark.parametrize(
    ("protocol", "typed", "final"),
    [
        ("openai", " https://a.org/v1// ", "https://a.org/v1/chat/completions"),
        ("openai", "https://a.org/v1/chat/completions/", "https://a.org/v1/chat/completions"),
        ("openai", "https://a.org/chat/completions", "https://a.org/chat/completions"),
        ("openai", "a.org", "https://a.org/v1/chat/completions"),
        ("openai", "localhost:5000", "http://localhost:5000/v1/chat/completions"),
        ("openai", "api.groq.com", "https://api.groq.com/openai/v1/chat/completions"),
        ("openai", "https://api.deepseek.com", "https://api.deepseek.com/chat/completions"),
        (
            "openai",
            "https://a.org/x?api-version=1",
            "https://a.org/x/chat/completions?api-version=1",
        ),
        ("openai-responses", "https://a.org/v1/chat/completions", "https://a.org/v1/responses"),
        ("anthropic", "https://a.org/v1/messages", "https://a.org/v1/messages"),
        ("anthropic", "https://a.org/anthropic", "https://a.org/anthropic/v1/messages"),
        ("gemini", "https://a.org", "https://a.org/v1beta/models/m:streamGenerateContent?alt=sse"),
        (
            "gemini",
            "https://a.org/v1/models/x:generateContent",
            "https://a.org/v1/models/m:streamGenerateContent?alt=sse",
        ),
        ("ollama", "http://box:11434/v1", "http://box:11434/api/chat"),
    ],
)
def test_an_address_is_completed(protocol, typed, final):
    assert request_address(source(typed, protocol)) == final


def test_a_models_name_cannot_change_the_route():
    address = request_address(source("https://a.org", "gemini", model="models/../x?y"))
    assert address == "https://a.org/v1beta/models/..%2Fx%3Fy:streamGenerateContent?alt=sse"


@pytest.mark.parametrize(
    "typed",
    [
        "",
        "http://",
        "ftp://a.org",
        "http://a b",
        "http://a:port",
        "http://a:70000",
        "a..org",
        "https//a.org",
    ],
)
def test_an_address_that_cannot_work_is_refused(typed):
    with pytest.raises(NagoriError, match="address"):
        request_address(source(typed))


def test_azure_asks_for_the_name_of_the_resource():
    with pytest.raises(NagoriError, match="Replace YOUR-RESOURCE"):
        request_address(source("", service="azure"))


def test_private_networks_are_local():
    local = ["localhost", "127.0.0.2", "[::1]:80", "192.168.1.5", "100.64.0.9", "nas", "pc.local"]
    assert all(looks_local(f"http://{host}/v1") for host in local)
    assert not any(
        map(looks_local, ["https://localhost.example.org", "http://8.8.8.8", "", "http://["])
    )


async def test_a_source_has_its_own_proxy(server, ask):
    heard = await ask(url=REMOTE, proxy=server.origin.replace("http://", "me:pass@"))
    assert heard.text == "Hi"
    assert server.asked[0].path == f"{REMOTE}/chat/completions"
    assert server.asked[0].headers["Proxy-Authorization"] == "Basic bWU6cGFzcw=="


async def test_the_systems_proxy_is_used_except_for_local_addresses(server, ask, system_proxy):
    await ask(url=REMOTE)
    await ask()
    await ask(proxy=server.origin)
    paths = [asked.path for asked in server.asked]
    assert paths == [f"{REMOTE}/chat/completions", *["/v1/chat/completions"] * 2]


def test_the_systems_proxy_can_be_declined(server, system_proxy, monkeypatch):
    assert proxy_for(REMOTE, "") == server.origin
    assert proxy_for(REMOTE, DIRECT) == ""
    monkeypatch.setenv("no_proxy", "model.invalid")
    assert proxy_for(REMOTE, "") == ""


def test_a_bad_proxy_is_refused_without_its_password():
    with pytest.raises(NagoriError, match="proxy address") as refusal:
        proxy_for(REMOTE, "socks4://me:hunter2@127.0.0.1:1")
    assert "hunter2" not in str(refusal.value)


def test_the_settings_form_does_not_pay_for_httpx():
    modules = ", ".join(f"nagori.providers.{it}" for it in ("services", "address", "discovery"))
    code = f"import sys, {modules}; sys.exit('httpx' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0
