"""A model that runs on the user's own computer, so that no key is needed.

Callers use `catalogue` and `runner`. Downloading, converting and llama.cpp all happen in a child
process (`worker`), so none of them can stall or crash the window, and cancelling is ending it.
"""
