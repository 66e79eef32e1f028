"""What a seat knows of a match: the hand's own observation, and then the fields here."""

from stud_env.engine.state import NO_CARD, Table, seat_after
from stud_env.match.state import PLAYS, MatchState, Schedule
from stud_env.native.kernel import compiled, inlined, kernel
from stud_env.native.records import Array
from stud_env.native.sets import has
from stud_env.observation.compact import put
from stud_env.observation.fields import Field, Fields, Offsets, one_hot_fields
from stud_env.observation.layout import Layout
from stud_env.observation.one_hot import write_card
from stud_env.observation.writing import mask_for, write_mask, write_observation
from stud_env.rules import VARIANTS, Rules

NUM_PLAYS, NUM_VARIANTS = len(PLAYS), len(VARIANTS)
DEPTH, SWING = 50, 5  # small bets: a stack, and a hand's result, that read as a half


class MatchLayout(Fields):
    """`hand` is the slice that holds the hand's usual observation."""

    def __init__(self, rules: Rules) -> None:
        super().__init__((*one_hot_fields(rules), *match_fields(rules)))
        self.hand = slice(Layout.of(rules).size)


def match_fields(rules: Rules) -> tuple[Field, ...]:
    seats, streets = rules.num_players, rules.last_street - 2
    slots, card = rules.hole_cards + streets, len(rules.ranks) + len(rules.suits)
    plays = "fold, check or bring in, call, wager"
    return (
        Field("level", (1,), "", "From 0 at the first to 1 at the last"),
        Field("hands_left", (2,), "", "As shares: of the cash match or the level; of the variant"),
        Field("variant", (NUM_VARIANTS,), "variant", "High, razz, hi-lo"),
        Field(
            "match_stacks",
            (seats, 3),
            "seat, value",
            "Seated; share of all the chips; s / (s + 50) for s small bets. Before the hand",
        ),
        Field(
            "habits",
            (seats, streets + 1, NUM_PLAYS),
            "seat, street and then all, play",
            f"Each play ({plays}) in past hands, over one more than the seat's plays there",
        ),
        Field(
            "record",
            (seats, 3),
            "seat, count",
            "Hands dealt, showdowns and hands won, each over one more than the hands dealt",
        ),
        Field(
            "last_result",
            (seats, 4),
            "seat, value",
            "In the last hand: live at the end; showed; won, and lost, as x / (x + 5) small bets",
        ),
        Field("last_plays", (seats, streets, NUM_PLAYS), "seat, street, play", "Counts, over 8"),
        Field("last_cards", (seats, slots, card), "seat, card, value", "Those that the seat saw"),
        Field("last_common_card", (card,), "value", "Rank and suit"),
    )


@inlined
def write_progress(table: Table, state: MatchState, schedule: Schedule, at: int, out: Array) -> int:
    played = state.played - state.settled
    put(out, at, state.level / max(schedule.levels - 1, 1))
    put(out, at + 1, 1 - (played % schedule.hands + state.settled) / schedule.hands)
    turn = played % schedule.variant_hands + state.settled
    put(out, at + 2, 1 - turn / schedule.variant_hands)
    put(out, at + 3 + table.variant, 1.0)
    return at + 3 + NUM_VARIANTS


@inlined
def write_stacks(table: Table, state: MatchState, viewer: int, at: int, out: Array) -> int:
    chips = 0
    for seat in range(table.seats):
        chips += state.stacks[seat]
    for place in range(table.seats):
        stack = state.stacks[seat_after(table, viewer, place)]
        put(out, at, stack > 0)
        put(out, at + 1, stack / chips)
        put(out, at + 2, stack / (stack + DEPTH * table.small_bet))
        at += 3
    return at


@inlined
def write_habits(table: Table, state: MatchState, viewer: int, at: int, out: Array) -> int:
    streets = table.last_street - 2
    for place in range(table.seats):
        seat, overall, total = seat_after(table, viewer, place), at + streets * NUM_PLAYS, 1
        for street in range(streets):
            made = 0
            for play in range(NUM_PLAYS):
                made += state.plays[seat, street, play]
            total, each = total + made, 1 / (made + 1)
            for play in range(NUM_PLAYS):
                put(out, at + street * NUM_PLAYS + play, state.plays[seat, street, play] * each)
        for play in range(NUM_PLAYS):
            made = 0
            for street in range(streets):
                made += state.plays[seat, street, play]
            put(out, overall + play, made / total)
        at = overall + NUM_PLAYS
    for place in range(table.seats):
        seat = seat_after(table, viewer, place)
        for made in state.hands[seat], state.showdowns[seat], state.wins[seat]:
            put(out, at, made / (state.hands[seat] + 1))
            at += 1
    return at


@compiled
def write_last_hand(
    table: Table, state: MatchState, viewer: int, at: int, deck: Offsets, out: Array
) -> None:
    for place in range(table.seats):
        seat = seat_after(table, viewer, place)
        put(out, at, has(state.live, seat))
        put(out, at + 1, has(state.shown, seat))
        put(
            out,
            at + 2 + (state.net[seat] < 0),
            abs(state.net[seat]) / (abs(state.net[seat]) + SWING),
        )
        at += 4
    for place in range(table.seats):
        seat = seat_after(table, viewer, place)
        for street in range(table.last_street - 2):
            for play in range(NUM_PLAYS):
                put(out, at, min(state.last_plays[seat, street, play] / 8, 1.0))
                at += 1
    for place in range(table.seats):
        seat = seat_after(table, viewer, place)
        for slot in range(table.first_slot, table.last_street):
            if has(state.public[seat] if place else state.held[seat], slot):
                write_card(out, at, state.cards[seat, slot], deck)
            at += deck.ranks + deck.suits
    if state.common_card != NO_CARD:
        write_card(out, at, state.common_card, deck)


@kernel
def observe(
    tables: Array, states: Array, indices: Array, seats: Array, schedules: Array, *arrays: Array
) -> None:
    offsets, observations, masks = arrays  # the offsets of each level
    for row, index in enumerate(indices):
        table, state, viewer, out = tables[index], states[index], seats[row], observations[row]
        hand = offsets[state.level]
        write_observation(table, viewer, False, hand, None, out)
        write_mask(mask_for(table, viewer), masks[row])
        for value in range(hand.one_hot.end, len(out)):
            put(out, value, 0.0)
        at = write_progress(table, state, schedules[0], hand.one_hot.end, out)
        at = write_habits(table, state, viewer, write_stacks(table, state, viewer, at, out), out)
        if state.played:
            write_last_hand(table, state, viewer, at, hand, out)
