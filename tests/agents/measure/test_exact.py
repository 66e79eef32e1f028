"""The walk over ranges, against OpenSpiel's best response on every deal and against plain play."""

from itertools import permutations

import numpy as np
import pyspiel
import pytest
from helpers import VARIANTS, lopsided

from stud_agents import evaluate
from stud_agents.measure.exploitability.exact import exploitability, winnings
from stud_agents.search.held import Sampling
from stud_agents.search.sampling import sample_subgames
from stud_agents.search.strategy import decision_key, down_cards
from stud_agents.search.walk import walk
from stud_env import Hand, Rules, load_policy, play_out
from stud_env.ranges import dealt_from, numbers_of, weight_of_meeting

pytestmark = pytest.mark.slow


def openspiel_exploitability(rules, policy):
    """The game goes to OpenSpiel as a Gambit file, made by walking `Hand`."""
    deck = [rank + suit for rank in rules.ranks for suit in rules.suits]
    size = rules.hole_cards + rules.last_street - 2
    deals = list(permutations(deck, 2 * size))
    lines = ['EFG 2 R "mini" { "0" "1" } ""']
    lines.append(
        'c "" 1 "" { ' + " ".join(f'"{i}" 1/{len(deals)}' for i in range(len(deals))) + " } 0"
    )
    numbers, seen = ({}, {}), []

    def walk(hand):
        if hand.done:
            lines.append(f't "" {len(lines)} "" {{ {hand.payoffs[0]} {hand.payoffs[1]} }}')
            return
        key, actions = hand.information_state(hand.actor), hand.legal_actions()
        own = numbers[hand.actor]
        if key not in own:
            own[key] = len(own) + 1
            seen.append((hand.actor, own[key], actions, hand.observe(hand.actor)))
        names = " ".join(f'"{place}"' for place in range(len(actions)))  # it needs them in order
        lines.append(f'p "" {hand.actor + 1} {own[key]} "n" {{ {names} }} 0')
        for action in actions:
            child = hand.clone()
            child.act(action)
            walk(child)

    for deal in deals:
        walk(Hand(rules, 0, cards=[deal[:size], deal[size:]]))
    game = pyspiel.load_efg_game("\n".join(lines) + "\n")
    answers = policy(
        *(np.stack([s[3][key] for s in seen]) for key in ("observation", "action_mask"))
    )
    table = {
        f"{seat}-{seat}-{number}-n": list(enumerate(answer[actions].tolist()))
        for (seat, number, actions, _), answer in zip(seen, answers, strict=True)
    }
    return 1000 * pyspiel.nash_conv(game, table) / 2 / rules.small_bet, len(seen)


@pytest.mark.parametrize(
    "rules",
    [
        Rules.micro(),
        Rules.micro(ante=2, small_bet=6, stacks=[5, 17], max_raises=2, fold_without_bet=True),
        Rules.mini(max_raises=0, stacks=[7, 30]),
    ],
    ids=str,
)
def test_exact_exploitability_is_openspiels(rules):
    theirs, _ = openspiel_exploitability(rules, lopsided)
    assert exploitability(lopsided, rules) == pytest.approx(theirs, abs=1e-3)


@pytest.mark.parametrize(
    ("rules", "information_sets", "from_random"),
    [
        (Rules.micro(), 3780, 865.4),
        (Rules.mini(), 255_456, 946.1),
        (Rules.midi(), 23_591_520, None),
    ],
    ids=str,
)
def test_the_games_sizes(rules, information_sets, from_random):
    random, asked = load_policy("random"), []

    def counted(observations, masks):
        asked.append(len(masks))
        return random(observations, masks)

    found = exploitability(counted, rules)
    assert sum(asked) == information_sets
    assert from_random in (None, round(found, 1))


@pytest.mark.parametrize(
    "rules",
    [Rules.micro(), Rules.midi(max_raises=0, stacks=[9, 20])],
    ids=str,
)
def test_exact_winnings_are_those_of_plain_play(rules):
    played = evaluate([lopsided, "heuristic"], rules, hands=40_000).results[0]
    exact = winnings(lopsided, load_policy("heuristic", rules), rules)
    assert exact == pytest.approx(played.msb_per_hand, abs=1.5 * played.ci95)


class Best:
    """The response that a walk found, as a policy: it reads each decision's best action back."""

    observation = "compact"

    def __init__(self, state):
        self.actions, self.state = {}, state

    def listen(self, tree, player, holdings, values):
        for node, blank, mask in zip(tree.decisions, tree.blanks, tree.masks, strict=True):
            if tree.player[node] == player:
                best = values[tree.children[node, mask > 0]].argmax(axis=0)
                self.actions[decision_key(blank, self.state.rules)] = np.flatnonzero(mask)[best]

    def __call__(self, compact, masks):
        rules, chosen = self.state.rules, []
        for row in compact:
            (number,) = numbers_of(down_cards(row[None], rules), self.state.unseen)
            chosen.append(self.actions[decision_key(row, rules)][number])
        return np.eye(7)[chosen]


def played_from(state, ranges, policies, hands, rng):
    """Each seat's result in hands dealt from the ranges, in small bets."""
    tables = dealt_from(state, ranges, hands, rng)
    play_out(tables, policies, np.tile([0, 1], (hands, 1)))
    return tables.rewards()


@pytest.mark.parametrize("variant", VARIANTS)
@pytest.mark.parametrize("stacks", [200, [200, 45]], ids=str)
def test_late_values_are_what_the_response_wins_when_it_is_played_out(variant, stacks):
    rules, rng = Rules(variant=variant, stacks=stacks), np.random.default_rng(0)
    agent = load_policy("heuristic", rules)
    (state,) = sample_subgames(rules, [[agent] * 2], 100, 1, rng).states
    ranges = [state.range(seat, agent, in_order=True) for seat in (0, 1)]
    response = Best(state)
    found = walk(
        state, [agent] * 2, ranges, Sampling(3000, rng), responders=[0], listener=response.listen
    )
    met = weight_of_meeting(*ranges)
    copied, gained = found.won[0] / met, found.losses.by_street[0].sum() / met
    assert gained > 0.2
    for first, value in (agent, copied), (response, copied + gained):
        won = played_from(state, ranges, [first, agent], 6000, rng)[:, 0]
        assert value == pytest.approx(won.mean(), abs=3 * won.std() / np.sqrt(len(won)) + 0.02)
