"""The display, the fonts and the audio. Qt is asked in a child, as it aborts without a display."""

import os
import subprocess
import sys
from collections.abc import Iterator
from contextlib import suppress

import msgspec

from nagori.companion.doctor.finding import Finding
from nagori.domain.i18n import LANGUAGES, _
from nagori.domain.probe import PROBE_FLAG, Displays, Fonts, Probed, Sound, has_display

PROBE_SECONDS = 30


def check_desktop() -> Iterator[Finding]:
    found, complaint = _probe() if has_display() else ([], "")
    yield from _display(next((it for it in found if isinstance(it, Displays)), None), complaint)
    if not found:
        found, complaint = _probe(QT_QPA_PLATFORM="offscreen")
    yield _fonts(next((it for it in found if isinstance(it, Fonts)), None), complaint)
    yield from _audio(next((it for it in found if isinstance(it, Sound)), None), complaint)


def _probe(**variables: str) -> tuple[list[Probed], str]:
    """What it said before it ended or hung, and its complaint."""
    # -P keeps a stray module in the working folder from being imported.
    program = [] if getattr(sys, "frozen", False) else ["-P", "-m", "nagori"]
    try:
        ran = subprocess.run(
            [sys.executable, *program, PROBE_FLAG],
            stdin=subprocess.DEVNULL,
            capture_output=True,
            env=os.environ | {"QT_FORCE_STDERR_LOGGING": "1"} | variables,
            timeout=PROBE_SECONDS,
            creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
        )
        output, complaint = ran.stdout, _cause(ran.stderr.decode(errors="replace"), ran.returncode)
    except subprocess.TimeoutExpired as late:
        output, complaint = late.stdout or b"", _("it took too long")
    found: list[Probed] = []
    for line in output.splitlines():
        with suppress(ValueError):
            found.append(msgspec.json.decode(line, type=Probed))
    return found, complaint


def _cause(errors: str, code: int) -> str:
    """Python says why last; Qt says it first, and then gives general advice."""
    lines = errors.strip().splitlines() or [str(code)]
    return (lines[-1] if "Traceback" in errors else lines[0])[:300]


def _reinstall() -> str:
    if sys.platform == "linux":
        return _(
            "Install the library that it names with your package manager, or reinstall Nagori."
        )
    return _("Install Nagori again. Your data stays.")


def _display(found: Displays | None, complaint: str) -> Iterator[Finding]:
    if not has_display():
        text = _("There is no display, so Nagori chats in the terminal.")
        mend = _("For the window, start Nagori from a desktop, or set DISPLAY.")
        yield Finding("display", "warning", "no-display", text, mend)
    elif not (found and found.sizes):
        text = _("The window cannot open: {cause}").format(cause=complaint)
        mend = _("Check DISPLAY, and install libxcb-cursor0, libxkbcommon-x11-0 and libegl1.")
        yield Finding(
            "display", "fault", "no-window", text, mend if sys.platform == "linux" else _reinstall()
        )
    elif found.platform in ("offscreen", "minimal"):
        text = _("Qt is set to draw nowhere, so no window would be seen.")
        yield Finding("display", "warning", "offscreen", text, _("Unset QT_QPA_PLATFORM."))
    else:
        text = _("The window can open ({details}).")
        text = text.format(details=", ".join((found.platform, *found.sizes)))
        yield Finding("display", "ok", "shown", text)
        if os.environ.get("WAYLAND_DISPLAY"):
            text = _("Under Wayland, Nagori can neither see the screen nor have global hotkeys.")
            yield Finding("display", "warning", "wayland", text, _("To use them, log in with X11."))


def _fonts(found: Fonts | None, complaint: str) -> Finding:
    if found is None:
        text = _("This could not be checked: {cause}").format(cause=complaint)
        return Finding("fonts", "fault", "unchecked", text, _reinstall())
    if not found.lacking:
        return Finding("fonts", "ok", "whole", _("English, Chinese and Japanese can be shown."))
    # By their codes too, since these very names would be empty boxes.
    names = ", ".join(f"{LANGUAGES[it]} ({it})" for it in found.lacking)
    text = _("No font has the letters of {languages}.").format(languages=names)
    mend = {
        "win32": _(
            "Add the Chinese and Japanese supplemental fonts in Windows' “Optional features”."
        ),
        "darwin": _("In Font Book, restore the standard fonts."),
    }.get(
        sys.platform, _("Install Noto Sans CJK (the package fonts-noto-cjk), then restart Nagori.")
    )
    return Finding("fonts", "fault" if "en" in found.lacking else "warning", "lacking", text, mend)


def _audio(found: Sound | None, complaint: str) -> Iterator[Finding]:
    if found is None:
        text = _("This could not be checked: {cause}").format(cause=complaint)
        yield Finding("audio", "warning", "unchecked", text, _reinstall())
        return
    mend = _("Connect one, and check the system's sound and privacy settings.")
    if sys.platform == "linux":
        mend = _("Connect one, and make sure that PipeWire or PulseAudio is running.")
    if found.speakers:
        yield Finding("audio", "ok", "speaker", _("There is a loudspeaker."))
    else:
        text = _("No loudspeaker was found, so replies cannot be spoken.")
        yield Finding("audio", "warning", "no-speaker", text, mend)
    if found.microphones:
        yield Finding("audio", "ok", "microphone", _("There is a microphone."))
    else:
        text = _("No microphone was found, so you cannot dictate.")
        yield Finding("audio", "warning", "no-microphone", text, mend)
