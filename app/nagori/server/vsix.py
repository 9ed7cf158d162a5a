"""Packing the extension for VS Code, which needs no Node: a `.vsix` is a zip with two lists."""

import json
from importlib.metadata import version
from pathlib import Path
from typing import Any
from xml.etree.ElementTree import Element, SubElement, tostring
from zipfile import ZIP_DEFLATED, ZipFile

from nagori.store.files import readable_json, replacing
from nagori.store.shipped import shipped

_TYPES = {
    ".css": "text/css",
    ".js": "application/javascript",
    ".json": "application/json",
    ".md": "text/markdown",
    ".svg": "image/svg+xml",
    ".vsixmanifest": "text/xml",
}


def save_vsix(path: Path) -> None:
    root = shipped("resources", "vscode")
    sources = sorted(it for it in root.rglob("*") if it.suffix in _TYPES)
    files = {it.relative_to(root).as_posix(): it.read_bytes() for it in sources}
    package = json.loads(files["package.json"]) | {"version": version("nagori")}
    files["package.json"] = readable_json(package)
    manifest = _manifest(package, json.loads(files["package.nls.json"])["description"])
    with replacing(path) as file, ZipFile(file, "w", ZIP_DEFLATED) as archive:
        for name, tree in (("extension.vsixmanifest", manifest), ("[Content_Types].xml", _types())):
            archive.writestr(name, tostring(tree, "utf-8", xml_declaration=True))
        for name, data in files.items():
            archive.writestr(f"extension/{name}", data)


def _manifest(package: dict[str, Any], description: str) -> Element:
    schema = "http://schemas.microsoft.com/developer/vsx-schema/2011"
    manifest = Element("PackageManifest", Version="2.0.0", xmlns=schema)
    about = SubElement(manifest, "Metadata")
    names = {"Id": package["name"], "Version": package["version"]}
    SubElement(about, "Identity", names, Language="en-US", Publisher=package["publisher"])
    SubElement(about, "DisplayName").text = package["displayName"]
    SubElement(about, "Description").text = description
    properties = SubElement(about, "Properties")
    for name, value in (
        ("Engine", package["engines"]["vscode"]),
        ("ExtensionKind", ",".join(package["extensionKind"])),
    ):
        SubElement(properties, "Property", Id=f"Microsoft.VisualStudio.Code.{name}", Value=value)
    targets = SubElement(manifest, "Installation")
    SubElement(targets, "InstallationTarget", Id="Microsoft.VisualStudio.Code")
    SubElement(manifest, "Dependencies")
    assets = SubElement(manifest, "Assets")
    for kind, name in (
        ("Code.Manifest", "package.json"),
        ("Services.Content.Details", "readme.md"),
    ):
        asset = {"Type": f"Microsoft.VisualStudio.{kind}", "Path": f"extension/{name}"}
        SubElement(assets, "Asset", asset, Addressable="true")
    return manifest


def _types() -> Element:
    types = Element("Types", xmlns="http://schemas.openxmlformats.org/package/2006/content-types")
    for suffix, kind in _TYPES.items():
        SubElement(types, "Default", Extension=suffix, ContentType=kind)
    return types
