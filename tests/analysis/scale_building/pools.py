"""Simulated answers to a pool with known good and bad items."""

import numpy as np

from surveys.fieldwork.recording import Entry, record
from surveys.models import Response
from tests.factories import make_study

LOADINGS = [(0.8, 0)] * 20 + [(0, 0.8)] * 20 + [(0.15, 0)] * 3 + [(0, 0.15)] * 3 + [(0.55, 0.55)] * 6
IDS = [f"q{number}" for number in range(1, 53)]
GOOD, BAD = IDS[:40], IDS[40:]
POOL = {
    "name": "pool",
    "scale": {1: "Strongly Disagree", 4: "Neutral", 7: "Strongly Agree"},
    "items": [{"id": key, "text": f"Statement {key[1:]} about the system."} for key in IDS],
    "similar_pairs": [["q1", "q2"]],
    "opposite_pairs": [["q3", "q41"]],
}


def pool_study(team, people=459, seed=0):
    """Two factors correlated 0.3. Forty items load 0.8, six 0.15, and six 0.55 on both."""
    study = make_study(team, conditions=[], questionnaires=[POOL], simulated=True)
    loadings, factors = np.array(LOADINGS), np.array([[1, 0.3], [0.3, 1]])
    correlations = loadings @ factors @ loadings.T
    np.fill_diagonal(correlations, 1)
    drawn = np.random.default_rng(seed).multivariate_normal(np.zeros(52), correlations, people, method="cholesky")
    answers = np.clip(np.rint(4 + 1.4 * drawn), 1, 7).astype(int).tolist()
    record(study, [Entry(dict(zip(IDS, row, strict=True))) for row in answers], Response.Source.API)
    return study
