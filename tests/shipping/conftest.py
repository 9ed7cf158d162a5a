from tests.support.homes import model  # noqa: F401
