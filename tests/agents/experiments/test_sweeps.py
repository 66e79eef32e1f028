"""A sweep reuses only what the same code and settings made, here and on a cluster."""

import pickle
import sys
from dataclasses import replace
from pathlib import Path
from types import SimpleNamespace

import pytest
from learners import TINY

from stud_agents import evaluate, resume, storage, sweep, train
from stud_agents.cli import main
from stud_agents.experiments import jobs
from stud_agents.training.runs import Run
from stud_env import load_policy

PLUG_IN = """
import stud_agents
from parts import play


class Mine(stud_agents.Algorithm):
    liking, saves = 1.0, 0

    def iterate(self, rng, progress):
        from parts.late import STEP

        self.liking += STEP
        return 100, {}

    def policy(self):
        return lambda observations, masks: play.weigh(masks, self.liking)

    def state(self):
        Mine.saves += 1
        return {"liking": self.liking}

    def restore(self, state):
        self.liking = state["liking"]
"""
FILES = {
    "mine.py": PLUG_IN,
    "parts/late.py": "from .deep import STEP",
    "parts/deep.py": "STEP = 1",
    "parts/play.py": """
def weigh(masks, liking):
    weights = masks * [1, liking, 1, 1, 1, 1, 1]
    return weights / weights.sum(axis=1, keepdims=True)
""",
    "s.toml": """
algorithms = ["mine:Mine"]
settings = { decisions = 200, reports = 0, report_hands = 200 }
""",
}
BRIEF = {"decisions": 200, "reports": 0, "report_hands": 200}


def forget_the_plug_in():
    for name in [name for name in sys.modules if name.partition(".")[0] in ("mine", "parts")]:
        del sys.modules[name]


