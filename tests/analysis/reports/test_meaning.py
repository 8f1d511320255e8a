import pytest

from analysis.psychometrics.means import summary
from analysis.psychometrics.results.scores import ItemSummary
from analysis.reports.sections import meaning
from analysis.reports.sections.scored import ScoreUnits
from surveys.instruments.catalogue import builtin


@pytest.mark.parametrize(
    ("scale", "mean", "said"),
    [
        ("xeq", 1, "1.00 out of 5, at “Strongly Disagree”"),
        ("xeq", 3.18, "3.18 out of 5, just above “Neutral”"),
        ("xeq", 3.5, "3.50 out of 5, between “Neutral” and “Somewhat Agree”"),
        ("xeq", 3.8, "3.80 out of 5, just below “Somewhat Agree”"),
        ("xeq", 5, "5.00 out of 5, at “Strongly Agree”"),
        ("sus", 68, "68.0 out of 100, which is grade C"),
        ("sse", 0.666, "0.666 out of 1, above the middle of the scale"),
        ("sse", 0.505, "0.505 out of 1, near the middle of the scale"),
        ("rtlx", 6, "6.00 out of 20 (lower is better), below the middle of the scale"),
    ],
)
def test_a_score_is_told_in_the_scales_own_words(scale, mean, said):
    instrument = builtin(scale)
    units = ScoreUnits(instrument).overall
    assert f"{meaning.out_of(units, mean)}, {meaning.in_words(instrument, units, summary(mean, 0.1, 100))}" == said


def test_agreeing_with_a_negative_statement_is_on_the_poor_side():
    sus, answers = builtin("sus"), ItemSummary(mean=3, sd=1, ci=None, n=10, raw_mean=3, counts=(1, 0, 2, 3, 4))
    assert meaning.sides(sus, sus.items[0], answers) == (0.1, 0.2, 0.7)
    assert meaning.sides(sus, sus.items[1], answers) == (0.7, 0.2, 0.1)


def test_a_dot_stands_on_its_tick():
    xeq = builtin("xeq")
    units = ScoreUnits(xeq).overall
    drawn = meaning.on_the_scale("", xeq, units, [meaning.mark("Score", summary(4, None, 1), units)])
    assert drawn.tick_places == [10, 30, 50, 70, 90] and next(drawn.placed())[1] == [70, 70, 70]
    assert drawn.ticks[3].label == "Somewhat Agree"
