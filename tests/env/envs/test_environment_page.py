"""The tables in docs/environment.md and docs/rules.md say what the code does."""

import ast
import inspect
from dataclasses import asdict
from itertools import takewhile
from pathlib import Path

import pytest

from stud_env import Action, Layout, Rules, irregularities
from stud_env.envs import GAMES
from stud_env.envs.aec import RawStudEnv
from stud_env.envs.common import RESET_OPTIONS
from stud_env.envs.single import StudEnv
from stud_env.envs.vector import StudVectorEnv
from stud_env.match.observation import match_fields
from stud_env.rules import ENV_VERSION

DOCS = Path(__file__).parents[3] / "docs"


def table(header, page="environment.md"):
    """The cells of the table whose first row starts so, without their backticks."""
    text = (DOCS / page).read_text(encoding="utf-8")
    lines = takewhile(bool, text[text.index(f"\n| {header} |") + 1 :].splitlines())
    return [[cell.strip(" `") for cell in line.split("|")[1:-1]] for line in lines][2:]


@pytest.mark.parametrize(
    ("form", "header"),
    [("one_hot", "Field"), ("compact", "Compact field"), ("counts", "Counts field")],
)
def test_the_observation_tables(form, header):
    layout = Layout.of(Rules(), form)
    assert table(f"{header} | Start") == [
        [
            name,
            str(layout.slices[name].start),
            " × ".join(map(str, shape)),
            axes,
            meaning.strip("`"),
        ]
        for name, shape, axes, meaning, _ in layout.fields
    ]
    assert [form, *(f"{Layout.of(Rules(n), form).size:,}" for n in range(2, 9))] in table("Seats")


def test_the_table_of_rules():
    listed = {name: ast.literal_eval(default) for name, default, _ in table("Field | Default")}
    assert listed == asdict(Rules())


def test_the_table_of_arguments():
    for face, env in {"AEC": RawStudEnv, "Gymnasium": StudEnv, "vector": StudVectorEnv}.items():
        taken = {
            name: getattr(parameter.default, "value", parameter.default)
            for name, parameter in inspect.signature(env).parameters.items()
            if parameter.kind is parameter.KEYWORD_ONLY
        }
        rows = [row for row in table("Argument") if face in row[2]]
        assert {row[0]: ast.literal_eval(row[1]) for row in rows} == taken


def test_the_tables_of_ids_and_reset_options():
    assert [row[1:] for row in table("Game")] == [
        [f"stud_env:{single}-v{ENV_VERSION}", f"stud/{aec}-v{ENV_VERSION}"]
        for single, aec, _ in GAMES
    ]
    assert tuple(row[0] for row in table("Option")) == RESET_OPTIONS


def test_the_rulebooks_tables():
    assert {row[1]: int(row[0]) for row in table("Number", "rules.md")} == Action.__members__
    staged = {row[0] for row in table("In `stud_env.irregularities`", "rules.md")}
    assert staged == {kind.__name__ for kind in irregularities.Irregularity.__subclasses__()}
    rates = {name: float(rate) for name, _, rate in table("Option", "rules.md")}
    assert Rules(fold_without_bet=True, **rates) == Rules.card_room()


def test_the_table_of_a_matchs_fields():
    assert table("Field | Heads-up", "matches.md") == [
        [name, " × ".join(map(str, shape)), axes, meaning]
        for name, shape, axes, meaning, _ in match_fields(Rules())
    ]
