"""The routes for the userscript."""

from typing import Annotated
from urllib.parse import urlsplit

from fastapi import APIRouter
from pydantic import Field, HttpUrl
from starlette.responses import Response

from nagori.companion.pages import Page
from nagori.domain.i18n import _
from nagori.server.access import Served, needs
from nagori.server.refusals import RefusalError
from nagori.server.service import service_of
from nagori.server.shapes import Body, Text
from nagori.server.userscript import INSTALL_PATH

router = APIRouter(tags=["Browser"])


class Report(Body):
    visit: Annotated[
        Text, Field(min_length=1, max_length=64, description="Alike for one page's updates.")
    ]
    url: HttpUrl
    title: Annotated[Text, Field(max_length=300)] = ""
    text: Annotated[Text, Field(max_length=20_000)] = ""
    selection: Annotated[Text, Field(max_length=5000)] = ""
    asked: bool = Field(True, description="The user clicked, so a page that was removed returns.")


def _bare(url: HttpUrl) -> str:
    """The rest of an address often holds a password, a key or a session."""
    site = urlsplit(str(url)).netloc.rpartition("@")[2]
    return f"{url.scheme}://{site}{(url.path or '').partition(';')[0]}"


@router.post("/v1/browser/pages", dependencies=[needs("browser")], status_code=204)
async def report_page(companion: Served, report: Report) -> None:
    """Nagori holds the last five in memory. None enters a prompt until the user attaches it."""
    url = _bare(report.url)
    page = Page(report.visit, url, " ".join(report.title.split()), report.text, report.selection)
    companion.pages.hold(page, is_asked=report.asked)


@router.get(INSTALL_PATH + "{key}/nagori.user.js", include_in_schema=False)
async def install(companion: Served, key: str) -> Response:
    if (offer := service_of(companion).offer) and offer.opens_with(key):
        # As plain text, which no page can run as a script.
        return Response(offer.script, media_type="text/plain")
    message = _("This link has expired. Make a new one in Nagori, under “Browser…”.")
    raise RefusalError(404, "link_expired", message)
