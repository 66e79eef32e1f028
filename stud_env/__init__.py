"""Seven Card Stud as a reinforcement-learning environment."""

from stud_env import envs, irregularities
from stud_env.batch import BatchEnv
from stud_env.envs.aec import env, raw_env
from stud_env.envs.opponents import Pool
from stud_env.hand import Hand
from stud_env.observation import Layout, decode
from stud_env.policies.equity import equity
from stud_env.policies.loading import load_policy
from stud_env.policies.protocol import Policy
from stud_env.rules import Action, IllegalActionError, Rules

__all__ = [
    "Action",
    "BatchEnv",
    "Hand",
    "IllegalActionError",
    "Layout",
    "Policy",
    "Pool",
    "Rules",
    "decode",
    "env",
    "equity",
    "irregularities",
    "load_policy",
    "raw_env",
]

envs.register()
