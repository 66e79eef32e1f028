"""Runs, their files, and the commands that make and read them."""

import json
import signal
import subprocess
import sys
import time
from pathlib import Path

import numba
import pytest
from helpers import SIGKILL, with_signals
from learners import TINY, flags
from safetensors import safe_open
from safetensors.numpy import load_file, save_file

from stud_agents import Settings, resume, storage, train
from stud_agents.cli import main
from stud_agents.commands.output import print_table
from stud_agents.experiments.sweep_plans import plan
from stud_agents.training.loop import Progress, learn
from stud_agents.training.recipes import RECIPES, Recipe, read_config
from stud_agents.training.runs import Run
from stud_env import Hand, Rules, load_policy


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    return train("ppo", out=tmp_path_factory.mktemp("run"), **TINY)


def test_flags_override_the_config_and_the_folder_records_both(tmp_path, capsys, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "my.toml").write_text("clip = 0.1\nwidth = 99\n[rules]\nsmall_bet = 10\n")
    assert main(["train", "ppo", "--config", "my.toml", "--players", "3", *flags(**TINY)]) == 0
    (folder,) = (tmp_path / "runs").iterdir()
    recipe = Run(folder).recipe
    assert (recipe.settings.clip, recipe.settings.width) == (0.1, 16)
    assert recipe.rules == Rules(num_players=3, small_bet=10)
    assert list(folder.glob("events.out.tfevents.*"))
    printed = capsys.readouterr().out
    assert all(name in printed for name in ("random", "call", "raise", "heuristic"))
    assert main(["eval", str(folder), "call", "--hands", "30", "--json"]) == 0  # in its own game
    assert json.loads(capsys.readouterr().out)["hands"] == 30


def test_a_run_never_overwrites_another(run):
    before = run.agent_file.read_bytes()
    with pytest.raises(FileExistsError, match="--resume"):
        train("ppo", out=run.folder, **TINY | {"seed": 1})
    assert resume(run).agent_file.read_bytes() == before


def test_a_run_in_progress_cannot_be_resumed_too(tmp_path):
    with pytest.raises(ValueError, match="another process"):
        train("ppo", out=tmp_path, watch=lambda run, progress: resume(run), **TINY)


@with_signals
@pytest.mark.parametrize(
    "stop",
    [
        signal.SIGTERM,
        *(pytest.param(s, marks=pytest.mark.slow) for s in (signal.SIGINT, SIGKILL)),
    ],
)
def test_a_stopped_process_resumes_to_the_same_agent(stop, tmp_path):
    settings = TINY | {"decisions": 20_000, "device": "cpu"}
    stopped = Run(tmp_path / "stopped")
    seconds = 0 if stop == SIGKILL else 1000  # a stop that can be heard must save

    def has_begun():
        logged = sum(file.stat().st_size for file in stopped.folder.glob("events.*"))
        return logged > 1000

    command = [
        "train",
        "ppo",
        "--out",
        stopped.folder,
        *flags(**settings, checkpoint_seconds=seconds),
    ]
    with subprocess.Popen([sys.executable, "-m", "stud_agents", *command]) as process:
        while not has_begun() and process.poll() is None:
            time.sleep(0.01)
        process.send_signal(stop)
    assert process.returncode == (-stop if stop == SIGKILL else 128 + stop)
    assert stopped.checkpoint_file.exists()
    assert not stopped.finished
    assert main(["train", "--resume", str(stopped.folder)]) == 0
    whole = train("ppo", out=tmp_path / "whole", **settings)
    assert stopped.report["results"] == whole.report["results"]
    assert checksum(stopped.agent_file) == checksum(whole.agent_file)


def checksum(path):
    with safe_open(path, "numpy") as file:
        return file.metadata()["checksum"]


