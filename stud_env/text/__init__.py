"""Stud as text, for language models: an observation in words, and an action from a reply."""

from stud_env.text.describing import describe
from stud_env.text.policy import TextPolicy, as_policy
from stud_env.text.replies import parse
from stud_env.text.rules_in_words import system_prompt

__all__ = ["TextPolicy", "as_policy", "describe", "parse", "system_prompt"]
