"""Kills, full disks and edited configs lose nothing, and never pass for something else."""

import signal

import pytest
from learners import TINY, flags
from tensorboard.backend.event_processing.event_accumulator import EventAccumulator

from stud_agents import resume, train
from stud_agents.cli import main
from stud_agents.training.runs import Run
from stud_env import load_policy

pytestmark = pytest.mark.slow


@pytest.fixture
def run(tmp_path):
    return train("ppo", out=tmp_path / "run", **TINY)


def edit(run, old, new):
    run.config_file.write_text(run.config_file.read_text().replace(old, new))


def test_a_finished_run_trains_on_when_its_budget_is_raised(run, capsys):
    assert main(["train", "--resume", str(run)]) == 0
    assert "had already finished" in capsys.readouterr().out
    before = run.agent_file.read_bytes()
    edit(run, "decisions = 3000", "decisions = 6000")
    assert main(["train", "--resume", str(run)]) == 0
    assert "Trained" in capsys.readouterr().out
    assert run.report["decisions"] >= 6000
    assert run.agent_file.read_bytes() != before


def test_other_edits_are_refused(run):
    edit(run, "clip = 0.2", "clip = 0.3")
    with pytest.raises(ValueError, match="has been changed"):
        resume(run)
    edit(run, "decisions = 3000", "decisions = 6000")
    run.checkpoint_file.unlink()
    with pytest.raises(ValueError, match="no checkpoint to go on from"):
        resume(run)


def test_a_cut_config_never_resumes(run, tmp_path):
    text = run.config_file.read_text().rstrip()
    for length in range(0, len(text), 7):
        (tmp_path / "config.toml").write_text(text[:length])
        with pytest.raises(ValueError, match=r"config\.toml"):
            resume(tmp_path)


def test_drafts_left_by_a_kill_are_cleared_away(run, tmp_path):
    drafts = [run.folder / name for name in (".agent.partial.safetensors", ".tmpAb3xYz")]
    drafts.append(tmp_path / "new" / ".config.partial.toml")
    for draft in drafts:
        draft.parent.mkdir(exist_ok=True)
        draft.touch()
    edit(run, "decisions = 3000", "decisions = 4000")
    resume(run)
    train("ppo", out=tmp_path / "new", **TINY)
    assert not any(draft.exists() for draft in drafts)


@pytest.mark.parametrize("room", [200, 5000])
def test_a_full_disk_gets_one_line_and_leaves_the_last_good_files(run, room, capsys):
    edit(run, "decisions = 3000", "decisions = 4000")
    before = run.agent_file.read_bytes(), run.checkpoint_file.read_bytes()
    resource = pytest.importorskip("resource")
    limits, handler = resource.getrlimit(resource.RLIMIT_FSIZE), signal.getsignal(signal.SIGXFSZ)
    assert handler is signal.SIG_IGN  # so a write past the limit fails as on a full disk
    resource.setrlimit(resource.RLIMIT_FSIZE, (room, limits[1]))
    try:
        status = main(["train", "--resume", str(run)])
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    complaints = [
        line for line in capsys.readouterr().err.splitlines() if "decisions/s" not in line
    ]
    assert (status, len(complaints)) == (2, 1)
    assert complaints[0].startswith(f"stud train: cannot write {run.folder}")
    assert (run.agent_file.read_bytes(), run.checkpoint_file.read_bytes()) == before
    assert {file.name for file in run.folder.glob(".*")} <= {".lock"}
    load_policy(run)
    assert resume(run).report["decisions"] >= 4000


def test_ppo_logs_what_shows_why_a_run_fails(tmp_path):
    assert main(["train", "ppo", "--out", str(tmp_path), *flags(**TINY, epochs=4)]) == 0
    log = EventAccumulator(str(tmp_path)).Reload()
    kl, clipped, explained = (
        [event.value for event in log.Scalars(name)]
        for name in ("approx_kl", "clip_fraction", "explained_variance")
    )
    assert 0 < min(kl) < 0.1
    assert 0 <= min(clipped) <= max(clipped) < 1
    assert explained[0] == 0 < max(explained) < 1  # the value starts as a constant
    assert log.Scalars("approx_kl")[-1].step == Run(tmp_path).report["decisions"]
