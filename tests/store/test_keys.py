import keyring

from nagori.store.home import Home
from nagori.store.keys import key_names, read_key, write_key


class VaultError(Exception):
    """Like `pywintypes.error`, which is neither a `KeyringError` nor an `OSError`."""


def test_a_key_that_the_windows_vault_refuses_is_kept_in_the_file(tmp_path, monkeypatch):
    def refuse(*_given):
        raise VaultError(1783, "CredWrite")

    for name in ("get_password", "set_password", "delete_password"):
        monkeypatch.setattr(keyring, name, refuse)
    home, key = Home(tmp_path), "k" * 2000
    write_key(home, "main", key)
    assert (read_key(home, "main"), read_key(home, "other")) == (key, "")
    write_key(home, "main", "")
    assert (read_key(home, "main"), key_names(home)) == ("", [])
