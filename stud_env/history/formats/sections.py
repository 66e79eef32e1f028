"""Cuts a file into its hands, so that each is parsed alone and a broken one spoils no other."""

import os
import re
import tomllib
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import chain, pairwise
from pathlib import Path
from typing import Any

from stud_env.files import read_text
from stud_env.history.formats.pokerstars import HEADER, Transcript

MAX_FILE_BYTES = 2**30
MAX_HAND_CHARACTERS = 2**20

# Strings and comments are matched only to step over anything in them that looks like a header.
_HEADER = re.compile(
    r"""
    ^[ \t]* \[ [ \t]* (?P<name> [^\W_][\w-]* | "[^"\n]*" | '[^'\n]*' ) [ \t]* \] (?=[ \t]*(?:\#|$))
        (?! (?:\s|\#.*+)*+ [],] )  # what a comma or a bracket follows is an array within an array
    | '{3} (?s:.*?) '{3} | "{3} (?s:.*?) "{3}
    | '[^'\n]*'? | "[^"\\\n]*+(?:\\.[^"\\\n]*+)*+"?
    | \#.*
    """,
    re.MULTILINE | re.VERBOSE,
)
_PHH_FIELD = re.compile(r"^[ \t]*\w+[ \t]*=", re.MULTILINE)
_CONTENT = re.compile(r"^[ \t]*[^#\s]", re.MULTILINE)


@dataclass(frozen=True)
class Section:
    """The text of one hand."""

    name: str | None
    """Its table's name; None for what precedes every header, which is all of a .phh file."""
    line: int
    text: str

    def line_of(self, action: int) -> int:
        return self.line

    @property
    def is_cut_short(self) -> bool:
        """PHH may stop anywhere."""
        return False

    def check_size(self) -> None:
        if len(self.text) > MAX_HAND_CHARACTERS:
            raise ValueError(f"longer than the limit of {MAX_HAND_CHARACTERS:,} characters a hand")

    def fields(self) -> dict[str, Any]:
        self.check_size()
        try:
            fields = tomllib.loads(self.text)
        except RecursionError:
            raise ValueError("not TOML: nested too deeply") from None
        except ValueError as error:
            cause = re.sub(
                r"(?<=at line )\d+", lambda n: str(int(n[0]) + self.line - 1), str(error)
            )
            cause = cause.replace("end of document", "the end of the hand")
            raise ValueError(f"not TOML: {cause}") from None
        if self.name is not None:
            fields = next(iter(fields.values()))
        return {name.lower(): value for name, value in fields.items()}


class StarsSection(Section):
    """It is named by the site's number for it."""

    @cached_property
    def _transcript(self) -> Transcript:
        self.check_size()
        return Transcript(self.text, self.line)

    def line_of(self, action: int) -> int:
        return self._transcript.lines[action - 1]

    @property
    def is_cut_short(self) -> bool:
        return not self._transcript.ended

    def fields(self) -> dict[str, Any]:
        return self._transcript.fields()


def is_pokerstars(text: str) -> bool:
    first = HEADER.search(text)
    return first is not None and not _PHH_FIELD.search(text, 0, first.start())


def stars_sections(text: str) -> Iterator[Section]:
    """What precedes the first hand, such as an email's greeting, is passed over."""
    line, counted = 1, 0
    for header, following in pairwise(chain(HEADER.finditer(text), [None])):
        if header is not None:
            line, counted = line + text.count("\n", counted, header.start()), header.start()
            yield StarsSection(
                header["name"], line, text[counted : following and following.start()]
            )


def read_sections(path: str | os.PathLike[str]) -> Iterator[Section]:
    path = Path(path)
    text = read_text(path, MAX_FILE_BYTES)
    if is_pokerstars(text):
        yield from stars_sections(text)
        return
    headers = ((m["name"].strip("'\""), m.start()) for m in _HEADER.finditer(text) if m["name"])
    name, start, line = None, 0, 1
    for next_name, end in chain(headers, [("", len(text))]):
        if name is not None:
            yield Section(name, line, text[start:end])
        elif _CONTENT.search(text, 0, end):
            if holds_one_hand(path):  # any tables are that hand's own
                yield Section(None, 1, text)
                return
            yield Section(None, 1, text[:end])
        name, start, line = next_name, end, line + text.count("\n", start, end)


def holds_one_hand(path: Path) -> bool:
    return path.suffix.lower() == ".phh"
