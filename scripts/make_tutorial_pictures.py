"""Write the pictures of the tutorial's hand, as seat 0 sees it."""

from pathlib import Path

from PIL import Image

from stud_env import Action, Hand
from stud_env.render.picture import render_picture

OUT = Path(__file__).parents[1] / "docs" / "images"
CALL, BIG = Action.CHECK_CALL, Action.BIG_BET
CARDS = ["9h Kh 4h Jh 2c 7h 3s", "Qs 8d Qc 5c 8s Td 6d"]
BEFORE = {  # the actions that lead to each picture
    "third": [],
    "fifth": [Action.BRING_IN, Action.COMPLETE, CALL, Action.SMALL_BET, CALL, BIG],
    "showdown": [CALL, BIG, BIG, CALL, CALL, BIG, CALL],
}

if __name__ == "__main__":
    hand = Hand(cards=CARDS)
    for name, actions in BEFORE.items():
        for action in actions:
            hand.act(action)
        pixels = render_picture(hand, seat=0, hidden=hand.done, names=["Hero", "Rival"])
        Image.fromarray(pixels).quantize(128).save(OUT / f"tutorial-{name}.png", optimize=True)
