"""How many facts a real small model proposes, and how many of them the guard keeps.

    python benchmarks/facts.py                        # judge the recorded answers
    python benchmarks/facts.py NEW.json --ask MODEL   # record a built-in model's answers first

Each recorded proposal is model-labelled: true if the user said so and it is worth keeping.
"""

import argparse
import asyncio
import json
import tempfile
import time
from collections import Counter
from pathlib import Path

from facts_talks import HELD_OUT, TUNING
from msgspec.structs import replace

from nagori.companion.companion import Companion
from nagori.domain.chat import Message, Scope, new_id, now
from nagori.domain.memory_presets import ModelChoice
from nagori.domain.model import BUILT_IN, Source
from nagori.domain.people import Card
from nagori.memory.facts.batches import Heard, macros_for, passage_of
from nagori.memory.facts.guard import flaw_of
from nagori.memory.facts.intake import with_aliases
from nagori.memory.facts.lines import proposals_in
from nagori.memory.facts.statement import Cast, statement_of
from nagori.memory.fold import Fold
from nagori.memory.state import Memory
from nagori.store.home import Home

RECORDS = Path(__file__).with_name("facts_answers")
USERS = {"en": "Sam", "zh": "小雨", "ja": "ユウ"}
ANSWER_TOKENS = 120
CONTEXT = 4096


def batch_of(name, lines):
    batch, asked, previous = [], None, None
    for line in lines:
        role, speaker = ("assistant", "Mira") if line[0] == ">" else ("user", USERS[name[:2]])
        message = Message(id=new_id(), role=role, speaker=speaker, at=now(), text=line.lstrip("> "))
        if role == "assistant":
            asked = message
        else:
            batch.append(Heard("chat", message, asked, previous))
            asked, previous = None, message
    return batch


async def ask(companion, model, talks, path):

    companion.sources.choose(Source(name=BUILT_IN, protocol=BUILT_IN, model=model, context=CONTEXT))
    choice = ModelChoice(use_custom=True, temperature=0, max_tokens=ANSWER_TOKENS)
    presets = companion.memory_presets
    await presets.save(replace(presets["facts"], api_config=choice))
    character = await companion.characters.save(Card(name="Mira"))
    record = {"model": model, "answers": {}, "labels": {}}
    for name, lines in talks.items():
        batch, began = batch_of(name, lines), time.monotonic()
        macros = macros_for(batch, list(map(passage_of, batch)), CONTEXT)
        answer = (
            await companion.facts.finder.ask("facts", Scope(character.id), macros) if macros else ""
        )
        record["answers"][name] = answer
        text = json.dumps(record, ensure_ascii=False, indent=1) + "\n"
        await asyncio.to_thread(path.write_text, text, "utf-8")
        print(f"{name}: {time.monotonic() - began:.0f} s", flush=True)


async def record_answers(model, talks, path):
    with tempfile.TemporaryDirectory() as folder:
        companion = Companion(Home(Path(folder)))
        try:
            await companion.open()
            await ask(companion, model, talks, path)
        finally:
            await companion.close()


def verdicts(record, talks):
    for name, answer in record["answers"].items():
        passages = list(map(passage_of, batch_of(name, talks[name])))
        cast = with_aliases(Cast((USERS[name[:2]],), ("Mira",)), Memory(Fold()), passages)
        for text in dict.fromkeys(proposal.text for proposal in proposals_in(answer)):
            label = record["labels"].get(name, {}).get(text)
            yield name, text, flaw_of(statement_of(text, cast), passages), label


def report(record, talks, is_verbose):
    counts = {language: Counter() for language in (*USERS, "all")}
    for name, text, flaw, label in verdicts(record, talks):
        if is_verbose:
            print(f"{name:6} {flaw or 'kept':12} {label!s:6} {text}")
        for count in (counts[name[:2]], counts["all"]):
            count.update(["proposed", "dropped" if flaw else "kept", (not flaw, label)])
    print(f"{record['model']}\n| | Proposed | Right | Kept | Kept and right | Dropped but right |")
    for language, count in counts.items():
        kept, lost = count[True, True], count[False, True]
        cells = (language, count["proposed"], kept + lost, count["kept"], kept, lost)
        print("| " + " | ".join(map(str, cells)) + " |")
    if unlabelled := counts["all"][True, None] + counts["all"][False, None]:
        print(f"{unlabelled} proposals have no label, and do not count as right.")


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("record", nargs="?", type=Path)
    parser.add_argument("--ask", metavar="MODEL", help="a built-in model's id, or a GGUF file")
    parser.add_argument("--tuning", action="store_true", help="use the tuning conversations")
    parser.add_argument("--verbose", action="store_true", help="list every proposal")
    flags = parser.parse_args()
    talks = TUNING if flags.tuning else HELD_OUT
    if flags.ask:
        if not flags.record or flags.record.exists():
            parser.error("name a new file for the answers")
        asyncio.run(record_answers(flags.ask, talks, flags.record))
    for path in [flags.record] if flags.record else sorted(RECORDS.glob("*.json")):
        report(json.loads(path.read_text("utf-8")), talks, flags.verbose)


if __name__ == "__main__":
    main()
