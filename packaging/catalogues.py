"""Bring the catalogues in `i18n/` up to date, and list what is untranslated.

`python packaging/catalogues.py FILE.json` also stores the translations in that file:
`{"English": ["zh_CN", "zh_TW", "ja"]}`. See docs/translating.md.
"""

import argparse
import json
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

import polib
from babel.messages.extract import extract_from_file
from babel.messages.plurals import get_plural

from nagori.domain.i18n import LANGUAGES

ROOT = Path(__file__).resolve().parent.parent
TRANSLATED = [language for language in LANGUAGES if language != "en"]
_MARKERS = {"_": None, "N_": None, "ngettext": (1, 2)}
_NAMED_RECORDS = ["presets", "themes"]

# By English text, the singular where there are two: one translation for each plural form.
Translations = dict[str, list[str]]


@dataclass
class Text:
    english: str
    plural: str = ""
    files: set[str] = field(default_factory=set)
    notes: set[str] = field(default_factory=set)


def extract(root: Path) -> list[Text]:
    """Each text once, in the order of the first file that uses it."""
    texts: dict[str, Text] = {}
    for path, forms, note in _marked(root):
        text = texts.setdefault(forms[0], Text(forms[0]))
        text.plural = forms[1] if len(forms) > 1 else text.plural
        text.files.add(path.relative_to(root).as_posix())
        if note:
            text.notes.add(note)
    return sorted(texts.values(), key=lambda text: (min(text.files), text.english))


def _marked(root: Path) -> Iterator[tuple[Path, tuple[str, ...], str]]:
    for path in (root / "app").rglob("*.py"):
        for found in extract_from_file("python", path, _MARKERS, ["Translators:"], None, True):
            message, comments = found[1:3]
            yield path, (message,) if isinstance(message, str) else message, " ".join(comments)
    for folder in _NAMED_RECORDS:
        for path in (root / folder).glob("*.json"):
            yield path, (json.loads(path.read_bytes())["name"],), ""
    for path in (root / "resources" / "memory").glob("*.en.json"):
        book = json.loads(path.read_bytes())
        for entry in (*book.get("presets", ()), *book.get("injection_prompts", ())):
            yield from (
                (path, (entry[key],), "") for key in ("name", "description") if key in entry
            )


def stored(path: Path) -> Translations:
    """The finished translations of a catalogue; fuzzy and obsolete ones do not count."""
    if not path.exists():
        return {}
    return {
        entry.msgid: list(entry.msgstr_plural.values()) or [entry.msgstr]
        for entry in polib.pofile(str(path)).translated_entries()
    }


def catalogue(language: str, texts: list[Text], known: Translations) -> polib.POFile:
    plurals = get_plural(language)
    po = polib.POFile(wrapwidth=0)
    po.header = f"Nagori in {LANGUAGES[language]}. See docs/translating.md."
    po.metadata = {
        "Project-Id-Version": "Nagori",
        "Language": language,
        "MIME-Version": "1.0",
        "Content-Type": "text/plain; charset=UTF-8",
        "Content-Transfer-Encoding": "8bit",
        "Plural-Forms": plurals.plural_forms,
    }
    for text in texts:
        forms = [text.english, text.plural] if language == "en" else known.get(text.english, [])
        po.append(_entry(text, forms, plurals.num_plurals))
    return po


def _entry(text: Text, forms: list[str], plurals: int) -> polib.POEntry:
    forms = forms + [""] * plurals
    return polib.POEntry(
        msgid=text.english,
        msgid_plural=text.plural,
        msgstr="" if text.plural else forms[0],
        msgstr_plural=dict(enumerate(forms[:plurals])) if text.plural else {},
        comment="\n".join(sorted(text.notes)),
        occurrences=[(file, "") for file in sorted(text.files)],
    )


def read_additions(path: Path) -> dict[str, Translations]:
    """The translations in a JSON file, by language."""
    rows = json.loads(path.read_bytes())
    if not isinstance(rows, dict):
        raise ValueError("it must hold an object whose keys are the English texts")
    additions: dict[str, Translations] = {language: {} for language in TRANSLATED}
    for english, row in rows.items():
        if not isinstance(row, list) or len(row) != len(TRANSLATED):
            raise ValueError(f"{english!r} needs a list of translations: {', '.join(TRANSLATED)}")
        for language, given in zip(TRANSLATED, row, strict=True):
            forms = given if isinstance(given, list) else [given]
            if not all(isinstance(form, str) for form in forms):
                raise ValueError(f"the {language} translation of {english!r} is not text")
            if any(forms):
                additions[language][english] = forms
    return additions


def update(root: Path, additions: dict[str, Translations]) -> list[str]:
    """Rewrite every catalogue, and return a line for each thing that needs attention."""
    texts = extract(root)
    gaps: dict[str, list[str]] = {}
    for language in LANGUAGES:
        path = root / "i18n" / f"{language}.po"
        po = catalogue(language, texts, stored(path) | additions.get(language, {}))
        path.write_text(str(po), encoding="utf-8", newline="\n")
        for entry in po.untranslated_entries():
            gaps.setdefault(entry.msgid, []).append(language)
    unused = set().union(*additions.values()) - {text.english for text in texts}
    return [
        *(f"Not used, so not stored: {_quoted(english)}" for english in sorted(unused)),
        *(f"Untranslated ({', '.join(gaps[english])}): {_quoted(english)}" for english in gaps),
    ]


def _quoted(text: str) -> str:
    """As a JSON key, ready to paste into a file of translations."""
    return json.dumps(text, ensure_ascii=False)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("file", nargs="?", type=Path, help="JSON file of translations to store")
    file = parser.parse_args().file
    try:
        additions = read_additions(file) if file else {}
    except (OSError, ValueError) as error:
        parser.error(f"cannot use {file}: {error}")
    print("\n".join(update(ROOT, additions)) or "Everything is translated.")


if __name__ == "__main__":
    main()
