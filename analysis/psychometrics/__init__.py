"""Scores and validation statistics, as pure functions on data frames. Start at `battery`.

`plan`, `results`, `model_syntax` and `planning` import no scientific library, so web processes may use them.
`person_scores` imports numpy alone.
"""
