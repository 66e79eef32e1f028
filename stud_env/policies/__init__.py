"""The Policy protocol, the scripted opponents, and equity."""

from stud_env.policies.choices import worth_choosing
from stud_env.policies.loading import is_attribute, name_of, pool_in
from stud_env.policies.mixture import with_members_drawn
from stud_env.policies.scripted import PASSIVE, SCRIPTED, first_legal
from stud_env.policies.traits import Adapter, check_game, rules_of_policy

__all__ = [
    "PASSIVE",
    "SCRIPTED",
    "Adapter",
    "check_game",
    "first_legal",
    "is_attribute",
    "name_of",
    "pool_in",
    "rules_of_policy",
    "with_members_drawn",
    "worth_choosing",
]
