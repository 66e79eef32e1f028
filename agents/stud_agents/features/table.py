"""The seats, the betting and the chips, in a poker player's terms."""

import numpy as np

from stud_agents.features.cards import describe_cards, longest_suit
from stud_agents.features.writer import FeatureWriter, write, write_ramps, write_rank, write_ranks
from stud_env.engine.ranking import (
    ACE_TO_EIGHT,
    PAIR,
    ace_low,
    rank_counts,
    rank_hand,
    rank_high,
    ranks_of_suit,
    read_value,
)
from stud_env.engine.state import DOOR_SLOT, Table, card_set
from stud_env.native.kernel import compiled
from stud_env.native.sets import count, has
from stud_env.observation.info_state import InfoState

DEPTHS = 0.25, 0.5, 1.0, 1.5, 2.0, 3.0, 4.0, 6.0, 9.0  # of a stack, in big bets


@compiled
def describe_betting(out: FeatureWriter, info: InfoState, seat: int, street: int) -> None:
    write(out, info.opened[seat, street])
    write(out, info.checks[seat, street] + info.bring_ins[seat, street])
    write(out, info.calls[seat, street])
    write(out, info.wagers[seat, street])
    write(out, info.wagers[seat, street] - 1)
    if street == 4:
        write(out, info.big_bets[seat, street] / 2)


@compiled
def card_in(info: InfoState, game: Table, seat: int, slot: int) -> int:
    """As a set, which is empty unless it has been seen."""
    return card_set(info.cards[seat, slot]) & game.deck if has(info.slots[seat], slot) else 0


@compiled
def describe_seat(out: FeatureWriter, game: Table, info: InfoState, seat: int, unseen: int) -> None:
    live, hole = has(info.live, seat), info.known[0] & ~info.board[0]
    board = info.board[seat] | info.common if live else 0
    strength = rank_hand(game.variant, info.known[0] | info.common)
    write(out, live)
    write(out, has(info.all_in, seat))
    write(out, info.bets[seat] / game.big_bet / 4)
    write(out, live and strength > rank_hand(game.variant, board))
    describe_cards(out, board, unseen * live)
    door = card_in(info, game, seat, DOOR_SLOT)
    latest = card_in(info, game, seat, min(info.street, 6) - 1)
    door_rank, latest_rank = rank_counts(door)[0], rank_counts(latest)[0]
    write_ranks(out, door)
    write_rank(out, door_rank)
    write_rank(out, latest_rank)
    write(out, rank_counts(board)[1] & door_rank != 0)
    write(out, rank_counts(board)[1] & latest_rank != 0)
    write(out, rank_counts(hole)[0] & door_rank != 0)
    for street in range(3, game.last_street + 1):
        describe_betting(out, info, seat, street)


@compiled
def dealt_among(info: InfoState, first: int, stop: int) -> int:
    """How many of these seats are taken, so that a match's empty ones make no difference."""
    taken = 0
    for seat in range(first, stop):
        taken += info.starting_stacks[seat] > 0
    return taken


@compiled
def describe_pot(out: FeatureWriter, game: Table, info: InfoState) -> None:
    for street in range(3, game.last_street + 1):
        write(out, info.street == street)
    big_bet, pot, to_call = game.big_bet, info.pot, info.to_call
    write(out, to_call / (pot + to_call) * 2 if to_call else 0.0)
    write(out, to_call / big_bet)
    write(out, np.log1p(pot / big_bet) / 3.5)
    write(out, pot / big_bet / 8)
    seats = dealt_among(info, 0, game.seats)
    write(out, count(info.live) / seats)
    write(out, dealt_among(info, game.seats - info.position, game.seats) / (seats - 1))


