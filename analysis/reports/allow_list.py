"""What a published report may hold. A section or field is left out until it is listed here.

List only what describes everyone in a scale, or groups that `sharing` checks. Anything that divides people in another
way, or could show one person, stays off the list.
"""

import re
from typing import Any, TypeVar

from pydantic import BaseModel

from analysis.psychometrics.results.base import Skipped
from surveys import columns
from surveys.instruments.schema import Instrument

LEFT_OUT = Skipped(reason="Published reports leave this out, to protect participants.")

SECTIONS = {
    *("summary", "participants", "wordings", "scores", "items", "change"),
    *("checks", "consistency", "efa", "cfa", "invariance", "comparison", "answering", "methods"),
    *("effects", "decisions", "said", "apa"),
}

COLUMNS = (columns.GROUP, columns.CONDITION, columns.POLARITY, columns.LANGUAGE)
"""What people may be grouped by. Where two groupings give each other away, the first is shown."""

FIELDS = {
    "Source": "experiment restated deciders "
    "cover scales flow precision column_names run shared wordings reported_apart",
    "Wording": "key text answers revisions meaning people",
    "Cover": "title subtitle date simulated",
    "Flow": "stages drop_out in_other_versions",
    "DropOut": "started finished",
    "Run": "name versions fingerprint",
    "Scale": "instrument results translations",
    "Results": "instrument plan validated n scores findings reliability efa cfa comparison pairs companions "
    "invariance other_invariance effects factor_effects repeated",
    "Plan": "contrast factor_weights factors draws seed model signed_rank ordinal polychoric_efa",
    "Counts": "rows complete later_waves excluded incomplete",
    "Skipped": "status reason",
    "Section": "status cautions",
    # Scores
    "Summary": "mean sd ci n",
    "ItemSummary": "raw_mean counts first_counts",
    "ScoreSummary": "overall factors items person aspects digests",
    "Scores": "range factor_ranges histogram_edges group_column groups breakdowns aspect_differences",
    "Range": "low high lower_is_better",
    "Findings": "groups dimensions items",
    "Difference": "a b mean_a mean_b n_a n_b difference ci p p_holm clear",
    "Standing": "verdict",
    # Consistency
    "Consistency": "alpha alpha_ci omega omega_reason items ordinal",
    "OrdinalConsistency": "alpha omega omega_reason",
    "Reliability": "n factors inter_item",
    "ItemReliability": "item_total item_rest alpha_if_deleted",
    "InterItem": "min max mean",
    "PairRate": "items kind inconsistent n rate widespread",
    "Correlation": "r p ci n",
    # Structure
    "Efa": "n kmo kmo_items bartlett eigenvalues parallel_line parallel_factors kaiser_factors factors extraction "
    "communalities loadings factor_correlations variance_explained polychoric",
    "ChiSquare": "chi2 df p",
    "Cfa": "n null one_factor correlated second_order custom nested cr_ave htmt other_keys",
    "OtherKey": "title note factors model",
    "SkippedCfa": "one_factor correlated second_order",
    "Indices": "chi2 df p chi2_df cfi tli rmsea rmsea_ci srmr",
    "Fit": "aic bic",
    "RobustFit": "chi2 p scaling cfi tli rmsea rmsea_ci",
    "Estimates": "status reason cautions parameters loadings paths covariances",
    "BesideOrdinal": "ordinal",
    "CfaModel": "robust",
    "NotConverged": "status reason",
    "Loading": "factor estimate se standardised",
    "Path": "indicator",
    "Covariance": "between estimate se standardised",
    "NestedTest": "simpler fuller robust",
    "Convergence": "cr ave",
    "Htmt": "between value",
    # Experiments. Numeric questions stay out, as do the figures of single cases, which few people may have met.
    "Experiment": "design people excluded primary decisions effects",
    "Design": "between within covariates",
    "Repeated": "blocks validated_level consistency",
    "LevelConsistency": "n alpha omega",
    "Effects": "design people left_out terms means pairs interactions cells ranks order controls against_controls",
    "Term": "variables f df1 df2 p partial_eta2 epsilon p_corrected clear",
    "Mean": "mean ci n",
    "Pair": "a b difference se df ci p p_holm cohen_d clear",
    "Interaction": "variables means",
    "CellSummary": "levels",
    "RankTest": "test statistic df p",
    "OrderTest": "slope",
    "Decisions": "people trials undecided levels measures team cases model",
    "Measure": "overall groups",
    "CaseSummary": "people",
    "CrossedModel": "reference fixed sd loglik chi2 df p people cases trials",
    "Coefficient": "estimate se p",
    "Spread": "person case",
    "Deciders": "everyone conditions",
    # Comparing groups
    "Invariance": "column model reference groups left_out configural metric scalar level differing items unresolved "
    "partial without",
    "NotChecked": "column",
    "Step": "status reason cfi_change test",
    "GroupMeasures": "n alpha omega fit latent",
    "LatentDifference": "estimate se ci p",
    "DifferingItem": "p_holm groups",
    "ItemInGroup": "answer shift loading",
    "Comparison": "column groups a b difference welch student cohen_d cohen_d_ci mann_whitney mixed lda domains anova "
    "games_howell signed_rank kruskal_wallis weighted",
    "TTest": "t df p ci",
    "GamesHowell": "a b difference",
    "MannWhitney": "u p",
    "SignedRank": "w p n",
    "Anova": "f df1 df2 p",
    "Mixed": "estimate se z p ci n domains domain_variance residual_variance",
    "Lda": "accuracy accuracy_sd f1 f1_sd majority splits",
}
"""By the name of a record's class. A class also has the fields that are listed for its bases."""

_Value = TypeVar("_Value")


def has_section(key: str) -> bool:
    """A further scale's sections have its position after their key."""
    return re.sub(r"-\d+$", "", key) in SECTIONS


def listed(value: _Value) -> _Value:
    """A copy of a record in which every field that is not listed, at any depth, is empty."""
    copy: Any = value
    if isinstance(value, dict):
        copy = {key: listed(each) for key, each in value.items()}
    elif isinstance(value, tuple | list):
        copy = type(value)(map(listed, value))
    elif isinstance(value, BaseModel) and not isinstance(value, Instrument):
        allowed = {name for base in type(value).__mro__ for name in FIELDS.get(base.__name__, "").split()}
        fields = {name: listed(each) if name in allowed else _empty(value, name) for name, each in value}
        copy = value.model_copy(update=fields)
    return copy


def _empty(record: BaseModel, name: str) -> object:
    field, value = type(record).model_fields[name], getattr(record, name)
    if not field.is_required():
        default = field.get_default(call_default_factory=True)
        return LEFT_OUT if type(default) is Skipped else default
    if isinstance(value, tuple | dict):
        return type(value)()
    raise TypeError(f"Give {type(record).__name__}.{name} a default, or add it to the allow-list.")
