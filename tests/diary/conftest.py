from tests.support.homes import house, model  # noqa: F401
