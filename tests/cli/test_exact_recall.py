import json


def test_a_phrase_or_a_pattern_is_searched_for_newest_first(bare):
    said = ["A red kite.", "The kite is red.", "RED kite again, my password is hunter22"]
    lines = [
        {"name": "Noor", "is_user": True, "mes": it, "send_date": "2024-05-01T10:00:00Z"}
        for it in said
    ]
    chat = [{"user_name": "Noor", "character_name": "Wren"}, *lines]
    (bare.folder / "c.jsonl").write_text("\n".join(map(json.dumps, chat)))
    bare.run("import", "c.jsonl", "--character", "Wren")
    for query, positions in [('"red kite"', [2, 0]), ("/is (red|hunter)/", [1])]:
        [result] = bare.json("recall", "--character", "Wren", query)
        assert [hit["position"] for hit in result["hits"]] == positions
