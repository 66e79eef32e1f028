"""What each action is worth to one holding against ranges, in small bets. Folding is worth 0."""

from collections.abc import Sequence

import numpy as np

from stud_agents.search.sampling import late_street
from stud_agents.search.walk import Walk
from stud_env import Array, Hand, Policy, PublicState, Range, play_out
from stud_env.ranges import dealt_from, deck_lasts, weight_of_meeting

DEALS_AT_ONCE = 5000  # a table takes 6 kB


def can_be_exact(hand: Hand) -> bool:
    """Two hands are left, every upcard is out, and each will have a river of its own."""
    return sum(hand.live) == 2 and hand.street >= late_street(hand.rules) and deck_lasts(hand)


def exact_values(state: PublicState, own: Range, rival: Range, agent: Policy) -> Array:
    """[legal actions], with the best play from then on against the agent. `own` is one holding."""
    hand, walk = state.hand, Walk(state, [None, agent], [own, rival])
    net = walk.values[0][walk.tree.children[0, hand.legal_actions()], 0]
    put_in = state.rules.starting_stacks[own.seat] - hand.stacks[own.seat]
    return np.asarray(net / weight_of_meeting(own, rival) + put_in / state.rules.small_bet)


def sampled_values(
    state: PublicState,
    ranges: Sequence[Range],
    policy: Policy,
    samples: int,
    rng: np.random.Generator,
) -> Array:
    """[legal actions, samples], with the policy playing on for everyone. Actions share deals."""
    seat, actions, gained = ranges[0].seat, np.array(state.hand.legal_actions()), []
    for start in range(0, samples, DEALS_AT_ONCE):
        dealt = dealt_from(state, ranges, min(DEALS_AT_ONCE, samples - start), rng)
        tables = dealt.copy(np.tile(dealt.every, len(actions)))
        tables.act(tables.every, actions.repeat(len(dealt)))
        seating = np.zeros((len(tables), state.rules.num_players), int)
        for street in range(state.hand.street, state.rules.last_street + 1):
            (live,) = np.nonzero(tables.live[:, seat])  # a fold settles its result
            play_out(tables, [policy], seating, until=street + 1, among=live)
        gained.append((tables.rewards() - dealt.rewards()[0])[:, seat].reshape(len(actions), -1))
    return np.hstack(gained)
