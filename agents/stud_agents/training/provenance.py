"""Which version of this package made a result."""

import subprocess
from functools import cache
from pathlib import Path
from shutil import which

from stud_env import __version__

CHECKOUT = Path(__file__).parents[3]


@cache
def commit() -> str:
    """The checkout's commit, with -dirty if it has been edited; or else the release's version."""
    if (CHECKOUT / ".git").exists() and (CHECKOUT / "stud_env").is_dir() and which("git"):
        command = ["git", "-C", str(CHECKOUT), "describe", "--always", "--dirty", "--exclude=*"]
        if described := subprocess.run(command, capture_output=True, text=True).stdout.strip():
            return described
    return f"v{__version__}"


def provenance() -> dict[str, str]:
    return {"version": __version__, "commit": commit()}
