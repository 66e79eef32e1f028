"""The rules, written once, as compiled functions over a `Table` record.

Nothing here checks its arguments: `Hand` and `BatchEnv` do that at the Python boundary.
Numbers in comments, such as (4.6), are sections of docs/rules.md.
"""
