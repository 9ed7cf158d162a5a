import json

import pytest

from nagori.domain.errors import NagoriError
from nagori.prompt.preset import read_preset


def order(number, **switches):
    listed = [{"identifier": name, "enabled": on} for name, on in switches.items()]
    return {"character_id": number, "order": listed}


def test_only_the_live_order_decides_what_is_on():
    document = {
        "prompts": [
            {"identifier": "a", "enabled": False, "role": None, "injection_depth": ""},
            {"identifier": "b", "injection_depth": "2"},
            {"identifier": "c", "enabled": True},
        ],
        "prompt_order": [order(100000, c=True), order(100001, b=True, gone=True, a=True, c=False)],
    }
    preset = read_preset("mine", document)
    assert preset.name == "mine"
    assert [(each.identifier, each.role, each.injection_depth) for each in preset.prompts] == [
        ("b", "system", 2),
        ("a", "system", 4),
    ]


def test_a_broken_preset_names_itself_and_the_field():
    with pytest.raises(NagoriError, match=r"mine.*prompt_order"):
        read_preset("mine", {"prompts": []})


def test_real_presets_are_read(samples):
    paths = sorted((samples / "community" / "presets").glob("*.json"))
    assert paths
    for path in paths:
        preset = read_preset(path.stem, json.loads(path.read_bytes()))
        assert "chatHistory" in [prompt.identifier for prompt in preset.prompts]
