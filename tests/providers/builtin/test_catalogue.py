import re
import subprocess
import sys

from nagori.providers.builtin.catalogue import catalogue


def test_the_first_entry_is_a_ready_made_model_for_chinese_and_english():
    best = catalogue()[0]
    assert {"en", "zh"} <= set(best.languages)
    assert not best.needs_converting


def test_every_entry_is_pinned_to_a_commit_and_checksums():
    assert len({entry.id for entry in catalogue()}) == len(catalogue())
    for entry in catalogue():
        assert re.fullmatch("[0-9a-f]{40}", entry.revision)
        assert all(re.fullmatch("[0-9a-f]{64}", file.sha256) for file in entry.files)


def test_the_app_itself_loads_nothing_heavy():
    code = "import sys, nagori.providers.builtin.runner as r; r.BuiltInModel(); print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert not {"gguf", "httpx", "numpy", "xllamacpp"} & set(loaded)
