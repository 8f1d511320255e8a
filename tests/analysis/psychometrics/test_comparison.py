import numpy as np
import pytest
from pytest import approx

from analysis.psychometrics.battery import analyse
from analysis.psychometrics.comparison import cohen_d, comparison
from analysis.psychometrics.discriminant import confusion, lda
from analysis.psychometrics.mixed import mixed_model
from analysis.psychometrics.plan import Plan
from analysis.psychometrics.ranks import mann_whitney
from analysis.psychometrics.sample import select
from tests.analysis.psychometrics.studies import BATTERIES, make_instrument, reference, reference_values, simulated


def on_sums(frame, instrument, items, **plan):
    """R's scores are sums over some items, among people complete on all."""
    reverse = [item.id for item in instrument.items if item.reverse]
    summed = make_instrument({None: items}, reverse, instrument.scale, scoring={"method": "sum"})
    return comparison(select(frame.dropna(subset=instrument.item_ids), summed, Plan(**plan)))


def assert_mixed(ours, expected):
    slope = expected["fixed"][1]
    assert (ours.n, ours.domains) == (expected["n"], expected["clusters"])
    assert [-ours.estimate, ours.se, ours.domain_variance, ours.residual_variance] == approx(
        [slope["est"], slope["se"], expected["cluster_variance"], expected["residual_variance"]], abs=1e-5
    )
    assert ours.p == approx(slope["p_wald_z"], rel=1e-4, abs=0)


@pytest.mark.parametrize("name", BATTERIES)
def test_two_groups_match_r(name):
    frame, instrument, _, everything = reference(name)
    r = everything["groups"]
    ours = on_sums(frame, instrument, r["score_items"], group=r["group"], domain=r["cluster"])
    assert [ours.a, ours.b] == [str(level) for level in r["levels"]]
    for test in ("welch", "student"):
        found, expected = getattr(ours, test), r[test]["values"]
        assert [found.t, found.df, found.p, *found.ci] == approx(
            [expected["t"], expected["df"], expected["p"], *expected["ci"]], rel=1e-8, abs=0
        )
    assert ours.cohen_d == approx(r["cohen_d"]["values"]["d"], rel=1e-8)
    assert ours.cohen_d_ci == approx(r["cohen_d"]["values"]["ci_tight"], abs=1e-7)
    assert [ours.mann_whitney.u, ours.mann_whitney.p] == approx(list(r["mann_whitney"]["values"].values()), 1e-8, 0)
    assert_mixed(ours.mixed, r["mixed_reml"]["values"])


def test_the_mixed_model_matches_lme4_with_two_domains():
    case = reference_values("edge_cases")["two_cluster_mixed"]
    ours = on_sums(*reference("hs1939")[:2], case["score_items"], group=case["group"], domain=case["cluster"])
    assert_mixed(ours.mixed, case["mixed_reml"]["values"])
    assert list(ours.domains) == ["Grant-White", "Pasteur"]


def test_three_groups_match_r():
    ours, r = simulated().results.comparison, simulated().r
    assert dict(ours.anova) == approx(r["anova"], rel=1e-8)
    assert [(pair.a, pair.b) for pair in ours.games_howell] == [("a", "b"), ("a", "c"), ("b", "c")]
    for pair, expected in zip(ours.games_howell, r["games_howell"], strict=True):
        assert [pair.t, pair.df, pair.p, *pair.ci] == approx(
            [expected["t"], expected["df"], expected["p"], *expected["ci"]], abs=1e-6
        )
    assert ours.mixed.model_dump(include=set(r["mixed"])) == approx(r["mixed"], abs=1e-5)


def test_three_groups_without_a_contrast_get_the_anova_alone():
    ours = comparison(select(*simulated()[:2], Plan()))
    assert (ours.a, ours.cohen_d, ours.welch.status) == (None, None, "skipped")
    assert ours.anova == simulated().results.comparison.anova
    assert ours.lda.majority < 0.5


def test_a_contrast_with_an_unknown_group_names_the_real_ones():
    assert "'a', 'b' and 'c'" in comparison(select(*simulated()[:2], Plan(contrast=("a", "z")))).reason


def test_lda_classifies_a_split_as_mass_does():
    sample = select(*simulated()[:2], Plan())
    members = [sample.compared.member(name) for name in "abc"]
    held_out = np.arange(1, sample.n + 1) % 3 == 0
    ours = confusion([sample.keyed[own][:, None] for own in members], [held_out[None, own] for own in members])
    assert ours[0].tolist() == simulated().r["lda"]


def test_lda_over_blocks_reaches_the_known_best_accuracy():
    # Equal groups two standard deviations apart are classified correctly with probability Φ(1).
    a, b = np.random.default_rng(0).standard_normal((2, 10_000, 3))
    ours = lda([a, b + np.array([2, 0, 0])], seed=1)
    assert [ours.accuracy, ours.f1] == approx([0.8413, 0.8413], abs=0.007)
    assert ours.accuracy_sd == approx(np.sqrt(0.8413 * 0.1587 / 6000 * 0.7), rel=0.3)


def test_the_mixed_model_is_skipped_where_domain_cannot_be_separated():
    scores, in_a = np.arange(20.0), np.arange(20) < 10
    assert "two domains" in mixed_model(scores, in_a, np.zeros(20)).reason
    assert "cannot be separated" in mixed_model(scores, in_a, in_a).reason


def test_rounding_noise_does_not_split_ties():
    assert mann_whitney(np.array([0.1 + 0.2, 1]), np.array([0.3, 1])).u == 2


def test_the_interval_of_d_nears_the_normal_one_in_large_samples():
    a, b = np.random.default_rng(0).standard_normal((2, 50_000))
    d, ci = cohen_d(a, b + 3)
    margin = 1.96 * np.sqrt(2 / 50_000 + d * d / 200_000)
    assert ci == approx((d - margin, d + margin), abs=1e-4)


def test_the_papers_signed_rank_variant_is_seeded_and_on_request():
    frame, instrument, results, _ = simulated()
    assert results.comparison.signed_rank is None
    plans = [Plan(contrast=("a", "b"), signed_rank=True, seed=seed, draws=20) for seed in (1, 1, 2)]
    first, again, other = (analyse(frame, instrument, plan).comparison.signed_rank for plan in plans)
    assert first == again != other
    assert first.n == results.comparison.groups["b"].n
    assert first.w > first.n * (first.n + 1) / 4


def test_the_mixed_model_counts_the_people_it_leaves_out():
    frame, instrument = simulated()[:2]
    frame = frame[:60].assign(condition=["a", "b"] * 30, domain=["x", "y", None] * 20)
    ours = comparison(select(frame, instrument, Plan())).mixed
    assert ours.cautions[0] == "It rests on the 40 of 60 people whose domain is known."
