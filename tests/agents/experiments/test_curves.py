"""Only curves of one experiment are averaged, however their file has been saved."""

import csv
import re
import shutil
from pathlib import Path

import pytest

from stud_agents import plot, sweep
from stud_agents.experiments import plots
from stud_agents.experiments.curves import curves_in, read_curves, write_curves
from stud_agents.training.recipes import RECIPES

OLD_SWEEP = Path(__file__).parents[2] / "released" / "dfba083" / "sweep"
BENCHMARK = RECIPES / "benchmark.csv"
PPO = [c for c in read_curves(BENCHMARK) if c.game.startswith("micro") and c.name == "ppo"]


@pytest.fixture(autouse=True)
def _in_a_new_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def lines(monkeypatch):
    """What a plot shows: each label in the legend, with its line's heights."""
    figures = []
    monkeypatch.setattr(plots, "save_figure", lambda figure, path: figures.append(figure))

    def lines(*sources):
        plot(sources)
        labels = [text.get_text().replace("\n", " ") for text in figures[-1].legends[0].texts]
        drawn = [list(line.get_ydata()) for line in figures[-1].axes[0].lines]
        return dict(zip(labels, drawn, strict=True))

    return lines


def mine(path, score, seeds=(0, 1), name="ppo", **changes):
    settings = {k: v for k, v in PPO[0].settings.items() if k != "from"}
    settings |= {"metered": False} | changes
    times = [dict.fromkeys(["decisions", "seconds", "cpu_seconds"], at) for at in (1, 2)]
    points = [time | {"exploitability": score} for time in times]
    curve = PPO[0]._replace(name=name, points=points, settings=settings)
    write_curves(Path(path), [curve._replace(seed=seed) for seed in seeds])
    return path


def test_sweeps_that_differ_in_a_setting_get_a_line_each(lines):
    drawn = lines(mine("a.csv", 10, clip=0.1), mine("b.csv", 30, (2, 3), clip=0.3))
    assert drawn == {"ppo clip=0.1": [10, 10], "ppo clip=0.3": [30, 30]}


def test_more_seeds_of_one_experiment_join_its_line_and_each_counts_once(lines):
    assert lines(mine("a.csv", 10), mine("b.csv", 40, [2]), "a.csv") == {"ppo": [20, 20]}


def test_the_same_seed_with_other_scores_is_another_experiment(lines):
    drawn = lines(mine("a.csv", 10), mine("b.csv", 30))
    assert drawn == {"ppo": [10, 10], "ppo from=b.csv": [30, 30]}


def test_a_users_ppo_stays_out_of_the_stored_baseline(lines):
    write_curves(Path("stored.csv"), PPO)
    drawn = lines("stored.csv", mine("a.csv", 10, (8, 9), metered=True))
    stored = lines("stored.csv")["ppo (open)"]
    assert drawn == {"ppo from=benchmark (open)": stored, "ppo (open)": [10, 10]}


def test_files_without_settings_take_those_of_their_runs_or_stay_apart(lines):
    mccfr = [curve for curve in curves_in([OLD_SWEEP]) if curve.name == "mccfr"]
    assert [curve.settings["deals"] for curve in mccfr] == [2, 2]
    for name in "a.csv", "b.csv":
        shutil.copy(OLD_SWEEP / "curves.csv", name)
    assert {"mccfr from=a.csv", "mccfr from=b.csv"} < set(lines("a.csv", "b.csv"))


def test_a_file_without_settings_keeps_its_algorithms_apart_among_the_shipped_ones(monkeypatch):
    released = OLD_SWEEP.with_name("benchmark")
    monkeypatch.setattr("stud_agents.experiments.curves.RECIPES", released)
    assert len({curve.experiment for curve in read_curves(released / "benchmark.csv")}) == 3 * 4


@pytest.mark.slow
def test_two_real_sweeps_are_told_apart(lines):
    for deals in 2, 3:
        settings = f"decisions = 200, reports = 2, report_hands = 20, deals = {deals}"
        config = f'algorithms = ["mccfr"]\nrules.micro_game = true\nsettings = {{ {settings} }}'
        Path("s.toml").write_text(config)
        sweep("s.toml", f"out{deals}")
    alone = [lines(out)["mccfr"] for out in ("out2", "out3")]
    assert lines("out2", "out3") == {"mccfr deals=2": alone[0], "mccfr deals=3": alone[1]}


@pytest.mark.parametrize("delimiter", ",;\t")
def test_a_spreadsheet_may_sort_it_and_save_it_its_own_way(delimiter):
    shutil.copy(BENCHMARK, "clean.csv")
    with open("clean.csv", newline="") as file:
        header, *rows = csv.reader(file)
    rows.sort(key=lambda row: row[header.index("exploitability")])
    for row in rows:
        row[header.index("decisions")] = f"{int(row[header.index('decisions')]):,}"
    if delimiter != ",":
        rows = [[re.sub(r"^(\d+)\.(\d+)$", r"\1,\2", cell) for cell in row] for row in rows]
    with open("saved.csv", "w", newline="", encoding="utf-8-sig") as file:
        csv.writer(file, delimiter=delimiter).writerows([["My curves"], [], header, *rows])
    assert read_curves(Path("saved.csv")) == read_curves(Path("clean.csv"))


def test_a_name_that_is_retyped_in_one_row_splits_no_curve(lines):
    path = Path(mine("a.csv", 10))
    path.write_text(path.read_text().replace(",ppo,", ",ppo.,", 1))
    assert lines(path) == {"ppo": [10, 10]}


@pytest.mark.parametrize("name", ["=1+1", "+1", "-1", "@A1", "\t=1", "'quoted", "1/2"])
def test_a_name_stays_text(name):
    with open(mine("a.csv", 10, name=name), newline="") as file:
        assert {row["name"] for row in csv.DictReader(file)} == {f"'{name}"}
    assert {curve.name for curve in read_curves(Path("a.csv"))} == {name}


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        (",10,", ",nan,", "a.csv:2: .* exploitability must be a plain number, not 'nan'"),
        (",10,", ',"1,234",', "must be a plain number, not '1,234'"),
        (",2,2,2,", ",1,2,2,", "a.csv:3: .* ppo has two points at 1 decisions"),
        (",open,", ",opne,", "a.csv:2: .* unknown track 'opne'; did you mean 'open'"),
        (",ppo,", ",,", "a.csv:2: .* a row has a game and a name"),
        ("seed,", "sown,", "it lacks 'seed'"),
    ],
)
def test_a_bad_row_is_named(old, new, cause):
    path = Path(mine("a.csv", 10))
    path.write_text(path.read_text().replace(old, new))
    with pytest.raises(ValueError, match=cause):
        read_curves(path)
