"""A search of your own: try each action in many worlds that look the same to the player."""

import random
from statistics import fmean

from stud_env import Action, Hand, Rules


def check_down(hand: Hand, seat: int) -> int:
    while not hand.done:
        hand.act(min(action for action in hand.legal_actions() if action != Action.FOLD))
    assert hand.payoffs is not None
    return hand.payoffs[seat]


def best_action(hand: Hand, seat: int, worlds: int = 200) -> Action:
    results: dict[Action, list[int]] = {action: [] for action in hand.legal_actions()}
    for seed in range(worlds):
        world = hand.resample(seat, seed)  # all that the seat cannot see, redrawn
        for action, chips in results.items():
            trial = world.clone()
            trial.act(action)
            chips.append(check_down(trial, seat))
    return max(results, key=lambda action: fmean(results[action]))


def main(hands: int = 100) -> float:
    """Small bets a hand that the search wins from random play."""
    rules, rng, won = Rules(), random.Random(0), 0
    known: dict[bytes, Action] = {}
    for seed in range(hands):
        hand = Hand(rules, seed)
        while not hand.done:
            if hand.actor == 0:
                situation = hand.information_state(0)  # hashable, and all that seat 0 knows
                if situation not in known:
                    known[situation] = best_action(hand, 0, worlds=30)
                hand.act(known[situation])
            else:
                hand.act(rng.choice(hand.legal_actions()))
        won += hand.stacks[0] - rules.starting_stacks[0]
    return won / hands / rules.small_bet


if __name__ == "__main__":
    print(f"{main():+.2f} small bets a hand against random play")
