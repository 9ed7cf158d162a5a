"""The user's own .pptx or .potx, made into a presentation without slides."""

from io import BytesIO
from pathlib import Path
from typing import Any
from zipfile import ZipFile

from pptx import Presentation
from pptx.opc.constants import CONTENT_TYPE, RELATIONSHIP_TYPE

from nagori.domain.errors import NagoriError
from nagori.domain.i18n import _
from nagori.slides.design import Design, design_of
from nagori.slides.mending import mend
from nagori.store.files import reading

MOST_BYTES = 200 * 2**20
"""Packed or unpacked."""

_OF_THE_OLD_SLIDES = (
    RELATIONSHIP_TYPE.SLIDE,
    RELATIONSHIP_TYPE.THUMBNAIL,
    RELATIONSHIP_TYPE.VIEW_PROPS,
    RELATIONSHIP_TYPE.PRINTER_SETTINGS,
    RELATIONSHIP_TYPE.COMMENT_AUTHORS,
    RELATIONSHIP_TYPE.CORE_PROPERTIES,
    RELATIONSHIP_TYPE.EXTENDED_PROPERTIES,
)


def read_template(path: Path) -> Design:
    with reading(path):
        _refuse_large(path, path.stat().st_size)
        data = path.read_bytes()
    try:
        presentation = Presentation(_as_presentation(path, data))
        strip(presentation)
        mend(presentation)
        presentation.save(file := BytesIO())
        return design_of(file.getvalue())
    except NagoriError:
        raise
    except Exception as error:
        # Each of the zip, XML and package readers has errors of its own.
        message = _(
            "{file} cannot be read as a template. Save it as .pptx or .potx, "
            "without a password or macros."
        )
        raise NagoriError(message.format(file=path.name)) from error


def _refuse_large(path: Path, size: int) -> None:
    if size > MOST_BYTES:
        message = _("{file} holds more than 200 MB. Delete its slides, and try again.")
        raise NagoriError(message.format(file=path.name))


def _as_presentation(path: Path, data: bytes) -> BytesIO:
    """A .potx differs only in the type that it declares, for which python-pptx refuses it."""
    declared = (
        CONTENT_TYPE.PML_TEMPLATE_MAIN.encode(),
        CONTENT_TYPE.PML_PRESENTATION_MAIN.encode(),
    )
    with ZipFile(BytesIO(data)) as old, ZipFile(file := BytesIO(), "w") as new:
        _refuse_large(path, sum(it.file_size for it in old.infolist()))
        if any(name.endswith("vbaProject.bin") for name in old.namelist()):
            raise ValueError("It has macros.")
        for name in old.namelist():
            part = old.read(name)
            new.writestr(name, part.replace(*declared) if name == "[Content_Types].xml" else part)
    return file


def strip(presentation: Any) -> None:
    """Drop its slides, and all that names, pictures or describes them."""
    listing = "p:sldIdLst/* | p:custShowLst | p:extLst/*[*[local-name()='sectionLst']]"
    for element in presentation.element.xpath(listing):
        element.getparent().remove(element)
    package = presentation.part.package
    for owner in (package, *package.iter_parts()):
        # The package has no public list of its relationships.
        links = owner._rels
        for link in [it for it in links.values() if it.reltype in _OF_THE_OLD_SLIDES]:
            links.pop(link.rId)
            _drop_references(getattr(owner, "_element", None), link.rId)


def _drop_references(part: Any, link: str) -> None:
    """A layout's button may jump to one of the slides."""
    for element in () if part is None else part.xpath(f".//a:hlinkClick[@r:id='{link}']"):
        element.getparent().remove(element)
