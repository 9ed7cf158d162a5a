"""Plugins that a test writes for itself."""

import json
import textwrap

PRELUDE = """
import json, os, subprocess, sys, time, urllib.error, urllib.request
def post(route, token=os.environ["NAGORI_PLUGIN_TOKEN"], **body):
    asked = urllib.request.Request(
        os.environ["NAGORI_PLUGIN_URL"] + route, json.dumps(body).encode(),
        {"Authorization": "Bearer " + token},
    )
    try:
        return urllib.request.build_opener(urllib.request.ProxyHandler({})).open(asked).status
    except urllib.error.HTTPError as error:
        return error.code
"""


def write_program(home, id, code="time.sleep(60)", **manifest):
    (folder := home.plugins / id).mkdir(parents=True)
    usual = {"id": id, "name": id.title(), "runtime": {"type": "python", "entry": "main.py"}}
    (folder / "plugin.json").write_text(json.dumps(usual | manifest))
    (folder / "main.py").write_text(PRELUDE + textwrap.dedent(code))
    return folder


def write_package(folder, module, code, maker="Made"):
    """As pip leaves one."""
    (about := folder / f"{module}-1.0.dist-info").mkdir(parents=True)
    (about / "METADATA").write_text(f"Metadata-Version: 2.1\nName: {module}\nVersion: 1.0\n")
    (about / "entry_points.txt").write_text(f"[nagori.features]\nit = {module}:{maker}\n")
    (folder / f"{module}.py").write_text(textwrap.dedent(code))
    return folder


async def approve(companion, id):
    await (plugins := companion.plugins).refresh()
    await plugins.approve(plugin := plugins.all[id], plugin.found.digest)
    return plugin
