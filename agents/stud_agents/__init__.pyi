from .advice.advising import advise as advise
from .advice.reviewing import review as review
from .algorithms import Algorithm as Algorithm
from .compiling import compile as compile
from .experiments.plots import plot as plot
from .experiments.round_robin import round_robin as round_robin
from .experiments.sweeping import sweep as sweep
from .experiments.training import resume as resume, train as train
from .features.features import Features as Features
from .features.wrappers import with_features as with_features
from .measure.evaluation import evaluate as evaluate, report_card as report_card
from .measure.exploitability.exploit import exploit as exploit
from .measure.figures import Figure as Figure
from .measure.luck.wrappers import without_luck as without_luck
from .measure.tournaments import evaluate_tournaments as evaluate_tournaments
from .neural.network_policy import NetworkPolicy as NetworkPolicy
from .neural.networks import (
    Network as Network,
    NetworkSettings as NetworkSettings,
    Trainer as Trainer,
)
from .neural.reservoir import Reservoir as Reservoir
from .neural.rollouts import Rollout as Rollout, Turn as Turn, roll_out as roll_out
from .neural.trained_through import as_policy as as_policy
from .quizzes.grading import evaluate_quiz as evaluate_quiz, quiz_reward as quiz_reward
from .quizzes.held_out import held_out_quiz as held_out_quiz
from .quizzes.training_set import quiz as quiz
from .search.agent import Solver as Solver
from .search.solution import solve as solve
from .settings import Between as Between, Settings as Settings, WorkerSettings as WorkerSettings
from .tabular.game_tree import GameTree as GameTree
