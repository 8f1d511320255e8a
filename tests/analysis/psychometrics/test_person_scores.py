import numpy as np
import pytest

from analysis.psychometrics.person_scores import person_scores
from surveys.instruments.catalogue import builtin

XEQ = builtin("xeq")


def row(**answers):
    return [answers.get(key, np.nan) for key in XEQ.item_ids]


def test_a_short_forms_score_is_the_mean_of_the_sampled_dimension_means():
    answers = np.array([row(xeq_1=1, xeq_2=2, xeq_3=4, xeq_5=5), row(xeq_1=1, xeq_2=2, xeq_3=4), [3.0] * 18])
    found = person_scores(XEQ.shortened(1), answers)
    assert found.system == pytest.approx([3, np.nan, 3], nan_ok=True)
    assert found.factors["Utility"] == pytest.approx([4, np.nan, 3], nan_ok=True)
    assert person_scores(XEQ.shortened(1), answers, {"Engagement": 5}).system[0] == pytest.approx(2)
    assert person_scores(XEQ, answers).system == pytest.approx([np.nan, np.nan, 3], nan_ok=True)
