"""`nagori serve` and `nagori token`, as real processes."""

import httpx
import pytest

from tests.support.api import bearer


def status_of(address, secret):
    try:
        return httpx.get(
            f"{address}/models", headers=bearer(secret), trust_env=False, verify=False
        ).status_code
    except httpx.TransportError:
        return None


@pytest.mark.slow
def test_it_serves_alone_and_beside_the_homes_owner(shell):
    assert "nagori token add" in shell.run("serve", "--port", 0, code=1)
    secret = shell.run("token", "add", "Notes").strip()
    address = shell.start("serve", "--port", 0).stdout.readline().strip()
    assert (status_of(address, secret), status_of(address, "mine")) == (200, 401)

    shell.env["OWN_TOKEN"] = "mine"
    guest = shell.start("serve", "--port", 0, "--token-env", "OWN_TOKEN")
    second = guest.stdout.readline().strip()
    assert status_of(second, "mine") == 200
    guest.terminate()
    shell.wait_for(lambda: (status_of(second, "mine"), status_of(address, "mine")) == (None, 401))

    assert "using port" in shell.run("serve", "--port", httpx.URL(address).port, code=1)
    assert shell.run("token", "list").startswith("Notes\tchat\t20")
    shell.run("token", "revoke", "notes")
    assert status_of(address, secret) == 401
