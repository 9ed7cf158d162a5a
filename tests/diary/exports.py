"""Small data exports, in the shapes that ChatGPT and Claude give them."""

MAY_2023 = 1683547200.5


def node(id, parent, role, *parts, at=0, kind="text", **more):
    content = {"content_type": kind, "parts": list(parts)}
    said = {"author": {"role": role}, "create_time": MAY_2023 + at, "content": content} | more
    return {id: {"id": id, "parent": parent, "message": said}}


def chatgpt(id="c1", current="a2"):
    picture = {"content_type": "image_asset_pointer", "asset_pointer": "sediment://file_1"}
    spoken = {"content_type": "audio_transcription", "text": "She is called Biscuit."}
    hidden = {"is_visually_hidden_from_conversation": True}
    mapping = {"root": {"id": "root", "parent": None, "message": None}}
    for each in (
        node("s", "root", "system", ""),
        node("h", "s", "user", "Custom instructions.", metadata=hidden),
        node("u1", "h", "user", picture, "I adopted a greyhound.", kind="multimodal_text"),
        node("swiped", "u1", "assistant", "A whippet!", at=900),
        node("call", "u1", "assistant", "search(dogs)", at=1, recipient="web"),
        node("tool", "call", "tool", "Results.", at=2),
        node("a1", "tool", "assistant", "Lovely. \ue200cite\ue202turn0search1\ue201", at=3),
        node("u2", "a1", "user", spoken, at=60, kind="multimodal_text"),
        node("a2", "u2", "assistant", "A fine name.", at=61),
    ):
        mapping |= each
    about = {"id": id, "title": "Greyhound", "create_time": MAY_2023}
    return about | {"mapping": mapping, "current_node": current}


def claude():
    def said(id, parent, sender, minute, *blocks, **more):
        at = f"2024-02-29T12:{minute:02}:00.000000Z"
        about = {"uuid": id, "parent_message_uuid": parent, "sender": sender, "created_at": at}
        return about | {"text": "This block is not supported.", "content": list(blocks)} | more

    def text(words):
        return {"type": "text", "text": words}

    thought = {"type": "thinking", "thinking": "Be kind."}
    messages = [
        said("1", "0000", "human", 0, text("I play the oboe."), files=[{"file_name": "a.pdf"}]),
        said("2", "1", "assistant", 1, text("Retried away.")),
        said("3", "1", "assistant", 2, thought, {"type": "tool_use"}, text("Since when?")),
    ]
    about = {"uuid": "k1", "name": "Oboe", "created_at": "2024-02-29T12:00:00Z"}
    return about | {"chat_messages": messages}
