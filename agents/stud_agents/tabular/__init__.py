"""What table-based learners share: buckets, situations and deals."""
