"""One file for each algorithm: its `Settings`, and its `Learner`."""
