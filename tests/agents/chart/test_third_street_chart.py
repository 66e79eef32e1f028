import numpy as np
import pytest
from PIL import Image, ImageColor

from stud_agents.chart import drawing as chart
from stud_agents.chart.full_table import first_decisions
from stud_agents.chart.starting_hands import classes_of, classify
from stud_agents.commands.chart import main
from stud_env import Rules, load_policy

OPENING, DEFENDING, FACING = range(3)


@pytest.fixture(autouse=True)
def _few_deals(monkeypatch):
    monkeypatch.setattr(chart, "DEALS", 2)


@pytest.mark.parametrize(
    ("variant", "cards", "name"),
    [
        ("high", "4c 4d 4s", "Rolled up"),
        ("high", "Kc 4d Ks", "Split pair, J to A"),
        ("high", "4c 4d Ks", "Buried pair, 2 to 6"),
        ("high", "5h 6h 7h", "Three-flush, lower"),
        ("high", "Qc Ad Kh", "Three-straight, 10 to A high"),
        ("high", "2c 7d 9h", "Junk"),
        ("razz", "Ac 2d 5h", "Three to a five"),
        ("razz", "Kc 2d Ah", "Two low (A to 8), brick buried"),
        ("razz", "Ac 2d Kh", "Two low, brick showing"),
        ("razz", "2c 2d 3h", "Two low, paired"),
        ("hilo", "Ac 3d 5h", "Three low, straight draw"),
        ("hilo", "Ac 3d 8h", "Three low with an ace"),
        ("hilo", "3c Kd 3h", "Low pair, high kicker"),
    ],
)
def test_classes(variant, cards, name):
    assert classify(cards.split(), Rules(variant=variant)) == name


@pytest.mark.parametrize("rules", [Rules(), Rules(6, "razz"), Rules(3, "hilo"), Rules.mini()])
def test_every_class_is_asked_about_with_the_agent_holding_it(rules):
    names, rows = classes_of(rules), set()
    for (spot, row, column), hand in chart._situations(rules):
        rival = rules.num_players - 1 - hand.actor
        assert classify(hand.cards(hand.actor), rules) == names[row]
        assert hand.upcards(rival)[0][0] == chart._doors(rules)[column]
        assert len(hand.history) == [0, rules.num_players, rules.num_players - 1][spot]
        rows.add(row)
    assert len(rows) == len(names)


def test_shares_are_the_agents_and_impossible_spots_are_blank():
    def mixed(observations, masks):
        call, bet = (load_policy(name)(observations, masks) for name in ("call", "raise"))
        return 0.75 * call + 0.25 * bet

    shares = chart.third_street(mixed, Rules())
    possible = ~np.isnan(shares[..., 0])
    assert np.allclose(shares[possible], [0.25, 0.75, 0])
    big_split_pair = classes_of(Rules()).index("Split pair, J to A")
    assert possible[OPENING, big_split_pair].tolist() == [False] * 9 + [True] * 4
    assert possible[FACING, big_split_pair].all()


def test_stacks_too_short_to_chart():
    with pytest.raises(ValueError, match="no decision"):
        chart.third_street("call", Rules.mini(stacks=1))


def test_the_command_writes_a_picture(tmp_path):
    out = tmp_path / "new" / "chart.png"
    assert main(["raise", "--variant", "razz", "--out", str(out)]) == 0
    with Image.open(out) as picture:
        pixels = np.array(picture.convert("RGB"))
    bets, calls, folds = (
        (pixels == ImageColor.getrgb(colour)).all(axis=2).mean()
        for colour, _ in chart.PLAYS.values()
    )
    assert bets > 0.2
    assert calls + folds < 0.01  # only the legend


@pytest.mark.slow
def test_a_full_tables_columns_are_positions_and_dead_cards():
    rules = Rules(8)
    made = first_decisions("heuristic", rules, hands=4000)
    assert (made.situations[made.positions == 0] != 1).all()  # nobody has had a chance to call
    assert set(made.positions) == set(range(7))
    rolled_up, pairs = made.classes == 0, np.isin(made.classes, range(1, 7))
    assert made.dead[rolled_up].max() <= 1
    assert made.dead[pairs].mean() == pytest.approx(5 * 7 / 49, abs=0.06)


@pytest.mark.slow
@pytest.mark.parametrize(("by", "columns"), [("position", 3), ("dead-cards", 4)])
def test_the_command_charts_a_full_table(by, columns, tmp_path):
    shares = chart.at_a_full_table("call", Rules(4), by)
    assert shares.shape[2] == columns
    assert np.isnan(shares[2]).all()  # nobody completes
    assert np.nanmin(shares[:2, ..., 1]) == 1
    assert main(["call", "--by", by, "--players", "3", "--out", str(tmp_path / "chart.svg")]) == 0
    assert "3 seats, all played by it" in (tmp_path / "chart.svg").read_text()
    with pytest.raises(ValueError, match="3 to 8 seats"):
        chart.chart("call", Rules(), by)
