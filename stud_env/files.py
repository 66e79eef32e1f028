"""Users' text: reading their files, and printing what is in them."""

import os
from pathlib import Path


def read_text(path: str | os.PathLike[str], max_bytes: int) -> str:
    """UTF-8 text, with or without a byte-order mark, with any line ends."""
    path = Path(path)
    if not path.is_file():  # a pipe or a device has no size to check
        raise ValueError(f"{path}: {'not a regular file' if path.exists() else 'no such file'}")
    if path.stat().st_size > max_bytes:
        raise ValueError(f"{path}: larger than the limit of {max_bytes / 2**20:,.0f} MiB")
    try:
        return path.read_text(encoding="utf-8-sig")
    except UnicodeDecodeError as error:
        raise ValueError(f"{path}: byte {error.start} is not UTF-8; save it as UTF-8") from None


def printable(text: str) -> str:
    """The text with its line ends and other controls spelled out, so it cannot steer a terminal."""
    return "".join(letter if letter.isprintable() else repr(letter)[1:-1] for letter in text)
