"""The PettingZoo and Gymnasium environments, and their ids."""

from typing import Any

import gymnasium
import pettingzoo

from stud_env.rules import ENV_VERSION, SMALL_DEALS, small_game

GAMES: list[tuple[str, str, dict[str, Any]]] = [
    ("SevenCardStud", "seven_card_stud", {}),
    ("Razz", "razz", {"variant": "razz"}),
    ("StudHiLo", "stud_hi_lo", {"variant": "hilo"}),
    *((f"{d.size.title()}Stud", f"{d.size}_stud", small_game(f)) for f, d in SMALL_DEALS.items()),
    ("MicroStud3", "micro_stud_3", small_game("micro_game", 3) | {"num_players": 3}),
]


def register() -> None:
    gymnasium.register(
        f"StudMatch-v{ENV_VERSION}",
        entry_point="stud_env.envs.match_gymnasium:MatchEnv",
        vector_entry_point="stud_env.envs.match_gymnasium:MatchVectorEnv",
    )
    pettingzoo.register("aec", f"stud/match-v{ENV_VERSION}", "stud_env.envs.match_aec:match_env")
    for gymnasium_name, pettingzoo_name, options in GAMES:
        gymnasium.register(
            f"{gymnasium_name}-v{ENV_VERSION}",
            entry_point="stud_env.envs.single:StudEnv",
            vector_entry_point="stud_env.envs.vector:StudVectorEnv",
            kwargs=options,
        )
        pettingzoo.register(
            "aec", f"stud/{pettingzoo_name}-v{ENV_VERSION}", "stud_env.envs.aec:env", kwargs=options
        )
