"""MCCFR's information sets: a card bucket, a summary of the betting and, if short, the stacks."""

from typing import Any, NamedTuple

import numpy as np

from stud_agents.tabular.buckets import SCRATCH, TIER_BITS, Abstraction, card_bucket, tier
from stud_env import Array, Rules
from stud_env.engine.chance import scramble
from stud_env.engine.state import BIG_BET, BRING_IN, CHECK_CALL, COMPLETE, Table
from stud_env.native.kernel import compiled, kernel
from stud_env.native.memory import on_stack
from stud_env.observation.info_state import INFO_STATE, InfoState, read, read_rows
from stud_env.policies.choices import as_choices, futile_reply, narrow
from stud_env.rules import MAX_CHIPS

# A seat's line of play has nine bits for each street.
STREET_BITS = 9
ON_STREET = (1 << STREET_BITS) - 1
WAGER, BIG_WAGER, OPENED_PASSIVELY, CALLED = 1, 8, 64, 128
WAGERS = 7

DEPTHS = np.array([1e-9, 0.6, 1.1, 2.1, 3.1, 4.6])  # of the chips left to bet, in big bets
PRICES = np.array([0.04, 0.08, 0.12, 0.16, 0.2, 0.25, 0.3, 0.36])
POTS = np.array([0.3, 0.6, 1.0, 1.6, 2.5, 4.0, 6.5])  # in big bets
SHORT = 1 << 62


@compiled
def mark(street: int, full_wagers: int, action: int) -> int:
    """What an action adds to its seat's line."""
    if action >= COMPLETE:
        marks = WAGER + BIG_WAGER * (action == BIG_BET and street == 4)
    elif action == CHECK_CALL or action == BRING_IN:
        calls = full_wagers or (street == 3 and action == CHECK_CALL)
        marks = CALLED if calls else OPENED_PASSIVELY
    else:
        marks = 0
    return marks << STREET_BITS * (street - 3)


@compiled
def on_street(line: int, street: int) -> int:
    return line >> STREET_BITS * (street - 3) & ON_STREET


@compiled
def both_rivals(first: int, second: int) -> int:
    """Two lines of the three-handed micro game, as one. Heads-up the second is 0."""
    return first | second << 2 * STREET_BITS


@compiled
def hashed(bucket: int, lines: int) -> int:
    """A key for what has too many bits to be one."""
    return int(np.int64(scramble(scramble(np.uint64(bucket)) + np.uint64(lines)))) | 1


@compiled
def deep_situation(game: Table, street: int, bucket: int, mine: int, theirs: int) -> int:
    """Where the stacks are too deep to matter, or the abstraction does not see them."""
    if game.seats > 2:
        return hashed(bucket, mine << 4 * STREET_BITS | theirs)
    if game.last_street == 4:
        return 1 + (bucket << 4 * STREET_BITS | mine << 2 * STREET_BITS | theirs)
    if game.last_street == 5:
        return hashed(bucket, mine << 3 * STREET_BITS | theirs)
    # This street in full; of the earlier ones, the pot's size and who pressed on the last two.
    small_bets = last = before = 0
    for earlier in range(3, street):
        my_play, their_play = on_street(mine, earlier), on_street(theirs, earlier)
        wagers = (my_play & WAGERS) + (their_play & WAGERS)
        small_bets += wagers * (2 if earlier > 4 else 1)
        small_bets += (my_play // BIG_WAGER & WAGERS) + (their_play // BIG_WAGER & WAGERS)
        before = last
        last = 0 if wagers == 0 else (3 if my_play >= CALLED else 1) + (wagers > 1)
    pot = 0
    for edge in (1, 2, 4, 6, 9, 13):
        pot += small_bets >= edge
    summary = ((street * 8 + pot) * 8 + last) * 8 + before
    betting = on_street(mine, street) << STREET_BITS | on_street(theirs, street)
    return bucket << 4 * STREET_BITS | summary << 2 * STREET_BITS | betting


@compiled
def situation(
    game: Table, street: int, bucket: int, lines: tuple[int, int], chips: tuple[int, int, int]
) -> int:
    """The key of an information set, which is never 0.

    `chips` are the pot, the price of a call, and what the shorter stack would have left after it.
    """
    (mine, theirs), (pot, to_call, left) = lines, chips
    depth = tier(left / game.big_bet, DEPTHS)
    if depth == len(DEPTHS) or game.last_street < 7:
        return deep_situation(game, street, bucket, mine, theirs)
    # Short stacks come up less, so their situations are fewer: equity alone stands for the cards.
    price = tier(to_call / (pot + to_call), PRICES) if to_call else 0
    pressed = (on_street(theirs, street - 1) & WAGERS > 0) if street > 3 else False
    summary = (
        ((street * 8 + depth) * 8 + tier(pot / game.big_bet, POTS)) * 16 + price
    ) * 2 + pressed
    betting = on_street(mine, street) << STREET_BITS | on_street(theirs, street)
    return SHORT | (summary << TIER_BITS | bucket % (1 << TIER_BITS)) << 2 * STREET_BITS | betting


@compiled
def line_of(info: InfoState, seat: int) -> int:
    """The sum of the marks of a seat's actions."""
    line = 0
    for street in range(3, info.street + 1):
        big_bets = info.big_bets[seat, street]
        line += mark(street, 0, BRING_IN) * info.bring_ins[seat, street]
        line += mark(street, 0, CHECK_CALL) * info.checks[seat, street]
        line += mark(street, 1, CHECK_CALL) * info.calls[seat, street]
        line += mark(street, 0, COMPLETE) * (info.wagers[seat, street] - big_bets)
        line += mark(street, 0, BIG_BET) * big_bets
    return line


@kernel
def _situate(start: int, stop: int, compact: Array, games: Array, at: Array, *rest: Any) -> bool:
    abstraction, buckets, futile, keys, choices = rest
    game, info, scratch = games[0], on_stack(INFO_STATE), on_stack(SCRATCH)
    for row in range(start, stop):
        if not read(compact[row], game, at[0], info):
            return False
        buckets[row] = card_bucket(info, game, scratch, abstraction)
        futile[row] = futile_reply(info, game, scratch.spare)
        narrow(choices[row], info.to_call, futile[row])
        deep = abstraction < 3 or min(info.stacks[0], info.stacks[1]) == at[0].scale
        left = MAX_CHIPS if deep else min(info.stacks[0] - info.to_call, info.stacks[1])
        theirs = both_rivals(line_of(info, 1), line_of(info, 2) if game.seats > 2 else 0)
        lines = line_of(info, 0), theirs
        keys[row] = situation(
            game, info.street, buckets[row], lines, (info.pot, info.to_call, left)
        )
    return True


class Situated(NamedTuple):
    buckets: Array
    futile: Array
    """As a set of actions: the fold or the call, if it would be a sure mistake against a wager."""
    keys: Array
    choices: Array
    """The masks, narrowed as by `worth_choosing`."""


def situate(observations: Array, masks: Array, rules: Rules, abstraction: Abstraction) -> Situated:
    buckets, futile, keys = np.empty((3, len(observations)), np.int64)
    out = Situated(buckets, futile, keys, as_choices(observations, masks))
    read_rows(_situate, observations, rules, abstraction, *out)
    return out
