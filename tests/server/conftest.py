from tests.support.api import api  # noqa: F401
from tests.support.homes import house, model  # noqa: F401
