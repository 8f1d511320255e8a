# lavaan's WLSMV figures for the first wave of simulated.csv, and for awkward versions of it.
# From this folder: Rscript ordinal.R. Writes ordinal.csv, which cfa/test_ordinal.py compares with.
suppressMessages(library(lavaan))
X <- subset(read.csv("simulated.csv"), wave == 1)[paste0("q", 1:12)]
X[c("q2", "q7")] <- 6 - X[c("q2", "q7")]
correlated <- "A =~ q1 + q2 + q3 + q4\nB =~ q5 + q6 + q7 + q8\nC =~ q9 + q10 + q11 + q12"
general <- paste("General =~", paste(names(X), collapse = " + "))
custom <- "A =~ NA*q1 + l*q2 + l*q3 + q4 + q5\nB =~ q5 + q6 + 0.8*q7 + q8\nA ~~ 1*A; q1 ~~ q6"
cases <- list(
  one_factor = list(general, X),
  correlated = list(correlated, X),
  second_order = list(paste(correlated, "General =~ A + B + C", sep = "\n"), X),
  custom = list(custom, X),
  unchosen_answers = list(correlated, transform(X, q1 = replace(q1, q1 == 3, 2), q5 = pmax(q5, 3))),
  empty_corner = list(correlated, transform(X, q1 = 1 + (q1 > 2 | q2 > 3), q2 = 1 + (q2 > 3))),
  not_positive_definite = list(general, 1 + (X[1:60, ] > 3)),
  A = list("A =~ q1 + q2 + q3 + q4", X)
)
figures <- lapply(cases, function(case) {
  fit <- suppressWarnings(cfa(case[[1]], case[[2]], ordered = TRUE))
  R <- lavInspect(fit, "sampstat")$cov
  third <- parameterEstimates(fit, standardized = TRUE)[3, ]
  c(
    fitMeasures(fit, c("chisq.scaled", "df", "cfi.scaled", "tli.scaled", "rmsea.scaled", "srmr")),
    estimate = third$est, se = third$se, standardised = third$std.all,
    admissible = suppressWarnings(lavInspect(fit, "post.check")), least_eigenvalue = min(eigen(R)$values),
    alpha = psych::alpha(psych::cor.smooth(unclass(R)))$total$std.alpha,
    omega = 1 - sum(diag(lavInspect(fit, "est")$theta)) / sum(fitted(fit)$cov),
    communality = psych::fa(unclass(R), 1, fm = "pa", min.err = 1e-12, max.iter = 5000)$communality[[3]]
  )
})
write.csv(signif(do.call(rbind, figures), 9), "ordinal.csv", quote = FALSE)
