"""The works that a methods paragraph may cite."""

_WORKS = {
    "Byrne et al., 1989": "Byrne, B. M., Shavelson, R. J., & Muthén, B. (1989). Testing for the equivalence of factor "
    "covariance and mean structures: The issue of partial measurement invariance. Psychological Bulletin, 105(3), "
    "456–466.",
    "Cheung & Rensvold, 2002": "Cheung, G. W., & Rensvold, R. B. (2002). Evaluating goodness-of-fit indexes for "
    "testing measurement invariance. Structural Equation Modeling, 9(2), 233–255.",
    "Meredith, 1993": "Meredith, W. (1993). Measurement invariance, factor analysis and factorial invariance. "
    "Psychometrika, 58(4), 525–543.",
    "Muthén, 1984": "Muthén, B. (1984). A general structural equation model with dichotomous, ordered categorical, "
    "and continuous latent variable indicators. Psychometrika, 49(1), 115–132.",
    "Zumbo et al., 2007": "Zumbo, B. D., Gadermann, A. M., & Zeisser, C. (2007). Ordinal versions of coefficients "
    "alpha and theta for Likert rating scales. Journal of Modern Applied Statistical Methods, 6(1), 21–29.",
    "Bates et al., 2015": "Bates, D., Mächler, M., Bolker, B., & Walker, S. (2015). Fitting linear mixed-effects "
    "models using lme4. Journal of Statistical Software, 67(1), 1–48.",
    "Greenhouse & Geisser, 1959": "Greenhouse, S. W., & Geisser, S. (1959). On methods in the analysis of profile "
    "data. Psychometrika, 24(2), 95–112.",
    "Schemmer et al., 2023": "Schemmer, M., Kühl, N., Benz, C., Bartos, A., & Satzger, G. (2023). Appropriate reliance "
    "on AI advice: Conceptualization and the effect of explanations. In Proceedings of IUI 2023 (pp. 410–422).",
    "Cronbach, 1951": "Cronbach, L. J. (1951). Coefficient alpha and the internal structure of tests. "
    "Psychometrika, 16(3), 297–334.",
    "Hendrickson & White, 1964": "Hendrickson, A. E., & White, P. O. (1964). Promax: A quick method for rotation to "
    "oblique simple structure. British Journal of Statistical Psychology, 17(1), 65–70.",
    "Henseler et al., 2015": "Henseler, J., Ringle, C. M., & Sarstedt, M. (2015). A new criterion for assessing "
    "discriminant validity in variance-based structural equation modeling. Journal of the Academy of Marketing "
    "Science, 43(1), 115–135.",
    "Holm, 1979": "Holm, S. (1979). A simple sequentially rejective multiple test procedure. "
    "Scandinavian Journal of Statistics, 6(2), 65–70.",
    "Horn, 1965": "Horn, J. L. (1965). A rationale and test for the number of factors in factor analysis. "
    "Psychometrika, 30(2), 179–185.",
    "Kaiser, 1974": "Kaiser, H. F. (1974). An index of factorial simplicity. Psychometrika, 39(1), 31–36.",
    "Lawshe, 1975": "Lawshe, C. H. (1975). A quantitative approach to content validity. "
    "Personnel Psychology, 28(4), 563–575.",
    "McDonald, 1999": "McDonald, R. P. (1999). Test theory: A unified treatment. Erlbaum.",
    "Polit & Beck, 2006": "Polit, D. F., & Beck, C. T. (2006). The content validity index: Are you sure you know "
    "what's being reported? Critique and recommendations. Research in Nursing & Health, 29(5), 489–497.",
    "Satorra & Bentler, 1994": "Satorra, A., & Bentler, P. M. (1994). Corrections to test statistics and standard "
    "errors in covariance structure analysis. In A. von Eye & C. C. Clogg (Eds.), Latent variables analysis: "
    "Applications for developmental research (pp. 399–419). Sage.",
    "Shrout & Fleiss, 1979": "Shrout, P. E., & Fleiss, J. L. (1979). Intraclass correlations: Uses in assessing rater "
    "reliability. Psychological Bulletin, 86(2), 420–428.",
    "Welch, 1947": "Welch, B. L. (1947). The generalization of ‘Student's’ problem when several different population "
    "variances are involved. Biometrika, 34(1–2), 28–35.",
    "Chen & Eickhoff, 2024": "Chen, C., & Eickhoff, C. (2024). Evaluating search system explainability with "
    "psychometrics and crowdsourcing. In Proceedings of SIGIR 2024.",
}


def references(paragraph: str) -> list[str]:
    return sorted(work for citation, work in _WORKS.items() if f"({citation})" in paragraph)
