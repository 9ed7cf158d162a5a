"""A one-layer model with a real one's tokeniser and chat template, and any context.

What it writes is noise. What llama.cpp caches depends only on the tokens, so this counts a long
context's cache hits in minutes on a computer where a real model would take hours.
"""

import gguf
import numpy as np

WIDTH = 32
_SQUARES = ("attn_q", "attn_k", "attn_v", "attn_output", "ffn_gate", "ffn_up", "ffn_down")
_NORMS = ("blk.0.attn_norm", "blk.0.ffn_norm", "output_norm")


def write_stand_in(real, target, context):
    fields, writer = gguf.GGUFReader(real).fields, gguf.GGUFWriter(target, "llama")
    for name, field in fields.items():
        if name.startswith("tokenizer."):
            writer.add_key_value(name, field.contents(), *field.types)
    writer.add_context_length(context)
    writer.add_block_count(1)
    writer.add_embedding_length(WIDTH)
    writer.add_feed_forward_length(WIDTH)
    writer.add_head_count(1)
    writer.add_layer_norm_rms_eps(1e-5)
    shapes = {"token_embd": (len(fields["tokenizer.ggml.tokens"].data), WIDTH)}
    shapes |= {f"blk.0.{name}": (WIDTH, WIDTH) for name in _SQUARES}
    shapes |= dict.fromkeys(_NORMS, (WIDTH,))
    dice = np.random.default_rng(0)
    for name, shape in shapes.items():
        writer.add_tensor(f"{name}.weight", dice.standard_normal(shape, np.float32) / WIDTH)
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_tensors_to_file()
    writer.close()
    return target