@pytest.mark.parametrize(
    "damage",
    [
        lambda b: b[: len(b) // 2],
        lambda b: b[:-1] + bytes([b[-1] ^ 1]),
        lambda b: b"",
        lambda b: b"\x80\x04K\x01.",
    ],
)
def test_a_damaged_agent_is_refused(run, tmp_path, damage):
    (tmp_path / "agent.safetensors").write_bytes(damage(run.agent_file.read_bytes()))
    with pytest.raises(ValueError, match="damaged"):
        load_policy(tmp_path, Rules())


def restamped(file, folder, **changes):
    with safe_open(file, "numpy") as opened:
        save_file(load_file(file), folder / file.name, opened.metadata() | changes)
    return folder / file.name


def test_an_agent_of_a_later_format_or_later_features_is_refused(run, tmp_path):
    with pytest.raises(ValueError, match="format version 7"):
        load_policy(restamped(run.agent_file, tmp_path, format="7"))
    content = storage.load(run.agent_file, storage.AGENT)
    storage.save(tmp_path / "later", storage.AGENT, content | {"features": 7})
    with pytest.raises(ValueError, match="version of the features '7'"):
        load_policy(tmp_path / "later")


def test_only_what_may_read_raw_observations_depends_on_the_environments_version(run, tmp_path):
    seen = [part[None] for part in Hand(Rules(), 0).observe(Hand(Rules(), 0).actor).values()]
    agent = load_policy(restamped(run.agent_file, tmp_path, environment="7"))
    assert (agent(*seen) == load_policy(run)(*seen)).all()
    plug_in = Path(__file__).parents[2] / "released/dfba083/plug-in-run/agent.safetensors"
    for file, format in (plug_in, storage.AGENT), (run.checkpoint_file, storage.CHECKPOINT):
        with pytest.raises(ValueError, match="environment v7"):
            storage.load(restamped(file, tmp_path, environment="7"), format)


def test_the_clocks_leave_compiling_out():
    class Compiles:
        def iterate(self, rng, progress):
            began = time.process_time()
            numba.njit(lambda x: x + 1)(1)
            self.cpu_seconds = time.process_time() - began
            return 1, {}

    learner, progress = Compiles(), Progress()
    learn(learner, Settings(decisions=1), progress)
    assert 0 < progress.cpu_seconds < learner.cpu_seconds / 2


@pytest.mark.parametrize(
    "change", [{"num_players": 3}, {"variant": "razz"}, {"ante": 2}, {"max_raises": 2}]
)
def test_an_agent_for_other_rules_is_refused(run, change):
    with pytest.raises(ValueError, match=f"other rules: {next(iter(change))}"):
        load_policy(run, Rules(**change))


def test_an_agent_plays_at_any_stacks_chip_size_or_tidiness(run):
    assert load_policy(run, Rules.card_room(ante=5, small_bet=20, stacks=[30, 900])).rules.ante == 5


def test_a_config_reads_the_same_however_it_was_saved(tmp_path):
    clean, typed = tmp_path / "clean.toml", tmp_path / "typed.toml"
    clean.write_text('algorithm = "ppo"\nbatch_size = 1000\n[rules]\nvariant = "razz"\n')
    text = (
        '# mine\r\nAlgorithm = "PPO"\r\nbatch-size = 1e3 # big\r\n\r\n[Rules]\r\nVARIANT = "Razz"'
    )
    typed.write_bytes(text.encode("utf-8-sig"))
    assert Recipe.of(read_config(typed)) == Recipe.of(read_config(clean))


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("widht = 3", "did you mean 'width'"),
        ("width = 1.5", "width must be a whole number"),
        ("clip = 'high'", "clip must be a number"),
        ("pool_share = 2", "pool_share must be a number from 0 to 1"),
        ("bfloat16 = 'yes'", "bfloat16 must be a bool"),
        ("device = 'abacus'", "device 'abacus' cannot be used"),
        ("\nwidth = ", "bad.toml: Invalid value"),
        ("algorithm = 'nfsp'", "recipe for nfsp"),
        ("format = 9", "format version 9"),
        ("trace = 5", "trace must be a number from 0 to 1"),
        ("pool_share = 0.6\nsparring_share = 0.6", "sum to 1.2, which is past 1"),
        ("width = 1e12", "width must be a whole number from 1 to 4,096"),
        ("hands = 4000000", "hands must be a whole number from 1 to 262,144"),
        ("learning_rate = 0", "learning_rate must be"),
        ("report_hands = 10\n[rules]\nnum_players = 8", "report_hands must be"),
        ("[rules]\nstacks = 1", "nobody has a decision"),
        ("[rules]\nnum_players = 9", "num_players must be"),
        ("[rules]\nantes = 1", "unknown option 'antes'"),
        pytest.param("#" * 2**21, "limit of 1 MiB", id="huge"),
    ],
)
def test_a_bad_config_names_its_cause_and_leaves_no_run(tmp_path, capsys, text, cause):
    (tmp_path / "bad.toml").write_text(text)
    assert (
        main(["train", "ppo", "--config", f"{tmp_path}/bad.toml", "--out", f"{tmp_path}/run"]) == 2
    )
    assert cause in capsys.readouterr().err
    assert not (tmp_path / "run").exists()


@pytest.mark.parametrize("path", sorted(RECIPES.glob("*.toml")), ids=lambda path: path.stem)
def test_every_shipped_recipe_is_valid(path, tmp_path):
    config = read_config(path.stem)
    recipes = next(iter(plan(config).values())) if "algorithms" in config else [Recipe.of(config)]
    (tmp_path / "again.toml").write_text(recipes[0].toml())
    assert Recipe.of(read_config(tmp_path / "again.toml")) == recipes[0]


def test_plot_draws_runs_together(run, tmp_path):
    other = train("ppo", out=tmp_path / "$cost_{", **TINY | {"seed": 1})
    assert main(["plot", str(run.folder), str(other.folder), "--out", f"{tmp_path}/c.svg"]) == 0
    assert "cost_{" in (tmp_path / "c.svg").read_text()


def test_a_wide_table_splits_no_figure(capsys, monkeypatch):
    monkeypatch.setenv("COLUMNS", "80")
    figures = [f"-1,05{column}.0 ± 157.0" for column in range(5)]
    name = "ppo learning_rate=0.001 width=128 depth=3 final_entropy=0.05"
    print_table("sweep", Rules(), ("", "exploitability", *"abcd"), [(name, *figures)])
    printed = capsys.readouterr().out
    assert all(printed.count(figure) == 1 for figure in figures)
    assert name in printed
    assert max(map(len, printed.splitlines())) <= 80


def test_help_needs_no_heavy_imports():
    check = "import sys, stud_agents.cli as c; c.main(['--help']); sys.exit('numpy' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", check], capture_output=True).returncode == 0
