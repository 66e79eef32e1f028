"""How an agent plays third street, as a picture."""

from stud_agents.chart.drawing import chart, third_street

__all__ = ["chart", "third_street"]
