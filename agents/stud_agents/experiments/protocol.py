"""Version 1 of the benchmark's protocol, which docs/benchmark.md states."""

from stud_agents.experiments.sweep_plans import GAMES
from stud_agents.training.recipes import Recipe
from stud_env import Rules

VERSION = 1
DECISIONS, SEEDS, HANDS = 10_000_000, range(5), 50_000
OVERRUN = 1.02  # a run's last iteration may take it so far past its budget
RULES = [Rules.named(**fields) for fields in GAMES.values()]


def follows_protocol(recipe: Recipe, decisions: int, uses_model: bool) -> bool:
    """Whether a run that was charged so many decisions is one of the benchmark's."""
    settings, rules = recipe.settings, recipe.rules
    scored = settings.reports > 0 and (rules.solvable or settings.report_hands == HANDS)
    charged = settings.metered and (uses_model or decisions <= OVERRUN * DECISIONS)
    budget = settings.decisions == DECISIONS <= decisions
    alone = not (recipe.opponent or recipe.start_from)
    return rules in RULES and settings.seed in SEEDS and scored and charged and budget and alone
