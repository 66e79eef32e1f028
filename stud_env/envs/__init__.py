"""The PettingZoo and Gymnasium environments, and their ids."""

from typing import Any

import gymnasium
import pettingzoo

from stud_env.rules import ENV_VERSION, small_game

GAMES: list[tuple[str, str, dict[str, Any]]] = [
    ("SevenCardStud", "seven_card_stud", {}),
    ("Razz", "razz", {"variant": "razz"}),
    ("StudHiLo", "stud_hi_lo", {"variant": "hilo"}),
    ("MicroStud", "micro_stud", small_game("micro_game")),
    ("MiniStud", "mini_stud", small_game("mini_game")),
    ("MidiStud", "midi_stud", small_game("midi_game")),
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
