"""An observation in words."""

from collections.abc import Iterator, Mapping

from stud_env.announcements import STREETS, Play
from stud_env.cards import NAMES
from stud_env.hand import Hand
from stud_env.native.records import Array
from stud_env.native.sets import has
from stud_env.observation import Layout, SeatView, decode, in_chips, to_compact
from stud_env.rules import Rules
from stud_env.text.action_words import label_of
from stud_env.text.replies import HOW_TO_REPLY
from stud_env.text.rules_in_words import game_in_words
from stud_env.text.seen_hand import seen_hand

MAX_LENGTH = 2**14  # of a description: the longest hand has under 400 actions


def describe(observation: Array | Mapping[str, Array], rules: Rules) -> str:
    """All that a seat knows, in plain English: the game, the cards, the betting and its choices.

    Args:
        observation: One seat's, in any form; or the dict that holds it beside its mask.
        rules: The game that it comes from.

    Returns:
        Lines of ASCII, with amounts in chips. They are made from the observation alone.

    >>> hand = Hand(cards=["AsKd2c", "7h7d9s"])
    >>> print(describe(hand.observe(0), hand.rules))
    Game: seven card stud high, fixed limit, 2 seats.
    Stakes: ante 1, bring-in 2, small bet 4, big bet 8, up to 3 raises a street.
    You are seat 0. It is third street, and the pot is 2.
    Cards are listed as dealt. Those in [brackets] are face down, and ?? is one that you cannot see.
    Seat 0 (you): [As] [Kd] 2c. Began with 200 chips, and has 199.
    Seat 1: [??] [??] 9s. Began with 200 chips, and has 199.
    Third street, with seat 0 first: no betting.
    It is your turn. End your reply with one of: bring in 2; complete to 4.
    Give it as a last line of "Action: ...".
    """
    return described(observation, rules)[0]


def described(observation: Array | Mapping[str, Array], rules: Rules) -> tuple[str, Hand]:
    """The description, and the hand as the seat has seen it."""
    vector = observation["observation"] if isinstance(observation, Mapping) else observation
    compact = to_compact(vector, rules)
    view = decode(compact, rules)
    hand, street = seen_hand(compact, view, rules), STREETS[view.street].lower()
    now = f"It is {street} street, and the pot is {view.pot}."
    lines = [
        game_in_words(rules),
        f"You are seat {view.seat}. {f'The hand ended on {street} street.' if hand.done else now}",
        "Cards are listed as dealt. Those in [brackets] are face down, "
        "and ?? is one that you cannot see.",
        *_seats(compact, view, hand),
        *_other_cards(view),
        *_betting(hand),
        *_turn(view, hand),
    ]
    return "\n".join(lines), hand


def _seats(compact: Array, view: SeatView, hand: Hand) -> Iterator[str]:
    layout, table = Layout.of(hand.rules, "compact"), hand.table
    capped = in_chips(compact[layout.slices["stacks"]].reshape(len(view.live), -1)).tolist()
    first, held, face_up = int(table.first_slot), table.cards.tolist(), table.face_up.tolist()
    dealt_in, behind = int(table.dealt_in), hand.stacks
    for seat, start in enumerate(view.starting_stacks):
        cards = [
            "--" if card < 0 else NAMES[card] if has(face_up[seat], slot) else f"[{NAMES[card]}]"
            for slot, card in enumerate(held[seat][first : view.street], first)
        ]
        # The observation caps a deep stack, so after the payout only a floor is known.
        deep = f"at least {layout.scale}" if hand.done else behind[seat]
        state = " Is all-in." * view.all_in[seat]
        if not view.live[seat]:
            state += f" Is out of the hand{', but is still dealt to' * has(dealt_in, seat)}."
        who, shown = f"Seat {seat}{' (you)' * (seat == view.seat)}", " ".join(cards).rstrip(" -")
        left = capped[seat] if capped[seat] < layout.scale else deep
        yield f"{who}: {shown or 'no cards'}. Began with {start} chips, and has {left}.{state}"


def _other_cards(view: SeatView) -> Iterator[str]:
    if view.common_card:
        yield f"Common card, which is part of every hand: {view.common_card}."
    boards = zip(view.upcards, view.live, strict=True)
    if dead := [card for board, live in boards if not live for card in board]:
        yield f"Dead cards, shown by hands that are out: {' '.join(dead)}."


def _betting(hand: Hand) -> Iterator[str]:
    plays, openers = [a for a in hand.announcements if isinstance(a, Play)], hand.table.opener
    for street in range(3, hand.street + 1):
        said = [play.sentence(f"seat {play.seat}")[:-1] for play in plays if play.street == street]
        first = f", with seat {openers[street]} first" * bool(openers[street] >= 0)
        yield f"{STREETS[street]} street{first}: {'; '.join(said) or 'no betting'}."


def _turn(view: SeatView, hand: Hand) -> Iterator[str]:
    if view.actor == view.seat:
        choices = "; ".join(label_of(hand, action) for action in hand.legal_actions())
        yield f"It is your turn. End your reply with one of: {choices}."
        yield HOW_TO_REPLY
    elif view.actor is not None:
        yield f"It is the turn of seat {view.actor}."
