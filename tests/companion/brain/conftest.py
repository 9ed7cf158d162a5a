from tests.support.brains import computers, pair  # noqa: F401
