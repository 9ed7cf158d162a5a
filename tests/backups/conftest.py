from tests.support.homes import house, model  # noqa: F401
from tests.support.minding import clock  # noqa: F401