@compiled
def main_rival(game: Table, info: InfoState) -> int:
    """The live opponent who has wagered most, and most lately; among equals, the best board."""
    rival, most = 1, -1
    for seat in range(1, game.seats if game.seats > 2 else 0):
        threat = 0
        for street in range(3, info.street + 1):
            threat += (info.wagers[seat, street] * 4 + info.calls[seat, street]) << street
        threat = threat << 32 | rank_hand(game.variant, info.board[seat])
        if has(info.live, seat) and threat > most:
            rival, most = seat, threat
    return rival


@compiled
def has_acted(info: InfoState, seat: int) -> bool:
    street = info.street
    passive = info.checks[seat, street] + info.calls[seat, street] + info.bring_ins[seat, street]
    return bool(passive + info.wagers[seat, street])


@compiled
def wagers_this_street(game: Table, info: InfoState) -> int:
    wagers = 0
    for seat in range(game.seats):
        wagers += info.wagers[seat, info.street]
    return wagers


@compiled
def describe_chips(out: FeatureWriter, game: Table, info: InfoState, rival: int) -> None:
    """The stakes, the price of a call, and how much betting the stacks and the cap leave."""
    big_bet, wagers, deepest = game.big_bet, wagers_this_street(game, info), 0
    for seat in range(1, game.seats):
        if has(info.live, seat):
            deepest = max(deepest, info.stacks[seat])
    write(out, 2 * game.chips[0].ante / game.small_bet)
    write(out, game.bring_in / game.small_bet)
    write(out, game.open_pair_big_bet)
    write(out, (game.max_raises + 1 - wagers) / 5)
    for made in range(1, 5):
        write(out, wagers >= made)
    write_ramps(out, 2 * info.to_call / (info.pot + info.to_call) if info.to_call else 0.0, 6)
    write_ramps(out, np.log1p(info.pot / big_bet) / 3.2, 8)
    behind = (info.stacks[0] - info.to_call) / big_bet
    effective, below = min(behind, deepest / big_bet), 0.0
    for depth in DEPTHS:  # all 0 when the stacks are deep
        write(out, (depth - effective) / (depth - below))
        below = depth
    write(out, 1 - behind / 2)
    write(out, 1 - info.stacks[rival] / big_bet / 2)


@compiled
def describe_field(out: FeatureWriter, game: Table, info: InfoState, rival: int) -> None:
    """The other live opponents together, so that the features are the same at any table."""
    street, own = info.street, rank_hand(game.variant, info.board[0] | info.common)
    strength = rank_hand(game.variant, info.known[0] | info.common)
    waiting = better = better_waiting = ahead = paired = all_in = suited = low = 0
    wagers = calls = checks = earlier_wagers = ranks = 0
    for seat in range(1, game.seats):
        if seat != rival and has(info.live, seat):
            board = info.board[seat] | info.common
            worth, yet_to_act = rank_hand(game.variant, board), not has_acted(info, seat)
            waiting, better = waiting + yet_to_act, better + (worth > own)
            better_waiting += yet_to_act and worth > own
            ahead, all_in = ahead + (worth > strength), all_in + has(info.all_in, seat)
            paired += read_value(rank_high(board))[0] >= PAIR
            suited = max(suited, count(ranks_of_suit(board, longest_suit(board))))
            low = max(low, count(ace_low(rank_counts(board)[0]) & ACE_TO_EIGHT))
            ranks |= rank_counts(board)[0]
            wagers, calls = wagers + info.wagers[seat, street], calls + info.calls[seat, street]
            checks += info.checks[seat, street] + info.bring_ins[seat, street]
            for earlier in range(3, street):
                earlier_wagers += info.wagers[seat, earlier]
    for hands in range(3, 7):
        write(out, count(info.live) >= hands)
    write(out, (count(info.live) - 2) / 6)
    seats = dealt_among(info, 0, game.seats)
    write(out, (seats - 2) / 6)
    write(out, seats > 2)
    for tally in waiting, better, better_waiting, ahead, paired, all_in, wagers, calls, checks:
        write(out, tally)
        write(out, (tally - 1) / 4)
    for tally in earlier_wagers, suited, low:
        write(out, tally / 4)
    write_rank(out, ranks)
