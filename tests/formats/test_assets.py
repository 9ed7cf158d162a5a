import io
import zipfile

import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import ExifTags, Image

from nagori.domain.errors import NagoriError
from nagori.formats.assets import expressions_in
from nagori.formats.card_export import write_card_file
from nagori.formats.reader import read_file
from tests.support.tavern import asset, b64, card, charx, picture, save

RED, JOY, PHOTO = picture(), picture("yellow"), picture("green", "JPEG")


def contents(found):
    return {path: b"".join(each.source()) for path, each in found.assets.items()}


def expressions(found):
    return {name: contents(found)[path] for name, path in expressions_in(found.document).items()}


@pytest.mark.parametrize("scheme", ["embeded://", "embedded://", "__asset:"])
@pytest.mark.parametrize("folder", ["", "Mira/"])
def test_a_charx_gives_its_portrait_expressions_and_other_files(read, scheme, folder):
    cited = [asset("icon", "main", f"{scheme}a/i.png"), asset("emotion", "喜", f"{scheme}a/喜.PNG")]
    files = {"a/i.png": RED, "a/喜.png": JOY, "x_meta/1.json": b"{}"}
    found = read(charx(card(assets=cited), files, folder=folder))
    assert (found.portrait, expressions(found), found.warnings) == (RED, {"喜": JOY}, ())
    assert contents(found)["x_meta/1.json"] == b"{}"
    assert found.document["data"]["assets"] == cited


def test_the_jpeg_before_a_charx_is_its_portrait(read):
    assert read(PHOTO + charx(card()), "mira.jpg").portrait == PHOTO


def test_risus_png_assets_are_found_in_either_spelling(read):
    risu = {"emotions": [["joy", "__asset:0"], ["awe", "__asset:1"], ["old", b64(RED)]]}
    chunks = {"chara-ext-asset_:0": JOY, "chara-ext-asset_1": PHOTO}
    found = read(picture(chara=card(extensions={"risuai": risu}), **chunks))
    assert expressions(found) == {"joy": JOY, "awe": PHOTO, "old": RED}
    assert found.portrait == RED


def test_missing_and_remote_files_cost_a_warning(read):
    cited = [asset("emotion", "a", "embeded://gone.png"), asset("icon", "main", "https://x.test/")]
    missing, remote = read(charx(card(assets=cited))).warnings
    assert "gone.png" in missing and "not fetched" in remote


def test_an_archive_that_would_swell_is_refused_unread(read):
    content = bytearray(charx(card(), {"big": b"0"}))
    size_at = content.rindex(b"PK\1\2") + 24
    content[size_at : size_at + 4] = (600 << 20).to_bytes(4, "little")
    with pytest.raises(NagoriError, match="unpack to more than 512 MB"):
        read(bytes(content))
    with pytest.raises(NagoriError, match="ordinary ZIP"):
        read(charx(card(), method=zipfile.ZIP_BZIP2))


@given(st.integers(0, 450), st.binary(min_size=1, max_size=4))
def test_a_corrupted_charx_is_read_or_refused_but_never_crashes(tmp_path_factory, at, junk):
    whole = charx(card(assets=[asset("emotion", "joy", "embeded://j")]), {"j": JOY})
    path = save(tmp_path_factory.getbasetemp() / "bad", whole[:at] + junk + whole[at + len(junk) :])
    try:
        assert read_file(path).name == "Mira"
    except NagoriError as error:
        assert str(error).startswith("Cannot import bad. ")


def exported(found, container):
    file = io.BytesIO()
    write_card_file(file, container, found.document, found.portrait, found.assets)
    return file.getvalue()


PATHS = st.sampled_from(["a.png", "b/年.png", "../up.png", "/root", "C:x", "x_meta/" + "n" * 90])
URIS = PATHS.map("embeded://".__add__) | st.sampled_from(
    ["ccdefault:", "https://x.test/a", f"data:image/png;base64,{b64(JOY)}", "__asset:0"]
)
ITEMS = st.builds(asset, st.sampled_from(["icon", "emotion"]), st.sampled_from(["main", "b"]), URIS)
JSON = st.recursive(
    st.none() | st.booleans() | st.integers() | st.text(max_size=5),
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(st.text(max_size=3), inner),
    max_leaves=4,
)


@given(
    st.lists(ITEMS, max_size=4),
    st.dictionaries(PATHS, st.sampled_from([RED, JOY, PHOTO, b"", b"sound"])),
    st.sampled_from([b"", PHOTO]),
    JSON,
    st.lists(st.sampled_from(["png", "json", "charx"]), min_size=1, max_size=3),
)
def test_export_then_import_changes_no_card(tmp_path_factory, items, files, jpeg, odd, containers):
    folder = tmp_path_factory.mktemp("trip")
    document = card(odd=odd, extensions={"odd": odd}, **({"assets": items} if items else {}))
    first = found = read_file(save(folder / "in", jpeg + charx(document | {"odd": odd}, files)))
    for step, container in enumerate(containers):
        content = exported(found, container)
        if container == "charx":
            names = zipfile.ZipFile(io.BytesIO(content)).namelist()
            assert not any(".." in name or ":" in name or name[0] == "/" for name in names)
        found = read_file(save(folder / str(step), content))
        assert (found.document, found.portrait) == (first.document, first.portrait)
        assert (contents(found), found.identity) == (contents(first), first.identity)


@pytest.mark.parametrize(
    ("source", "size"), [(card(), (400, 600)), (PHOTO + charx(card()), (8, 12))]
)
def test_an_exported_png_is_a_picture_with_both_chunks(read, source, size):
    image = Image.open(io.BytesIO(exported(read(source), "png")))
    assert (image.format, image.size) == ("PNG", size)
    assert image.text.keys() >= {"chara", "ccv3"}


def test_a_phones_photo_is_upright_in_an_exported_png():
    photo, exif, file = io.BytesIO(), Image.Exif(), io.BytesIO()
    exif[ExifTags.Base.Orientation] = 6
    Image.new("RGB", (30, 20)).save(photo, "JPEG", exif=exif)
    write_card_file(file, "png", {"data": {"name": "Mira"}}, photo.getvalue(), {})
    assert Image.open(file).size == (20, 30)
