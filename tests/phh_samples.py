"""Small hand histories, written as other programs write them."""

import tomli_w

from stud_env.history import loads

# p1 ends with aces and p2 with kings; p2 brings it in, and p1's board leads throughout.
THIRD = "d dh p1 AsTdAh, d dh p2 KsKd2c"
LATER = ["d dh p1 9c, d dh p2 3d", "d dh p1 8d, d dh p2 7h", "d dh p1 4s, d dh p2 Jc"]
RIVER = "d dh p1 5h, d dh p2 6s"
TO_FOURTH = f"{THIRD}, p2 pb, p1 cc, {LATER[0]}"
RUN_OUT = ", ".join([*LATER, RIVER])
TO_SHOWDOWN = f"{THIRD}, p2 pb, p1 cc, " + ", ".join(f"{d}, p1 cc, p2 cc" for d in [*LATER, RIVER])
HIDDEN = TO_SHOWDOWN.replace("KsKd", "????").replace("6s", "??")


def phh(actions, seats=2, **fields):
    """A hand of 4/8 stud. `actions` are separated by commas."""
    hand = {
        "variant": "F7S",
        "antes": [1] * seats,
        "bring_in": 2,
        "small_bet": 4,
        "big_bet": 8,
        "starting_stacks": [100] * seats,
        "actions": actions.split(", "),
    }
    return tomli_w.dumps({k: v for k, v in (hand | fields).items() if v is not None})


def replay(actions, seats=2, **fields):
    return loads(phh(actions, seats, **fields)).replay()
