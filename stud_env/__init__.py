"""Seven Card Stud as a reinforcement-learning environment."""

from importlib.metadata import version as _version

from stud_env import envs, irregularities, text
from stud_env.batch import BatchEnv
from stud_env.engine.state import NUM_ACTIONS
from stud_env.envs.aec import env, raw_env
from stud_env.envs.match_aec import match_env
from stud_env.envs.wrappers import with_box
from stud_env.hand import Hand
from stud_env.match import Match, Terms
from stud_env.native.records import Array
from stud_env.native.threads import THREADS
from stud_env.observation import Layout, decode, to_compact, to_counts, to_one_hot
from stud_env.policies.equity import equity
from stud_env.policies.loading import Agent, Pool, compact_policy, load_policy
from stud_env.policies.protocol import Policy, ask, sample
from stud_env.policies.seating import BY_CALLER, ActionBatch, play_out
from stud_env.policies.traits import CompactPolicy
from stud_env.ranges import PublicState, Range
from stud_env.rules import Action, IllegalActionError, Rules
from stud_env.tables import Tables

__version__ = _version("stud-env")
__all__ = [
    "BY_CALLER",
    "NUM_ACTIONS",
    "THREADS",
    "Action",
    "ActionBatch",
    "Agent",
    "Array",
    "BatchEnv",
    "CompactPolicy",
    "Hand",
    "IllegalActionError",
    "Layout",
    "Match",
    "Policy",
    "Pool",
    "PublicState",
    "Range",
    "Rules",
    "Tables",
    "Terms",
    "ask",
    "compact_policy",
    "decode",
    "env",
    "equity",
    "irregularities",
    "load_policy",
    "match_env",
    "play_out",
    "raw_env",
    "sample",
    "text",
    "to_compact",
    "to_counts",
    "to_one_hot",
    "with_box",
]

envs.register()
