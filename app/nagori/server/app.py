"""The local API's routes, put together over one companion."""

from functools import cache

from fastapi import APIRouter, FastAPI, Request
from fastapi.exceptions import RequestValidationError
from starlette.exceptions import HTTPException
from starlette.responses import Response
from starlette.types import ASGIApp

from nagori.companion.companion import Companion
from nagori.companion.jobs import explained
from nagori.domain.errors import NagoriError, PromptTooLongError, ServiceError
from nagori.domain.i18n import _
from nagori.domain.surrogates import well_formed
from nagori.server import browser, characters, chats, completions, editor, memories
from nagori.server.access import Door
from nagori.server.refusals import RefusalError
from nagori.server.relaying import failure_of
from nagori.server.shapes import FAILURES
from nagori.server.userscript import INSTALL_PATH

DESCRIPTION = "/v1/openapi.json"
ROUTERS: list[APIRouter] = [
    it.router for it in (completions, characters, chats, memories, browser, editor)
]


def app_for(companion: Companion) -> ASGIApp:
    return Door(_routes(), companion, public=(DESCRIPTION, INSTALL_PATH))


@cache
def _routes() -> FastAPI:
    app = FastAPI(
        title="Nagori",
        summary="A companion that remembers, for programs on the same computer.",
        version="1",
        openapi_url=DESCRIPTION,
        docs_url=None,
        redoc_url=None,
        # Otherwise variables meant for another program could have requests reported somewhere.
        telemetry={"tracing": False, "metrics": False, "logs": False, "auto_configure": False},
        generate_unique_id_function=lambda route: route.name,
    )
    for router in ROUTERS:
        app.include_router(router, responses=FAILURES)
    for kind in (HTTPException, RequestValidationError, NagoriError, Exception):
        app.add_exception_handler(kind, _answer)
    # Here, in a thread, rather than on the loop when it is first asked for.
    app.openapi()
    return app


async def _answer(request: Request, error: Exception) -> Response:
    return _refusal_for(request, error).response


def _refusal_for(request: Request, error: Exception) -> RefusalError:
    match error:
        case RefusalError():
            return error
        case RequestValidationError():
            return _invalid(error)
        case HTTPException(status_code=404 | 405):
            message = _("There is no route {route}. See {description}.")
            route = f"{request.method} {request.url.path[:200]}"
            told = message.format(route=route, description=DESCRIPTION)
            return RefusalError(error.status_code, "unknown_route", told, headers=error.headers)
        case HTTPException():
            return RefusalError(error.status_code, "invalid_request", error.detail)
        case ServiceError() | PromptTooLongError():
            return failure_of(error)
        case NagoriError() if not isinstance(error.__cause__, OSError):
            return RefusalError(400, "refused", str(error))
    return RefusalError(500, "failed", str(explained(error)))


def _invalid(error: RequestValidationError) -> RefusalError:
    deepest = max(error.errors(), key=lambda it: len(it["loc"]))
    if deepest["type"] == "json_invalid" or isinstance(deepest.get("input"), bytes):
        message = _("The body must be JSON, sent as application/json.")
        return RefusalError(400, "invalid_json", message)
    # The input is not quoted back: it may be huge, or no text at all.
    steps = map(str, deepest["loc"][1:] or deepest["loc"])
    # Pydantic names the member of a union as if it were a field: `list[Part]`.
    param = ".".join(it for it in steps if not it.endswith("]"))
    param = well_formed(param[:200])
    return RefusalError(400, "invalid_request", f"{param}: {deepest['msg']}", param=param)
