"""Recall by meaning: optional vectors from a small local model, kept beside the index.

Nothing here imports onnxruntime or tokenizers until an `Encoder` is made.
"""
