"""Agents and checkpoints on disk: safetensors files, written atomically and never pickled."""

import json
import os
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np
from safetensors import SafetensorError, safe_open
from safetensors.numpy import save_file

from stud_env.engine.state import Array
from stud_env.rules import ENV_VERSION

FORMAT_VERSION = 1  # covers the features and networks that give the arrays their meaning
ARRAY = "__array__"


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """A file to write that then takes `path`'s place whole, or not at all."""
    draft = path.with_name(f".{path.name}.partial")
    try:
        draft.touch()
        mode = draft.stat().st_mode
        yield draft
        draft.chmod(mode)  # safetensors would leave it readable by its owner alone
        with draft.open("r+b") as file:
            os.fsync(file.fileno())
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


def write_json(path: Path, content: Any) -> None:
    with replacing(path) as draft:
        draft.write_text(json.dumps(content, indent=1) + "\n", encoding="utf-8")


def _checksum(text: str, arrays: dict[str, Array]) -> str:
    total = zlib.crc32(text.encode())
    for name in sorted(arrays):
        array = arrays[name]
        total = zlib.crc32(array.data, zlib.crc32(f"{array.dtype}{array.shape}".encode(), total))
    return str(total)


def save(path: Path, content: dict[str, Any]) -> None:
    """Store JSON-like data with arrays anywhere in it."""
    arrays: dict[str, Array] = {}

    def set_aside(array: Array) -> dict[str, str]:
        name = str(len(arrays))
        arrays[name] = np.asarray(array, order="C")
        return {ARRAY: name}

    text = json.dumps(content, default=set_aside)
    metadata = {
        "format": str(FORMAT_VERSION),
        "environment": str(ENV_VERSION),
        "content": text,
        "checksum": _checksum(text, arrays),
    }
    with replacing(path) as draft:
        save_file(arrays, draft, metadata)


def load(path: Path) -> dict[str, Any]:
    try:
        with safe_open(path, framework="numpy") as file:
            metadata = file.metadata() or {}
            arrays = {name: file.get_tensor(name) for name in file.keys()}  # noqa: SIM118
    except (SafetensorError, TypeError) as error:
        raise ValueError(f"{path} is damaged: {error}") from None
    if "format" not in metadata:
        raise ValueError(f"{path} is damaged, or was not written by stud-env")
    if metadata["format"] != str(FORMAT_VERSION):
        raise ValueError(
            f"{path} has format version {metadata['format']}, "
            f"and this release reads {FORMAT_VERSION}"
        )
    if metadata.get("environment") != str(ENV_VERSION):
        raise ValueError(
            f"{path} was made for the observations of environment v{metadata.get('environment')}, "
            f"and this release has v{ENV_VERSION}"
        )
    if metadata.get("checksum") != _checksum(metadata.get("content", ""), arrays):
        raise ValueError(f"{path} is damaged: its checksum does not match")
    content: dict[str, Any] = json.loads(
        metadata["content"], object_hook=lambda item: arrays[item[ARRAY]] if ARRAY in item else item
    )
    return content
