import gguf
import numpy as np
import pytest


def stored(path, name):
    tensor = next(tensor for tensor in gguf.GGUFReader(path).tensors if tensor.name == name)
    return gguf.dequantize(tensor.data, tensor.tensor_type)


def test_matrices_keep_their_values_to_eight_bits(tiny_gguf, tiny_weights):
    original = tiny_weights["model.layers.0.mlp.down_proj.weight"]
    assert np.abs(stored(tiny_gguf, "blk.0.ffn_down.weight") - original).max() < 8 / 127


def test_norms_are_kept_exactly(tiny_gguf, tiny_weights):
    assert np.array_equal(
        stored(tiny_gguf, "output_norm.weight"), tiny_weights["model.norm.weight"]
    )


@pytest.mark.parametrize("kind", ["q", "k"])
def test_rows_that_rotate_together_become_neighbours(tiny_gguf, tiny_weights, kind):
    original = tiny_weights[f"model.layers.0.self_attn.{kind}_proj.weight"]
    order = [
        head + row + half
        for head in range(0, len(original), 32)
        for row in range(16)
        for half in (0, 16)
    ]
    assert np.array_equal(stored(tiny_gguf, f"blk.0.attn_{kind}.weight").round(), original[order])
