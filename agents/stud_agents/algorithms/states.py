"""A learner's state, as what `storage` holds, and back again with its types as they were."""

import sys
from collections import deque
from importlib import import_module
from typing import Any

import numpy as np

KIND = "__kind__"
COLLECTIONS: dict[str, Any] = {"tuple": tuple, "set": set, "frozenset": frozenset}


def packed(value: Any, place: str = "state") -> Any:
    if isinstance(value, np.ndarray | np.generic) and value.dtype.kind in "biuf":
        return value if isinstance(value, np.ndarray) else value.item()
    if value is None or isinstance(value, int | float | str):
        return value
    if isinstance(value, bytes):
        return {KIND: "bytes", "of": value.hex()}
    if isinstance(value, dict):
        items = {key: packed(item, f"{place}[{key!r}]") for key, item in value.items()}
        if all(isinstance(key, str) and not key.startswith("__") for key in items):
            return items
        return {KIND: "dict", "of": [[packed(key, place), item] for key, item in items.items()]}
    if isinstance(value, list):
        return [packed(item, f"{place}[{number}]") for number, item in enumerate(value)]
    if isinstance(value, deque):
        return {KIND: "deque", "of": packed(list(value), place), "most": value.maxlen}
    for kind, collection in COLLECTIONS.items():
        if isinstance(value, collection):
            return {KIND: kind, "of": packed(list(value), place)}
    if (torch := sys.modules.get("torch")) and isinstance(value, torch.Tensor):
        tensor, dtype = value.detach().cpu(), str(value.dtype).removeprefix("torch.")
        numbers = tensor.float() if dtype == "bfloat16" else tensor  # which NumPy lacks
        return {KIND: "tensor", "of": numbers.numpy(), "bfloat16": dtype == "bfloat16"}
    what = f"an array of {value.dtype}" if hasattr(value, "dtype") else f"a {type(value).__name__}"
    raise ValueError(f"{place} is {what}: keep arrays of numbers, tensors and plain values")


def unpacked(value: Any) -> Any:
    if isinstance(value, list):
        return list(map(unpacked, value))
    if not isinstance(value, dict):
        return value
    if KIND not in value:
        return {key: unpacked(item) for key, item in value.items()}
    kind, content = value[KIND], unpacked(value["of"])
    if kind == "tensor":
        tensor = import_module("torch").from_numpy(content)
        return tensor.bfloat16() if value["bfloat16"] else tensor
    if kind == "deque":
        return deque(content, value["most"])
    if kind == "bytes":
        return bytes.fromhex(content)
    return dict(content) if kind == "dict" else COLLECTIONS[kind](content)
