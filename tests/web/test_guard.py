"""The guard is given its look-ups, and connects to nothing."""

from ipaddress import IPv4Address

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from nagori.domain.errors import NagoriError
from nagori.web.guard import Guard, RefusedError, Route, server_in, typed_server, web_address

PUBLIC = "93.184.216.34"


async def route(address, answers=(PUBLIC,), allowed=(), proxy="direct"):
    return await Guard(lambda: allowed, proxy, lambda host: answers).route(web_address(address))


REFUSED = """
http://127.0.0.1 http://10.0.0.8 http://172.16.0.1 http://192.168.1.1:8080 http://169.254.1.1
http://100.64.0.1 http://0.0.0.0 http://224.0.0.1 http://255.255.255.255 http://198.18.0.1
http://192.0.0.192 http://[::1] http://[::] http://[fe80::1] http://[fe80::1%25eth0]
http://[fd00::1] http://[ff0e::1] http://[::ffff:127.0.0.1] http://[::ffff:8.8.8.8] http://[::7f00:1]
http://[64:ff9b::a00:1] http://[2002:7f00:1::] http://[fec0::1] http://2130706433 http://0x7f000001
http://0x7f.1 http://127.1 http://0177.0.0.1 http://127.0.0.1. http://１２７.0.0.1 http://127。0。0。1
http://%31%32%37.0.0.1 http://localhost http://LOCALHOST. http://app.localhost http://nas
http://nas.local localhost:8080 http://example.com@10.0.0.1 http://10.0.0.1\\@example.com
http://example.com:0 http://example.com:70000 http:// http:/example.com file:///a.txt
ftp://example.com javascript:alert(1) data:text/html,a chrome://settings view-source:http://a.com
""".split()  # noqa: SIM905


async def test_private_odd_and_other_addresses_are_refused():
    for address in REFUSED:
        with pytest.raises(RefusedError):
            print(address, await route(address))


async def test_a_name_is_judged_by_all_that_it_resolves_to():
    assert await route("Example.com/a") == Route((PUBLIC,))
    for private in ("127.0.0.1", "10.1.2.3", "::1", "::ffff:10.0.0.1", "fe80::1%eth0"):
        for proxy in ("direct", "http://proxy.example:1"):
            with pytest.raises(RefusedError, match=r"example\.com:443 is a private"):
                await route("example.com", (PUBLIC, private), proxy=proxy)
    for usable in ("2606:4700::1", "64:ff9b::808:808", "198.18.0.7"):
        assert await route("example.com", [usable]) == Route([usable])


async def test_an_allowance_is_for_one_host_and_port():
    allowed = [typed_server(" NAS.local:8080/files "), typed_server("[::1]")]
    assert allowed == ["nas.local:8080", "[::1]:80"]
    way = await route("http://nas.local:8080", ["10.0.0.2"], allowed, "http://proxy.example:1")
    assert way == Route(["10.0.0.2"])
    for other in ("http://nas.local:8081", "http://10.0.0.2:8080", "https://[::1]"):
        with pytest.raises(RefusedError):
            await route(other, ["10.0.0.2"], allowed)


async def test_a_name_that_only_the_proxy_knows_goes_to_the_proxy():
    assert (await route("example.com", (), proxy="proxy.example:1")).proxy
    with pytest.raises(NagoriError, match="was not found"):
        await route("example.com", ())


def test_a_name_in_another_script_is_shown_in_ascii():
    assert server_in(web_address("https://例え.jp/茶")) == "xn--r8jz45g.jp:443"


@settings(derandomize=True, max_examples=100, deadline=None)
@given(st.integers(0, 2**32 - 1), st.text("htps:/@[].%\\#?x0 é\n", max_size=24))
def test_a_number_has_one_spelling_and_any_text_a_clear_answer(number, text):
    first, *rest = IPv4Address(number).packed
    tail = ".".join(map(str, rest))
    for odd in (number, hex(number), f"0{first:o}.{tail}", f"{first}.{number & 0xFFFFFF}"):
        with pytest.raises(RefusedError):
            web_address(f"http://{odd}/")
    for address in (text, f"http://{text}", f"http://a.com/{text}"):
        try:
            url = web_address(address)
        except RefusedError:
            continue
        assert server_in(web_address(str(url))) == server_in(url)
