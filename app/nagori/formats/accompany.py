"""always-accompany's memory exports and memory presets. Its chats are among the dialects."""

import re
from collections.abc import Callable, Iterator, Mapping
from datetime import datetime
from json import detect_encoding
from typing import Any

import msgspec
from msgspec import Struct

from nagori.domain.i18n import _
from nagori.domain.memory_presets import PresetBook
from nagori.formats.faults import FileFault, check_count, shown
from nagori.formats.loose import as_flag, as_label, as_list, as_object, as_text, parse_json

MAX_MEMORY_FILES = 50_000
MAX_ENTRIES = 200_000
MAX_PRESETS = 1000
PRESETS_FORMAT = "beilu-memory-presets-export"
PRESETS_FILE = "_memory_presets.json"

_MEMORY_FORMAT = "beilu-memory-export"
_SECRET = re.compile(r"(?:^|_)(?:api_?key|key|secret|password|token)$", re.IGNORECASE)
_RUN = ("P1", "P2", "P3", "P4", "P5", "P6")
_NOT_RUN = ("P7", "P8")


class AccompanyMemory(Struct, frozen=True):
    files: dict[str, Any]
    """Each one's JSON, or its text if it is Markdown, by its path inside the memory."""
    faults: dict[str, str] = {}
    """Why each of the others could not be read."""
    character_name: str = ""


class MemoryPresetsFile(Struct, frozen=True):
    book: PresetBook
    warnings: tuple[str, ...]


def is_memory(fields: dict[str, Any]) -> bool:
    first = as_object(next(iter(as_list(fields.get("tables"))), None))
    return as_label(fields.get("_format")) == _MEMORY_FORMAT or "columns" in first


def is_memory_part(fields: dict[str, Any]) -> bool:
    """Its "entries" would make it pass for a world book, but they have no keys."""
    entries = fields.get("entries")
    first = entries[0] if isinstance(entries, list) and entries else None
    names = as_object(first).keys()
    is_entry = isinstance(first, str) or bool(names & {"event", "thing", "task", "keyword_nodes"})
    return "_written" in fields or (is_entry and not names & {"key", "keys"})


def read_memory(fields: dict[str, Any]) -> AccompanyMemory:
    """The older export, or a lone `tables.json`."""
    if "_format" not in fields and "files" not in fields:
        return AccompanyMemory({"tables.json": fields})
    if not (files := as_object(fields.get("files"))):
        raise FileFault(_("It is a memory export, but holds no files."))
    return read_memory_files({name: _giving(it) for name, it in files.items()})


def _giving(content: Any) -> Callable[[], bytes]:
    return lambda: content.encode() if isinstance(content, str) else msgspec.json.encode(content)


def is_memory_file(name: str) -> bool:
    """Not backups, search indexes or what an archiver left behind."""
    *folders, file = name.lower().replace("\\", "/").split("/")
    is_left_out = file == PRESETS_FILE or file.startswith(".") or "_vector" in folders
    return file.endswith((".json", ".md")) and not is_left_out


def read_memory_files(sources: Mapping[str, Callable[[], bytes]]) -> AccompanyMemory:
    check_count(len(sources), MAX_MEMORY_FILES)
    files, faults = {}, {}
    for name in filter(is_memory_file, sources):
        try:
            text = saved_text(sources[name]())
            files[shown(name)] = text if name.lower().endswith(".md") else parse_json(text)
        except FileFault as fault:
            faults[shown(name)] = str(fault)
    if faults and not files:
        raise FileFault(": ".join(min(faults.items())))
    check_count(sum(map(_entries_in, files.values())), MAX_ENTRIES)
    return AccompanyMemory(files, faults)


def saved_text(content: bytes) -> str:
    try:
        return content.decode(detect_encoding(content)).replace("\r\n", "\n")
    except UnicodeError:
        raise FileFault(_("It is not UTF-8 text. Save it again as UTF-8.")) from None


def _entries_in(document: Any) -> int:
    fields = as_object(document)
    rows = (as_object(table).get("rows") for table in as_list(fields.get("tables")))
    lists = (document, *fields.values(), *rows)
    return sum(len(each) for each in lists if isinstance(each, list))


def is_memory_presets(fields: dict[str, Any]) -> bool:
    is_labelled = as_label(fields.get("_format")) == PRESETS_FORMAT
    return is_labelled or fields.keys() >= {"presets", "injection_prompts"}


def read_memory_presets(fields: dict[str, Any]) -> MemoryPresetsFile:
    lists = fields.get("presets"), fields.get("injection_prompts")
    if not all(isinstance(each, list) for each in lists):
        raise FileFault(_("Memory presets need two lists, “presets” and “injection_prompts”."))
    check_count(sum(len(as_list(each)) for each in lists), MAX_PRESETS)
    stated, injections = ([it for it in as_list(each) if isinstance(it, dict)] for each in lists)
    presets = tuple(_disarmed(preset) for preset in _plain(_keyless(stated)))
    book = PresetBook(presets=presets, injection_prompts=tuple(_plain(_keyless(injections))))
    return MemoryPresetsFile(book, tuple(_warnings(stated)))


def _keyless(value: Any) -> Any:
    if isinstance(value, dict):
        return {name: _keyless(it) for name, it in value.items() if not _SECRET.search(name)}
    return list(map(_keyless, value)) if isinstance(value, list) else value


def _plain(entries: list[Any]) -> list[Any]:
    """With their keywords, and their prompts', spelled as they compare."""

    def plain(entry: dict[str, Any]) -> dict[str, Any]:
        words = {name: as_label(entry[name]) for name in ("role", "autoMode") if name in entry}
        prompts = entry.get("prompts")
        return entry | words | ({"prompts": _plain(prompts)} if isinstance(prompts, list) else {})

    return [plain(entry) if isinstance(entry, dict) else entry for entry in entries]


def _has_own_source(preset: dict[str, Any]) -> bool:
    return as_flag(as_object(preset.get("api_config")).get("use_custom"))


def _disarmed(preset: dict[str, Any]) -> dict[str, Any]:
    """A file does not decide where memories are sent."""
    preset = preset | {"id": as_text(preset.get("id")).strip()}
    if preset["id"].upper() in _RUN:
        preset["id"] = preset["id"].upper()
    if _has_own_source(preset):
        preset["api_config"] = preset["api_config"] | {"use_custom": False}
    return preset


def _warnings(presets: list[dict[str, Any]]) -> Iterator[str]:
    def named(test: Callable[[dict[str, Any]], bool]) -> str:
        return ", ".join(as_text(it.get("id"))[:40] for it in presets if test(it))

    if names := named(_has_own_source):
        message = _("The source and model chosen for {names} are off until you switch them on.")
        yield message.format(names=names)
    if names := named(lambda it: _keyless(it) != it):
        yield _("The keys in {names} were not stored.").format(names=names)
    if names := named(lambda it: it.get("id") in _NOT_RUN):
        yield _("{names}: kept for export, but not run.").format(names=names)
    if named(lambda it: it.get("id") == "P1" and as_flag(it.get("enabled", True))):
        yield _("P1 is on, so a model is asked before every reply.")


def write_memory_presets(book: PresetBook, at: datetime) -> dict[str, Any]:
    return {
        "_format": PRESETS_FORMAT,
        "_version": 1,
        "_exported_at": at.isoformat(timespec="seconds"),
        "presets": _keyless(list(book.presets)),
        "injection_prompts": _keyless(list(book.injection_prompts or ())),
    }
