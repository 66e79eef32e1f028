"""The actions worth choosing among: all that are legal, but for those that can only lose."""

import numpy as np

from stud_env.engine.ranking import (
    ONE_OF_EACH_SUIT,
    TRIPS,
    rank_eight_or_better,
    rank_hand,
    rank_high,
    rank_low,
    ranks_of_suit,
    read_value,
)
from stud_env.engine.state import CHECK_CALL, FOLD, HILO, NUM_ACTIONS, RAZZ, Table
from stud_env.native.kernel import compiled, kernel
from stud_env.native.records import Array
from stud_env.native.sets import count, has, highest, only
from stud_env.observation.sight import Sight, look, look_through
from stud_env.policies.protocol import check_masks
from stud_env.policies.standing import SPREAD, Spread, fill, take_one
from stud_env.rules import Rules

KING, ACE = 11, 12


@compiled
def unseen_by(sight: Sight, game: Table) -> int:
    unseen = game.deck & ~sight.common
    for seat in range(game.seats):
        unseen &= ~sight.known[seat]
    return unseen


@compiled
def with_rank(cards: int, unseen: int, rank: int, copies: int, size: int) -> int:
    """The cards and some more of one rank, as far as there are any and the hand has room."""
    for _ in range(min(copies, size - count(cards))):
        cards |= take_one(unseen & ~cards, rank, True)[0]
    return cards


@compiled
def best_low(board: int, unseen: int, size: int) -> int:
    cards = board
    for rank in range(-1, ACE):
        if not cards & ONE_OF_EACH_SUIT << rank % 13:
            cards = with_rank(cards, unseen, rank % 13, 1, size)
    return cards


@compiled
def may_make_more(board: int, unseen: int, size: int, worth: int) -> bool:
    """Whether a board can still end as a higher hand. Each category's best is tried."""
    for main in range(ACE, -1, -1):
        for copies in range(4, 0, -1):
            some = with_rank(board, unseen, main, copies, size)
            for other in range(ACE, -1, -1 if some != board else -13):
                cards = with_rank(some, unseen, other, 2, size)
                for kicker in range(ACE, -1, -1 if count(cards) < size else -13):
                    cards = with_rank(cards, unseen, kicker, 1, size)
                if rank_high(cards) > worth:
                    return True
    for suit in range(4):
        live = ranks_of_suit(unseen, suit)
        if rank_high(board | highest(live, size - count(board)) << 16 * suit) > worth:
            return True
    for bottom in range(-1, 9):
        run, straight = 31 << bottom if bottom >= 0 else only(ACE) | 15, board
        for rank in range(13):
            if has(run, rank) and not board & ONE_OF_EACH_SUIT << rank:
                straight = with_rank(straight, unseen, rank, 1, size)
        if rank_high(straight) > worth:
            return True
        for suit in range(4):
            cards = board | unseen & run << 16 * suit
            if count(cards) <= size and rank_high(cards) > worth:
                return True
    return False


@compiled
def cannot_lose(sight: Sight, game: Table) -> bool:
    """Whether no cards, down or to come, give anyone a better hand; in hi-lo, both ways."""
    own, size = sight.known[0] | sight.common, game.last_street - game.first_slot
    high = rank_high(own) if game.variant != RAZZ else 0
    low = rank_eight_or_better(own) if game.variant == HILO else 0
    if game.variant == RAZZ and count(own) >= 5:
        low = rank_low(own)
    safe_high, safe_low = high > 0 and (size < 7 or read_value(high)[0] >= TRIPS), low > 0
    unseen = unseen_by(sight, game)
    for seat in range(1, game.seats):
        board = sight.board[seat] | sight.common
        if has(sight.live, seat) and safe_high:
            safe_high = not may_make_more(board, unseen, size, high)
        if has(sight.live, seat) and safe_low:
            safe_low = rank_low(best_low(board, unseen, size)) <= low
    return safe_high or safe_low


@compiled
def cannot_win(sight: Sight, game: Table, spread: Spread) -> bool:
    """On the last street: whether someone who has put in the whole wager is sure to be ahead."""
    own = sight.known[0] | sight.common
    if sight.street < game.last_street or (game.variant == HILO and rank_eight_or_better(own)):
        return False
    worth, unseen = rank_hand(game.variant, own), unseen_by(sight, game)
    price = (sight.bets[0] + sight.to_call) * (1 - 1e-6)
    for seat in range(1, game.seats):
        board = sight.board[seat] | sight.common
        down = sight.held[seat] - count(sight.board[seat])
        whole = sight.held[seat] + count(sight.common) == game.last_street - game.first_slot
        if game.variant == RAZZ:
            in_doubt = worth < rank_low(with_rank(board, game.deck, KING, 1, 5)) or count(board) > 4
        else:
            in_doubt = read_value(worth)[0] <= read_value(rank_high(board))[0] + (
                game.last_street < 7
            )
        if has(sight.live, seat) and sight.bets[seat] >= price and whole and in_doubt:
            fill(spread, game.variant, board, unseen, down)
            beaten = True
            for entry in range(spread.entries):
                beaten &= spread.worth[entry] > worth
            if beaten:
                return True
    return False


@compiled
def ruled_out(sight: Sight, game: Table, spread: Spread) -> int:
    """As a set: folding for free or with a hand that cannot lose, or else calling in vain."""
    if not sight.to_call or cannot_lose(sight, game):
        return only(FOLD)
    return only(CHECK_CALL) if cannot_win(sight, game, spread) else 0


@compiled
def narrow(mask: Array, ruled_out: int) -> None:
    if mask[FOLD]:
        for action in range(NUM_ACTIONS):
            mask[action] &= not has(ruled_out, action)


@kernel
def _narrow(
    start: int, stop: int, observations: Array, game: Array, at: Array, sights: Array, *out: Array
) -> None:
    spreads, masks = out
    for row in range(start, stop):
        if not look(observations[row], game[0], at[0], sights[0]):
            return
        narrow(masks[row], ruled_out(sights[0], game[0], spreads[0]))


def as_choices(observations: Array, masks: Array) -> Array:
    """A copy of the masks that a kernel may narrow."""
    check_masks(observations, masks)
    return np.array(masks, np.bool_, order="C")


def worth_choosing(observations: Array, masks: Array, rules: Rules) -> Array:
    """The masks without folding for free or with a hand that cannot lose, or calling in vain."""
    choices = as_choices(observations, masks)
    look_through(_narrow, observations, rules, choices, scratch=SPREAD)
    return choices
