"""`stud compile`"""

import tyro

from stud_agents import compiling
from stud_agents.commands.progress import progress_bar
from stud_env.files import printable


def options() -> None:
    """Compile everything now, on every core. NUMBA_CACHE_DIR says where the result is kept."""


def main(arguments: list[str]) -> int:
    tyro.cli(options, prog="stud compile", args=arguments)
    with progress_bar("Compiling") as show:
        folder = compiling.compile(on_progress=show)
    print(printable(f"Compiled. The cache is under {folder}."))
    return 0
