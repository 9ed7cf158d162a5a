import shutil

from nagori.providers.builtin.catalogue import encoders, model_file
from tests.support.homes import tavern_log
from tests.support.hub import folder, hub  # noqa: F401
from tests.support.tiny_bert import stored_digests, tiny_bert  # noqa: F401


def test_only_recall_with_vectors_loads_the_model(hub, bare, tiny_bert):  # noqa: F811
    shutil.copytree(tiny_bert, model_file(encoders()["english"]).parent)
    lines = ("my kitten sleeps under the piano", "railway late", "noodles for lunch")
    bare.run("import", tavern_log(bare.folder / "log.jsonl", *lines), "--character", "Mira")
    bare.env["PYTHONPROFILEIMPORTTIME"] = "1"
    for flags in ((), ("--no-vectors",)):
        assert bare.json("recall", "--character", "Mira", "train", *flags)[0]["hits"] == []
        assert "numpy" in bare.err
        assert "onnx" not in bare.err
        assert "tokenizers" not in bare.err
    [answer] = bare.json("recall", "--character", "Mira", "train", "--vectors")
    assert len(stored_digests(bare.home)) == 3
    assert answer["hits"][0]["text"] == lines[1]
