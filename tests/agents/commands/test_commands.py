"""What all the commands have in common."""

import json
import os
import subprocess
import sys
from pathlib import Path

import pytest
from learners import TINY, flags

from stud_agents import train
from stud_agents.cli import main
from stud_agents.experiments.curves import curve_of, curves_in, write_curves
from stud_env import Rules, __version__

MEASURING = [["eval", "call", "raise", "--hands", "20"], ["exploit", "call", "--mini"]]


@pytest.mark.parametrize("command", MEASURING, ids=lambda command: command[0])
@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("[rule]\nante = 2", "unknown config key 'rule'; did you mean 'rules'"),
        ("variant = 'razz'", "unknown config key 'variant'"),
        ("hands = 500\n[rules]", "unknown config key 'hands'"),
        ("[rules]\nantes = 2", "unknown option 'antes'"),
        ("algorithm = 'ppo'\nante = 2", "unknown ppo setting 'ante'"),
        ("algorithms = ['ppo']\n[nfsp]\nwidht = 2", "unknown nfsp setting 'widht'"),
        ("algorithms = ['ppo']\n[settings.rules]\nante = 2", "is a table of settings"),
    ],
)
def test_no_part_of_a_config_is_passed_over(command, text, cause, tmp_path, capsys):
    (tmp_path / "game.toml").write_text(text)
    assert main([*command, "--config", str(tmp_path / "game.toml")]) == 2
    assert cause in capsys.readouterr().err


@pytest.mark.parametrize("command", [*MEASURING, [*MEASURING[0], "--round-robin"]])
def test_every_result_names_its_game(command, tmp_path, capsys):
    (tmp_path / "game.toml").write_text("[rules]\nmini_game = true\nante = 2")
    game = "mini stud, ante 2, bring-in 2, bets 4/8, stacks 200"
    assert main([*command, "--config", str(tmp_path / "game.toml")]) == 0
    assert game in capsys.readouterr().out
    assert main([*command, "--config", str(tmp_path / "game.toml"), "--json"]) == 0
    printed = json.loads(capsys.readouterr().out)
    assert (printed["game"], printed["rules"]["ante"]) == (game, 2)


def test_a_runs_name_cannot_steer_the_terminal(tmp_path, capsys):
    run = str(tmp_path / "a\x1b[2Jb")
    for command in (
        ["train", "ppo", "--out", run, *flags(**TINY)],
        ["train", "ppo", "--out", run],
        ["eval", run, "call", "--hands", "20"],
        ["eval", run, "call", "--hands", "20", "--round-robin"],
        ["eval", run, "call", "--players", "3"],
        ["plot", run, "--out", f"{run}.png"],
    ):
        main(command)
        printed = "".join(capsys.readouterr())
        assert "a\\x1b[2Jb" in printed
        assert "\x1b" not in printed


def test_the_command_a_run_its_curves_and_the_citation_give_one_version(tmp_path, capsys):
    citation = (Path(__file__).parents[3] / "CITATION.cff").read_text("utf-8")
    assert f"\nversion: {__version__}\n" in citation
    assert main(["--version"]) == 0
    assert capsys.readouterr().out == f"stud-env {__version__}\n"
    run = train("mccfr", rules=Rules.micro(), decisions=1, reports=1, out=tmp_path / "run")
    write_curves(tmp_path / "curves.csv", [curve_of(run, "mine")])
    (curve,) = curves_in([tmp_path / "curves.csv"])
    assert run.report["version"] == curve.origin.version == __version__


@pytest.mark.parametrize("command", [[], ["sweep"]])
def test_help_prints_on_any_console(command):
    done = subprocess.run(
        [sys.executable, "-m", "stud_agents", *command, "--help"],
        env=os.environ | {"PYTHONIOENCODING": "cp1251"},
        capture_output=True,
    )
    assert (done.returncode, b"algorithms" in done.stdout) == (0, True)