@pytest.fixture(autouse=True)
def _plug_in(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setattr(sys, "dont_write_bytecode", True)  # it misses edits within a second
    Path("parts").mkdir()
    for name, text in FILES.items():
        Path(name).write_text(text)
    yield
    forget_the_plug_in()


def edit(file, old, new):
    assert old in Path(file).read_text()
    Path(file).write_text(Path(file).read_text().replace(old, new))


def liking(folder):
    return storage.load(Run(Path(folder)).agent_file, storage.AGENT)["state"]["liking"]


def swept(**options):
    (row,) = sweep("s.toml", "out", **options)
    return Path("out", *row.runs)


@pytest.mark.parametrize("new_process", [False, True])
def test_an_edit_to_any_module_that_a_plug_in_imports_trains_it_again(new_process, capsys):
    first = swept()
    edit("mine.py", "    def policy", "    # Only a comment.\n    def policy")
    assert swept() == first
    assert "Reused 1 finished and 0 stopped runs in out, of the 1" in capsys.readouterr().err
    edit("parts/deep.py", "1", "20")
    if new_process:
        forget_the_plug_in()
    assert (liking(swept()), liking(first)) == (41, 3)
    assert "left alone 1 of other or unknown code" in capsys.readouterr().err
    edit("parts/deep.py", "20", "1")
    assert swept() == first


def test_an_edit_during_a_sweep_changes_none_of_its_runs():
    edit("s.toml", "settings", "seeds = [0, 1]\nsettings")
    change = lambda done: Path("parts/deep.py").write_text("STEP = 20")  # noqa: E731
    (row,) = sweep("s.toml", "out", on_progress=change)
    assert [liking(Path("out", run)) for run in row.runs] == [3, 3]


@pytest.mark.parametrize("then", ["nothing", "config put back", "sweep raised too"])
def test_a_run_that_was_trained_on_is_not_counted(then):
    first = swept()
    edit(first / "config.toml", "decisions = 200", "decisions = 2000")
    resume(first)
    if then == "config put back":
        edit(first / "config.toml", "decisions = 2000", "decisions = 200")
    if then == "sweep raised too":  # its schedules were stretched, so it is still another run
        edit("s.toml", "decisions = 200", "decisions = 2000")
    second = swept()
    assert (liking(first), liking(second)) == (21, 21 if then == "sweep raised too" else 3)
    assert first != second == swept()


def test_a_run_resumes_with_edited_code_only_when_told_to():
    run = train("mine:Mine", out="run", **BRIEF)
    edit(run.config_file, "decisions = 200", "decisions = 300")
    edit("parts/deep.py", "1", "20")
    with pytest.raises(ValueError, match="delete code_digest"):
        resume(run)
    edit(run.config_file, "code_digest", "# code_digest")
    assert liking(resume(run)) == 23


def test_an_agent_is_rebuilt_by_edited_code_only_if_it_plays_as_it_did(capsys):
    run = train("mine:Mine", out="run", **BRIEF)
    before = evaluate([run, "call"], hands=200)
    edit("parts/deep.py", "1", "20")
    forget_the_plug_in()
    assert evaluate([run, "call"], hands=200) == before
    assert "mine:Mine has been edited since run was trained" in capsys.readouterr().err
    edit("parts/play.py", "[1, liking,", "[liking, 1,")
    forget_the_plug_in()
    with pytest.raises(ValueError, match="now plays otherwise"):
        load_policy(run)


def test_a_checkpoint_asks_for_the_state_once():
    train("mine:Mine", out="run", **BRIEF)
    assert sys.modules["mine"].Mine.saves == 2  # the other is the check after one iteration


def test_a_setting_that_is_retired_opens_in_what_was_stored_and_is_refused_in_new_work():
    run = train("mine:Mine", out="run", **BRIEF, holdings=1)
    assert "holdings" not in run.config_file.read_text()
    with pytest.raises(ValueError, match="no longer has holdings, which is always 1"):
        train("mine:Mine", **BRIEF, holdings=4)
    edit(run.config_file, "seed", "holdings = 4\nseed")
    stored = Run(run.folder).recipe
    assert (stored.settings, stored.values()["holdings"]) == (run.recipe.settings, 4)
    agent = storage.load(run.agent_file, storage.AGENT)
    before, agent["settings"]["holdings"] = evaluate([run, "call"], hands=200), 4
    storage.save(run.agent_file, storage.AGENT, agent)
    assert evaluate([run, "call"], hands=200) == before


@pytest.fixture
def ray(monkeypatch):
    """A stand-in for a cluster, whose one worker is this process, away from the current folder."""

    def remote(**options):
        def wrap(function):
            def call(*arguments):
                ray.asked.append(options)
                with monkeypatch.context() as away:
                    away.setattr(sys, "path", [p for p in sys.path if p != str(Path.cwd())])
                    away.chdir("parts")
                    result = function(*arguments)
                forget_the_plug_in()
                return lambda: result

            return SimpleNamespace(remote=call)

        return wrap

    ray = SimpleNamespace(asked=[], resources={}, remote=remote, cloudpickle=pickle)
    ray.is_initialized, ray.cluster_resources = lambda: True, lambda: ray.resources
    ray.put, ray.get = lambda value: value, lambda ready: ready()
    ray.wait = lambda pending: (pending[:1], pending[1:])
    monkeypatch.setitem(sys.modules, "ray", ray)
    monkeypatch.setenv("RAY_USAGE_STATS_ENABLED", "0")
    return ray


def test_a_cluster_gets_the_edited_code(ray):
    first = swept(ray_address="stand-in")
    edit("parts/deep.py", "1", "20")
    assert (liking(swept(ray_address="stand-in")), liking(first)) == (41, 3)


def test_a_worker_with_other_code_is_refused(ray, monkeypatch):
    code = {"mine": ("mine.py", PLUG_IN.replace("+=", "*=").encode())}
    own_code = jobs._own_code
    monkeypatch.setattr(jobs, "_own_code", lambda: own_code() | code)
    with pytest.raises(ValueError, match="not that which this run began with"):
        swept(ray_address="stand-in")


@pytest.mark.parametrize(
    ("device", "gpus", "reserved"), [("auto", 2, 1), ("auto", 0, 0), ("cpu", 2, 0), ("cuda", 0, 1)]
)
def test_a_job_reserves_the_gpu_that_it_will_use(ray, device, gpus, reserved):
    ray.resources["GPU"] = gpus
    edit("s.toml", "reports", f'device = "{device}", reports')
    swept(ray_address="stand-in")
    assert [options["num_gpus"] for options in ray.asked] == [reserved]


def test_a_sweep_gathers_seeds_and_skips_what_is_finished(tmp_path):
    config, out = tmp_path / "sweep.toml", tmp_path / "out"
    settings = "\n".join(f"{name} = {value}" for name, value in TINY.items())
    config.write_text(
        f'algorithms = ["ppo"]\nseeds = [0, 1]\n[settings]\n{settings}\n[ppo]\nclip = [0.1, 0.3]'
    )
    rows = sweep(config, out)
    assert [row.name for row in rows] == ["ppo clip=0.1", "ppo clip=0.3"]
    runs = [Run(out / name) for name in rows[1].runs]
    assert runs[1].recipe.settings == replace(runs[0].recipe.settings, seed=1, clip=0.3)
    a, b = (run.report["results"][0]["msb_per_hand"] for run in runs)
    assert rows[1].scores["yardstick"] == pytest.approx(
        ((a + b) / 2, 12.706 * abs(a - b) / 2), rel=1e-3
    )
    assert (out / "sweep.png").exists()

    written = {path: path.stat().st_mtime_ns for path in out.glob("*/agent.safetensors")}
    assert main(["sweep", str(config), "--out", str(out)]) == 0
    assert written == {path: path.stat().st_mtime_ns for path in out.glob("*/agent.safetensors")}


@pytest.mark.slow
def test_a_sweep_starts_nothing_unless_all_of_it_can(tmp_path):
    (tmp_path / "s.toml").write_text('algorithms = ["ppo", "mccfr"]\n[rules]\nnum_players = 3')
    with pytest.raises(ValueError, match="heads-up"):
        sweep(tmp_path / "s.toml", tmp_path / "out")
    assert not (tmp_path / "out").exists()
