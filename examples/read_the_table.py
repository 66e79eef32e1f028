"""What a match's tallies are worth: the same learner, with them and without.

It meets one of two opponents, which stays for the whole match. The learner is a table of action
values, found by Q-learning. With the tallies, it also knows whether its opponent has been
seen to fold.
"""

import argparse

import gymnasium
import numpy as np

from stud_env import Layout, Pool, Rules, equity

RULES = Rules()
TABLES, HANDS = 1024, 40
POTS = range(1, 20)  # in small bets
SHAPE = 2, 5, 8, 2, len(POTS) + 1  # habits, street, equity, facing a bet, pot
SMALL_BETS = Layout.of(RULES).scale / RULES.small_bet  # in 1 of an observation's chips


def quitter(observations, masks):
    """Calls all the way, and then gives up on the river without a very good hand."""
    river = Layout.of(RULES).split(observations)["street"][:, -1] == 1
    quits = river & (equity(observations, RULES, samples=30) < 0.9) & (masks[:, 0] == 1)
    return np.eye(7)[np.where(quits, 0, 1 + masks[:, 1:].argmax(axis=1))]


def situations(layout, observations, tallies):
    field = layout.split(observations)
    habits = tallies * (field["habits"][:, 1, -1, 0] > 0)  # the opponent, on any street, folding
    share = equity(observations[:, layout.hand], RULES, samples=30)
    pot = np.digitize(field["pot"][:, 0] * 2 * SMALL_BETS, POTS)
    parts = field["street"].argmax(axis=1), share * 7.99, field["to_call"][:, 0] > 0, pot
    return np.ravel_multi_index([part.astype(int) for part in (habits, *parts)], SHAPE)


def play(values, tallies, steps, seed, learning):
    """Returns each table's small bets a hand."""
    opponents = Pool(["call", quitter], [3, 1])
    envs = gymnasium.make_vec("stud_env:StudMatch-v0", TABLES, hands=HANDS, opponent=opponents)
    layout, rng, visits = envs.unwrapped.layout, np.random.default_rng(seed), np.ones(values.shape)
    seen, _ = envs.reset(seed=seed)
    won, hands = np.zeros((2, TABLES))
    for step in range(steps):
        where = situations(layout, seen["observation"], tallies)
        exploring = learning * (1 - step / steps) ** 2 > rng.random((TABLES, 1))
        whims = rng.random((TABLES, 7)) * (np.arange(7) > 0)  # a fold has nothing to teach
        liking = np.where(exploring, whims, values[where])
        actions = np.where(seen["action_mask"], liking, -np.inf).argmax(axis=1)
        before = layout.split(seen["observation"])
        seen, rewards, *_ = envs.step(actions)
        after = layout.split(seen["observation"])
        ended = after["hands_left"][:, 0] < before["hands_left"][:, 0]
        won, hands = won + rewards, hands + ended
        if learning:  # each decision learns from its hand's reward, or else from the next decision
            ahead = values[situations(layout, seen["observation"], tallies)]
            onward = np.where(seen["action_mask"], ahead, -np.inf).max(axis=1)
            onward -= after["committed"][:, 0] * SMALL_BETS
            rows = before["hands_left"][:, 0] > 0  # the step after a match's end only deals
            cells = where[rows], actions[rows]
            np.add.at(visits, cells, 1)
            sunk = before["committed"][:, 0] * SMALL_BETS  # so that a fold is always worth 0
            errors = (np.where(ended, rewards, onward) + sunk)[rows] - values[cells]
            np.add.at(values, cells, errors / np.minimum(visits[cells], TABLES))
    return won / hands


def main(steps):
    results = {}
    for tallies in False, True:
        values = np.zeros((np.prod(SHAPE), 7))
        play(values, tallies, steps, seed=0, learning=True)
        won = 1000 * play(values, tallies, 600, seed=1, learning=False)
        results[tallies] = won.mean(), 1.96 * won.std() / np.sqrt(TABLES)
        print(
            f"{'with' if tallies else 'without'} tallies: %+.0f ± %.0f msb/hand" % results[tallies]
        )
    return results


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--steps", type=int, default=1000)
    main(parser.parse_args().steps)
