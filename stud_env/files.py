"""Users' files: reading them, writing them whole, and printing what is in them."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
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


@contextmanager
def replacing(path: str | os.PathLike[str]) -> Iterator[Path]:
    """A file to write that then takes `path`'s place whole, or not at all."""
    target = Path(path).resolve()
    if target.exists() and not target.is_file():
        raise ValueError(f"{path}: not a regular file")
    draft = target.with_name(f".{target.stem}.partial{target.suffix}")
    try:
        target.parent.mkdir(parents=True, exist_ok=True)
        draft.touch()
        mode = draft.stat().st_mode
        yield draft
        draft.chmod(mode)  # safetensors would leave it readable by its owner alone
        with draft.open("r+b") as file:
            os.fsync(file.fileno())
        draft.replace(target)
    except OSError as error:
        raise cannot_write(path, error) from None
    finally:
        if draft.exists():
            draft.unlink()


def cannot_write(path: str | os.PathLike[str], error: OSError) -> OSError:
    return type(error)(f"cannot write {path}: {error.strerror or error}")


def printable(text: str) -> str:
    """The text with its line ends and other controls spelled out, so it cannot steer a terminal."""
    return "".join(letter if letter.isprintable() else repr(letter)[1:-1] for letter in text)
