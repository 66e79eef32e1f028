"""The Policy protocol, the scripted opponents, and equity."""

from stud_env.policies.choices import worth_choosing
from stud_env.policies.loading import is_attribute, name_of
from stud_env.policies.protocol import check_game, rules_of_policy
from stud_env.policies.scripted import PASSIVE, SCRIPTED, first_legal

__all__ = [
    "PASSIVE",
    "SCRIPTED",
    "check_game",
    "first_legal",
    "is_attribute",
    "name_of",
    "rules_of_policy",
    "worth_choosing",
]
