import sys

import pytest

from tests.support.homes import house, model  # noqa: F401


@pytest.fixture(autouse=True)
def own_path(monkeypatch):
    """A package that is loaded adds its folder, where a later test would find it."""
    monkeypatch.setattr(sys, "path", [*sys.path])
