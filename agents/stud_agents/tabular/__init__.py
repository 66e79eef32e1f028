"""What table-based learners share: buckets, and branching the engine."""
