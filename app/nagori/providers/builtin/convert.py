"""SmolLM2's published weights (Llama layout, bfloat16) as an 8-bit GGUF file.

Only files with the catalogue's checksums get here. One tensor is in memory at a time.
"""

import json
import math
from collections.abc import Callable
from pathlib import Path
from typing import Any, NamedTuple

import gguf
import numpy as np
from numpy.typing import NDArray

_Q8 = gguf.GGMLQuantizationType.Q8_0
_F32 = gguf.GGMLQuantizationType.F32


class _Tensor(NamedTuple):
    name: str
    shape: tuple[int, ...]
    offset: int

    @property
    def stored_as(self) -> gguf.GGMLQuantizationType:
        # The vectors are the norms: tiny, and sensitive to rounding.
        return _Q8 if len(self.shape) == 2 else _F32


def convert(folder: Path, target: Path, count: Callable[[int, int], None]) -> None:
    """Write `target` from the publisher's files, counting the tensors done and in all."""
    config = _json(folder / "config.json")
    weights = folder / "model.safetensors"
    tensors = _list_tensors(weights)
    count(0, len(tensors))

    writer = gguf.GGUFWriter(target, "llama")
    _describe_network(writer, config)
    _describe_tokeniser(writer, config, folder)
    _describe_tensors(writer, config, tensors)
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_ti_data_to_file()
    writer.close()

    # The writer's own way goes through numpy's `tofile`, which does not say that a disk is full.
    with target.open("ab") as stream:
        for done, tensor in enumerate(tensors, 1):
            values = _pair_rotary_rows(tensor.name, _read(weights, tensor), config)
            stream.write(bytes(-stream.tell() % writer.data_alignment))
            stream.write(gguf.quantize(values, tensor.stored_as).tobytes())
            count(done, len(tensors))


def _json(path: Path) -> Any:
    return json.loads(path.read_bytes())


def _list_tensors(weights: Path) -> list[_Tensor]:
    with weights.open("rb") as stream:
        header = json.loads(stream.read(int.from_bytes(stream.read(8), "little")))
        start = stream.tell()
    return [
        _Tensor(name, tuple(record["shape"]), start + record["data_offsets"][0])
        for name, record in header.items()
        if name != "__metadata__"
    ]


def _read(weights: Path, tensor: _Tensor) -> NDArray[np.float32]:
    # numpy has no bfloat16, which is the upper half of a float32.
    halves = np.fromfile(weights, "<u2", math.prod(tensor.shape), offset=tensor.offset)
    widened = halves.astype(np.uint32)
    widened <<= 16
    return widened.view(np.float32).reshape(tensor.shape)


def _pair_rotary_rows(name: str, values: NDArray[np.float32], config: Any) -> NDArray[np.float32]:
    """Transformers rotates row i of a head with row i + half; llama.cpp rotates neighbours."""
    if not name.endswith(("q_proj.weight", "k_proj.weight")):
        return values
    rows = np.arange(len(values)).reshape(-1, 2, _head_size(config) // 2)
    return values[rows.transpose(0, 2, 1).ravel()]


def _head_size(config: Any) -> int:
    return int(config["hidden_size"] // config["num_attention_heads"])


def _describe_network(writer: gguf.GGUFWriter, config: Any) -> None:
    writer.add_file_type(gguf.LlamaFileType.MOSTLY_Q8_0)
    writer.add_quantization_version(gguf.GGML_QUANT_VERSION)
    writer.add_vocab_size(config["vocab_size"])
    writer.add_context_length(config["max_position_embeddings"])
    writer.add_block_count(config["num_hidden_layers"])
    writer.add_embedding_length(config["hidden_size"])
    writer.add_feed_forward_length(config["intermediate_size"])
    writer.add_layer_norm_rms_eps(config["rms_norm_eps"])
    writer.add_head_count(config["num_attention_heads"])
    writer.add_head_count_kv(config["num_key_value_heads"])
    writer.add_rope_dimension_count(_head_size(config))
    writer.add_rope_freq_base(config["rope_theta"])


def _describe_tokeniser(writer: gguf.GGUFWriter, config: Any, folder: Path) -> None:
    tokeniser = _json(folder / "tokenizer.json")
    ids = tokeniser["model"]["vocab"]
    tokens = sorted(ids, key=ids.__getitem__)
    control = {token["content"] for token in tokeniser["added_tokens"] if token["special"]}
    writer.add_tokenizer_model("gpt2")
    writer.add_tokenizer_pre("smollm")
    writer.add_token_list(tokens)
    writer.add_token_types(
        [gguf.TokenType.CONTROL if token in control else gguf.TokenType.NORMAL for token in tokens]
    )
    writer.add_token_merges(tokeniser["model"]["merges"])
    writer.add_bos_token_id(config["bos_token_id"])
    writer.add_eos_token_id(config["eos_token_id"])
    # The chat template opens with that token already.
    writer.add_add_bos_token(False)
    writer.add_chat_template(_json(folder / "tokenizer_config.json")["chat_template"])


def _describe_tensors(writer: gguf.GGUFWriter, config: Any, tensors: list[_Tensor]) -> None:
    names = gguf.get_tensor_name_map(gguf.MODEL_ARCH.LLAMA, config["num_hidden_layers"])
    for tensor in tensors:
        name = names[tensor.name.removesuffix(".weight")] + ".weight"
        size = math.prod(gguf.quant_shape_to_byte_shape(tensor.shape, tensor.stored_as))
        writer.add_tensor_info(name, tensor.shape, np.dtype(np.float32), size, tensor.stored_as)
