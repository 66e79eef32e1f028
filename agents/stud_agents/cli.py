"""The `stud` command. It imports a command's module only to run it, so that help is instant."""

import io
import os
import sys
from importlib import import_module

COMMANDS = {
    "train": "Train an agent, by one of our algorithms or your own",
    "eval": "Play agents against each other, and say what each wins",
    "exploit": "Measure what a best response wins from an agent",
    "quiz": "Write graded decisions, for training language models",
    "sweep": "Train algorithms × settings × seeds, here or on a Ray cluster",
    "play": "Play against agents in the terminal",
    "replay": "Check hand histories against the rules, or step through one",
    "advise": "Ask an agent what to do in a spot, and why",
    "review": "Find the decisions that cost the most in hands that were played",
    "plot": "Draw the learning curves of runs and sweeps",
    "chart": "Draw how an agent plays third street",
    "compile": "Compile everything now, as when building an image, and not on first use",
}
USAGE = "\n".join(
    [
        "Seven Card Stud for reinforcement learning.\n",
        "usage: stud COMMAND [--help], or stud --version\n",
        *(f"  {name:<9}{summary}" for name, summary in COMMANDS.items()),
    ]
)


def main(arguments: list[str] | None = None) -> int:
    for stream in sys.stdout, sys.stderr:
        if isinstance(stream, io.TextIOWrapper):  # a console may lack ×, ± or a name's letters
            stream.reconfigure(errors="replace")
    command, *rest = (sys.argv[1:] if arguments is None else arguments) or ["--help"]
    if command in ("-h", "--help"):
        print(USAGE)
        return 0
    if command == "--version":
        from importlib.metadata import version  # which takes longer than all of the help

        print("stud-env", version("stud-env"))
        return 0
    if command not in COMMANDS:
        print(f"stud: unknown command {command!r}\n\n{USAGE}", file=sys.stderr)
        return 2
    if not os.path.exists("agent.safetensors"):  # no code comes from a run's folder
        sys.path.append(os.getcwd())  # for agents named as module:attribute
    try:
        return int(import_module(f"stud_agents.commands.{command}").main(rest))
    except (ValueError, OSError, MemoryError) as error:
        from stud_env.files import printable

        print(printable(f"stud {command}: {str(error) or 'out of memory'}"), file=sys.stderr)
        return 2
    except KeyboardInterrupt:
        return 130
