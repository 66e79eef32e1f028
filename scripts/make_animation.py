"""Write the README's animation: six heuristic players, seen from seat 0."""

from pathlib import Path

import numpy as np

from stud_env import Hand, Rules, load_policy
from stud_env.policies.protocol import sample
from stud_env.render.picture import save_gif

OUT = Path(__file__).parents[1] / "docs" / "images" / "hand.gif"
RULES = Rules(num_players=6)
SEED = 2898  # one that has raises, a flush on the river and a three-way showdown


def snapshots(seed: int) -> list[Hand]:
    hand, policy = Hand(RULES, seed), load_policy("heuristic", RULES)
    rolls, frames = np.random.default_rng(seed), [hand.clone()]
    while hand.actor is not None:
        seen = hand.observe(hand.actor)
        probabilities = policy(seen["observation"][None], seen["action_mask"][None])
        hand.act(sample(probabilities, rolls.random(1))[0])
        frames.append(hand.clone())
    return frames


if __name__ == "__main__":
    save_gif(OUT, snapshots(SEED), seat=0)
    print(f"Wrote {OUT}: {OUT.stat().st_size / 1000:.0f} kB")
