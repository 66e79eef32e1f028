"""A file of every prompt and reply, so that no call is paid for twice."""

import json
import os
import sys
import threading
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

from stud_env.files import cannot_write, printable, read_text

FORMAT = 1
MAX_BYTES = 2**32
_LINE_START = '{"format": '
_WRITING = threading.Lock()


class Transcript:
    """One model's replies, by their prompts. Each is a line of JSON, written when it comes."""

    def __init__(self, path: str | os.PathLike[str], model: str) -> None:
        self.path, self.model = Path(path).absolute(), model
        self.replies: dict[str, str | None] = {}
        text = read_text(path, MAX_BYTES) if self.path.exists() else ""
        lines, _, last = text.rpartition("\n")
        cut_off = _is_cut_off(last)
        for place, row in _rows(lines if cut_off else text, path):
            if row.get("format") != FORMAT or not {"model", "prompt", "reply"} <= row.keys():
                raise ValueError(f"{place}: not a line of a transcript of format {FORMAT}")
            if row["model"] != model:
                raise ValueError(f"{place}: a reply by {row['model']}, and this is {model}")
            if not (isinstance(row["prompt"], str) and isinstance(row["reply"], str | None)):
                raise ValueError(f"{place}: the prompt and the reply must be text")
            self.replies[row["prompt"]] = row["reply"]
        if cut_off:
            os.truncate(path, self.path.stat().st_size - len(last.encode()))
        self._append("\n" if last and not cut_off else "")  # a bad path must cost no call
        if self.replies:
            said = f"{model} has {len(self.replies):,} replies in {path}, which are used again."
            print(printable(said), file=sys.stderr)

    def record(self, replies: Mapping[str, str | None]) -> None:
        rows = (
            {"format": FORMAT, "model": self.model, "prompt": prompt, "reply": reply}
            for prompt, reply in replies.items()
        )
        self.replies.update(replies)
        self._append("".join(json.dumps(row) + "\n" for row in rows))

    def _append(self, text: str) -> None:
        try:
            self.path.parent.mkdir(parents=True, exist_ok=True)
            with _WRITING, self.path.open("a", encoding="utf-8", newline="\n") as file:
                file.write(text)
        except OSError as error:
            raise cannot_write(self.path, error) from None


def _rows(text: str, path: str | os.PathLike[str]) -> Iterator[tuple[str, dict[str, Any]]]:
    """Each with its place in the file. A line that is no JSON object gives an empty row."""
    for number, line in enumerate(text.split("\n"), 1):
        if line.strip():
            try:
                row = json.loads(line)
            except (ValueError, RecursionError):
                row = None
            yield f"{path}, line {number}", row if isinstance(row, dict) else {}


def _is_cut_off(line: str) -> bool:
    """Whether it is the start of a line of ours, as a kill in mid-write leaves."""
    try:
        json.loads(line)
    except (ValueError, RecursionError):
        return bool(line) and line.startswith(_LINE_START[: len(line)])
    return False
