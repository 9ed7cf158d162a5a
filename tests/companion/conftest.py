from tests.support.contexts import in_one_piece  # noqa: F401
from tests.support.homes import house, model  # noqa: F401
