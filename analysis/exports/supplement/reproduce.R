# Recomputes reliability, the confirmatory factor analysis, invariance and the group tests from data.csv,
# and sets each figure beside Clarimeter's. Run it in this folder:
#
#     Rscript reproduce.R
#
# It needs the packages psych and lavaan, and writes reproduced.csv. This script is the same for
# every study: what is particular to this one is read from the tables in the folder "reproduce".

read_table <- function(path) {
  table <- read.csv(path, colClasses = "character", na.strings = character(), check.names = FALSE, encoding = "UTF-8")
  names(table)[1] <- sub("^[^a-z]+", "", names(table)[1], useBytes = TRUE) # Excel's byte-order mark
  table
}

# Puts a prefix before the names of some figures, which then read as their paths in results.json.
under <- function(prefix, figures) {
  if (length(figures)) setNames(as.numeric(figures), paste(prefix, names(figures), sep = "."))
}

# Reliability ---------------------------------------------------------------------------------

consistency <- function(keyed, ids, ordinal) {
  varies <- vapply(keyed, function(answers) var(answers) > 0, logical(1))
  keyed <- keyed[varies]
  ids <- ids[varies]
  if (ncol(keyed) < 2) return(NULL)
  capture.output(found <- suppressMessages(suppressWarnings(psych::alpha(keyed, check.keys = FALSE))))
  alpha <- found$total$raw_alpha
  feldt <- 1 - (1 - alpha) * qf(c(0.975, 0.025), nrow(keyed) - 1, (nrow(keyed) - 1) * (ncol(keyed) - 1))
  c(
    alpha = alpha, alpha_ci.low = feldt[1], alpha_ci.high = feldt[2], omega = omega(keyed),
    if (ordinal) c(ordinal.alpha = alpha_of(polychorics(keyed)), ordinal.omega = omega(keyed, "WLSMV")),
    setNames(found$item.stats$raw.r, paste0("items.", ids, ".item_total")),
    setNames(found$item.stats$r.drop, paste0("items.", ids, ".item_rest")),
    setNames(found$alpha.drop$raw_alpha, paste0("items.", ids, ".alpha_if_deleted"))
  )
}

alpha_of <- function(covariances) {
  nrow(covariances) / (nrow(covariances) - 1) * (1 - sum(diag(covariances)) / sum(covariances))
}

polychorics <- function(keyed) unclass(suppressWarnings(lavaan::lavCor(keyed, ordered = names(keyed))))

# Omega total, from the unstandardised one-factor model.
omega <- function(keyed, estimator = "ML") {
  fit <- if (ncol(keyed) > 2) fit_model(measured_by("general", names(keyed)), keyed, estimator)
  if (is.null(fit)) return(NA)
  1 - sum(diag(lavaan::lavInspect(fit, "est")$theta)) / sum(lavaan::fitted(fit)$cov)
}

reliability <- function(keyed, items, ordinal) {
  if (nrow(keyed) < 3) return(NULL)
  by_factor <- lapply(factors_of(items), function(name) {
    own <- items$factor == name
    under(paste0("factors.", name), consistency(keyed[own], items$id[own], ordinal))
  })
  c(consistency(keyed, items$id, ordinal), unlist(by_factor))
}

# The communalities of principal axis factoring on polychoric correlations.
polychoric_efa <- function(keyed, ids, count) {
  capture.output(found <- suppressMessages(suppressWarnings(
    psych::fa(polychorics(keyed), count, fm = "pa", rotate = "none", min.err = 1e-10, max.iter = 5000)
  )))
  setNames(found$communality, paste0("communalities.", ids))
}

# Confirmatory factor analysis ----------------------------------------------------------------
# Items are v1, v2, ... in the order of reproduce/items.csv, and factors f1, f2, ...

factors_of <- function(items) setdiff(unique(items$factor), "")

measured_by <- function(factor, indicators) paste(factor, "=~", paste(indicators, collapse = " + "))

# The fit, or NULL where there is no admissible solution.
fit_model <- function(syntax, keyed, estimator = "ML", ...) {
  ordered <- if (estimator == "WLSMV") names(keyed)
  fit <- tryCatch(
    suppressWarnings(
      lavaan::cfa(paste(syntax, collapse = "\n"), data = keyed, estimator = estimator, ordered = ordered, ...)
    ),
    error = function(error) NULL
  )
  usable <- !is.null(fit) && lavaan::lavInspect(fit, "converged")
  if (usable && suppressWarnings(lavaan::lavInspect(fit, "post.check"))) fit
}

measures <- function(fit, wanted) setNames(as.numeric(lavaan::fitMeasures(fit, wanted)), names(wanted))

main_indices <- c(chi2 = "chisq", df = "df", cfi = "cfi", rmsea = "rmsea", srmr = "srmr")

standardised_loadings <- function(fit, keyed, ids) {
  paths <- lavaan::standardizedSolution(fit, se = FALSE)
  paths <- paths[paths$op == "=~", ]
  setNames(paths$est.std[match(names(keyed), paths$rhs)], paste0("loadings.", ids, ".standardised"))
}

model_figures <- function(syntax, keyed, ids) {
  fit <- fit_model(syntax, keyed)
  if (is.null(fit)) return(c(admissible = 0))
  indices <- c("chisq", "df", "cfi", "tli", "rmsea", "rmsea.ci.lower", "rmsea.ci.upper", "srmr", "aic", "bic")
  names(indices) <- c("chi2", "df", "cfi", "tli", "rmsea", "rmsea_ci.low", "rmsea_ci.high", "srmr", "aic", "bic")
  robust <- c(robust.chi2 = "chisq.scaled", robust.cfi = "cfi.robust", robust.tli = "tli.robust",
              robust.rmsea = "rmsea.robust")
  scaled <- fit_model(syntax, keyed, "MLM")
  c(
    admissible = 1, measures(fit, indices), if (!is.null(scaled)) measures(scaled, robust),
    standardised_loadings(fit, keyed, ids)
  )
}

ordinal_figures <- function(syntax, keyed, ids) {
  # An ordinal item's error variance follows from its loadings, so the lines that free one go.
  lines <- unlist(strsplit(syntax, "\n"))
  fit <- fit_model(lines[!grepl("^(v[0-9]+) ~~ NA\\*\\1$", lines)], keyed, "WLSMV")
  if (is.null(fit)) return(c(admissible = 0))
  indices <- c(chi2 = "chisq.scaled", df = "df", cfi = "cfi.scaled", tli = "tli.scaled", rmsea = "rmsea.scaled",
               srmr = "srmr")
  c(admissible = 1, measures(fit, indices), standardised_loadings(fit, keyed, ids))
}

# Each factor's items, by the factor's name in the model.
factor_items <- function(keyed, items) {
  factors <- factors_of(items)
  setNames(lapply(factors, function(name) names(keyed)[items$factor == name]), sprintf("f%d", seq_along(factors)))
}

syntax_of <- function(factors) unlist(Map(measured_by, names(factors), factors))

cfa <- function(keyed, items, scale, keys) {
  factors <- factor_items(keyed, items)
  models <- c(
    list(
      one_factor = measured_by("general", names(keyed)),
      correlated = syntax_of(factors),
      second_order = c(syntax_of(factors), measured_by("general", names(factors))),
      custom = scale$custom_model
    ),
    setNames(as.list(keys$syntax), keys$model)
  )
  each <- function(wanted, figures, suffix) unlist(lapply(strsplit(wanted, " ")[[1]], function(name) {
    under(paste0(name, suffix), figures(models[[name]], keyed, items$id))
  }))
  c(each(scale$models, model_figures, ""), each(scale$ordinal_models, ordinal_figures, ".ordinal"))
}

# Measurement invariance ----------------------------------------------------------------------
# Factors have mean 0 and variance 1 in the first group, so that any item can be freed.

# For each item that is still held equal, the score test of freeing its loading and its intercept.
score_tests <- function(fit, held) {
  table <- lavaan::parTable(fit)
  item <- ifelse(table$op == "=~", table$rhs, table$lhs)[match(table$lhs[table$op == "=="], table$plabel)]
  vapply(held, function(name) {
    lavaan::lavTestScore(fit, release = which(item == name), univariate = FALSE)$test$X2
  }, numeric(1))
}

# Frees the item with the largest score test and refits, while that is clear and two items a factor stay equal.
free_items <- function(fit, refit, factors, groups) {
  tests <- numeric()
  while (!is.null(fit)) {
    held <- lapply(factors, setdiff, names(tests))
    found <- score_tests(fit, unlist(held[lengths(held) > 1], use.names = FALSE))
    clear <- found[pchisq(found, 2 * (groups - 1), lower.tail = FALSE) * length(found) < 0.01]
    clear <- clear[names(clear) %in% unlist(held[lengths(held) > 2])]
    if (!length(clear)) break
    tests <- c(tests, clear[which.max(clear)])
    fit <- refit(c(paste(home_of(names(tests), factors), "=~", names(tests)), paste(names(tests), "~ 1")))
  }
  list(fit = fit, tests = tests)
}

home_of <- function(items, factors) rep(names(factors), lengths(factors))[match(items, unlist(factors))]

# The latent means, and the expected answers to the freed items at the mean of all the groups.
partial_figures <- function(partial, factors, titles, ids, labels, sizes) {
  estimates <- lavaan::lavInspect(partial$fit, "est")
  errors <- lavaan::lavInspect(partial$fit, "se")
  across <- function(matrices, name, row, column = 1) unname(sapply(matrices, function(own) own[[name]][row, column]))
  signs <- sign(colSums(estimates[[1]]$lambda))
  latent <- Map(function(factor, title) {
    path <- paste0("groups.", labels, ".latent.", title)
    c(setNames(signs[[factor]] * across(estimates, "alpha", factor), paste0(path, ".estimate")),
      setNames(across(errors, "alpha", factor), paste0(path, ".se")))
  }, names(factors), titles, USE.NAMES = FALSE)
  freed <- lapply(names(partial$tests), function(item) {
    factor <- home_of(item, factors)
    loadings <- across(estimates, "lambda", item, factor)
    answers <- across(estimates, "nu", item) + loadings * weighted.mean(across(estimates, "alpha", factor), sizes)
    under(paste0("items.", ids[[item]]), c(
      chi2 = partial$tests[[item]], setNames(answers - answers[1], paste0("groups.", labels, ".shift")),
      setNames(signs[[factor]] * loadings, paste0("groups.", labels, ".loading"))
    ))
  })
  c(unlist(latent), unlist(freed), under("partial", measures(partial$fit, main_indices)))
}

# `group` numbers each person's row of `check`, and is NA for anyone in a group that was too small.
invariance <- function(raw, keyed, items, group, check) {
  correlated <- check$model[1] == "correlated"
  factors <- if (correlated) factor_items(keyed, items) else list(general = names(keyed))
  grouped <- cbind(keyed, group = group)[order(group, na.last = NA), ]
  together <- function(equal, freed = "") {
    fit_model(syntax_of(factors), grouped, std.lv = TRUE, group = "group", group.equal = equal, group.partial = freed)
  }
  scalar <- function(freed = "") together(c("loadings", "intercepts"), freed)
  fits <- Filter(Negate(is.null), list(configural = together(""), metric = together("loadings"), scalar = scalar()))
  partial <- free_items(fits$scalar, scalar, factors, nrow(check))
  alone <- lapply(seq_len(nrow(check)), function(number) {
    own <- keyed[which(group == number), ]
    fit <- fit_model(syntax_of(factors), own, std.lv = TRUE)
    under(paste0("groups.", check$group[number]), c(
      alpha = alpha_of(cov(own)), omega = omega(own), if (!is.null(fit)) under("fit", measures(fit, main_indices))
    ))
  })
  # The score without the differing items, as weights on the raw answers. A 0 stands before them.
  weights <- as.numeric(strsplit(check$weights_without[1], " ")[[1]])[-1]
  without <- if (length(weights)) tapply(drop(as.matrix(raw) %*% weights), group, mean)
  titles <- if (correlated) factors_of(items) else "General"
  c(
    unlist(lapply(names(fits), function(name) under(name, measures(fits[[name]], main_indices)))), unlist(alone),
    differing = length(partial$tests),
    if (!is.null(partial$fit)) {
      partial_figures(partial, factors, titles, setNames(items$id, names(keyed)), check$group, tabulate(group))
    },
    if (length(weights)) {
      under("without", setNames(c(outer(without, without, "-")), outer(check$group, check$group, paste, sep = ".")))
    }
  )
}

# Group tests, on each person's own or weighted score. Differences are A - B. ------------------

two_groups <- function(a, b) {
  if (min(length(a), length(b)) < 2 || var(a) + var(b) < 1e-20) return(NULL)
  t_figures <- function(test) c(t = unname(test$statistic), df = unname(test$parameter), p = test$p.value)
  pooled <- sqrt(((length(a) - 1) * var(a) + (length(b) - 1) * var(b)) / (length(a) + length(b) - 2))
  # Rounding keeps floating-point noise from splitting ties.
  ranks <- wilcox.test(round(a, 10), round(b, 10), exact = FALSE)
  c(
    under("welch", t_figures(t.test(a, b))), under("student", t_figures(t.test(a, b, var.equal = TRUE))),
    cohen_d = (mean(a) - mean(b)) / pooled, mann_whitney.u = unname(ranks$statistic), mann_whitney.p = ranks$p.value
  )
}

several_groups <- function(groups) {
  varies <- function(scores) length(scores) > 1 && sd(scores) > 1e-10
  long <- data.frame(score = unlist(groups, use.names = FALSE), group = factor(rep(seq_along(groups), lengths(groups))))
  anova <- if (all(vapply(groups, varies, logical(1)))) oneway.test(score ~ group, long)
  ranks <- kruskal.test(round(long$score, 10), long$group)
  groups <- groups[lengths(groups) > 1]
  pairs <- subset(expand.grid(a = seq_along(groups), b = seq_along(groups)), a != b & length(groups) <= 20)
  games_howell <- Map(function(a, b) {
    if (!varies(groups[[a]]) && !varies(groups[[b]])) return(NULL)
    test <- t.test(groups[[a]], groups[[b]])
    p <- ptukey(abs(test$statistic) * sqrt(2), length(groups), test$parameter, lower.tail = FALSE)
    under(paste("games_howell", names(groups)[a], names(groups)[b], sep = "."),
          c(t = unname(test$statistic), p = unname(p)))
  }, pairs$a, pairs$b)
  c(
    anova.f = unname(anova$statistic), anova.p = anova$p.value,
    kruskal_wallis.chi2 = unname(ranks$statistic), kruskal_wallis.p = ranks$p.value, unlist(games_howell)
  )
}

comparison <- function(score, group, labels, scale) {
  groups <- setNames(lapply(labels, function(label) score[group == label]), labels)
  c(
    setNames(vapply(groups, mean, numeric(1)), sprintf("groups.%s.mean", labels)),
    two_groups(score[group == scale$a & group != ""], score[group == scale$b & group != ""]),
    if (length(groups) > 2) several_groups(groups)
  )
}

# One scale -----------------------------------------------------------------------------------

# Each person's mean answers over the blocks that they completed. A scale that was asked once has one block.
mean_over <- function(blocks, items, sample) {
  given <- lapply(blocks, function(block) !is.na(as.matrix(block)) & has_enough(block, items, sample))
  sums <- Map(function(block, kept) ifelse(kept, as.matrix(block), 0), blocks, given)
  Reduce(`+`, sums) / Reduce(`+`, given)
}

# Who answered every item or, on a short form, as many of each dimension as its sample.
has_enough <- function(answers, items, sample) {
  Reduce(`&`, lapply(unique(items$factor), function(name) {
    own <- items$factor == name
    rowSums(!is.na(answers[, own, drop = FALSE])) >= min(sample, sum(own), na.rm = TRUE)
  }))
}

# On a short form, each answer's distance from the midpoint also stands for its dimension's items that were not asked.
expanded <- function(answers, items, middle) {
  for (name in unique(items$factor)) {
    own <- items$factor == name
    distances <- answers[, own, drop = FALSE] - middle
    answers[, own] <- middle + ifelse(is.na(distances), 0, distances) * sum(own) / rowSums(!is.na(distances))
  }
  answers
}

analyse <- function(data, items, labels, scale) {
  if (!nrow(data)) return(c(n.complete = 0))
  places <- do.call(rbind, lapply(strsplit(items$column, " "), as.integer))
  blocks <- lapply(seq_len(ncol(places)), function(block) {
    as.data.frame(lapply(data[places[, block]], as.numeric), col.names = paste0("v", seq_len(nrow(items))))
  })
  answered <- function(revisions) data$revision %in% strsplit(revisions, " ")[[1]]
  counted <- data$wave == scale$wave & data$included == "true" & answered(scale$revisions)
  if (length(labels)) data[!answered(scale$group_revisions), as.integer(scale$group_column)] <- ""
  sample <- as.integer(scale$sample)
  means <- mean_over(blocks, items, sample)
  people <- counted & has_enough(means, items, sample)
  if (!any(people)) return(c(n.complete = 0))
  # Reliability and structure are those of the block that is listed first.
  chosen <- counted & complete.cases(blocks[[1]])
  raw <- blocks[[1]][chosen, , drop = FALSE]
  keyed <- raw
  reversed <- items$reverse == "true"
  keyed[reversed] <- lapply(raw[reversed], function(answers) as.numeric(scale$lowest) + as.numeric(scale$highest) - answers)
  # Every score is an offset plus a weighted sum of the raw answers.
  ends <- as.numeric(c(scale$lowest, scale$highest))
  answers <- means[people, , drop = FALSE]
  if (!is.na(sample)) answers <- expanded(answers, items, mean(ends))
  scored <- function(weights, offset) drop(answers %*% as.numeric(weights)) + as.numeric(offset)
  system <- scored(items$system_weight, scale$system_offset)
  own <- scored(items$score_weight, scale$score_offset)
  limits <- as.numeric(scale$system_offset) + rowSums(apply(outer(ends, as.numeric(items$system_weight)), 2, sort))
  c(
    n.complete = sum(people), scores.overall.mean = min(max(mean(system), limits[1]), limits[2]),
    scores.overall.sd = sd(system),
    if (is.na(sample)) under("reliability", reliability(keyed, items, scale$ordinal == "true")),
    if (scale$polychoric_factors != "") under("efa", polychoric_efa(keyed, items$id, as.integer(scale$polychoric_factors))),
    under("cfa", cfa(keyed, items, scale, keys[keys$scale == scale$scale, ])),
    unlist(lapply(unique(checks$check[checks$scale == scale$scale]), function(name) {
      check <- checks[checks$scale == scale$scale & checks$check == name, ]
      under(name, invariance(raw, keyed, items, match(data[chosen, as.integer(check$column[1])], check$group), check))
    })),
    if (length(labels)) under("comparison", comparison(own, data[people, as.integer(scale$group_column)], labels, scale))
  )
}

# The check -----------------------------------------------------------------------------------

data <- read_table("data.csv")
scales <- read_table("reproduce/scales.csv")
items <- read_table("reproduce/items.csv")
groups <- read_table("reproduce/groups.csv")
keys <- read_table("reproduce/keys.csv")
checks <- read_table("reproduce/invariance.csv")
figures <- read_table("reproduce/figures.csv")
figures$clarimeter <- as.numeric(figures$clarimeter)
figures$r <- rep(NA_real_, nrow(figures))

for (row in seq_len(nrow(scales))) {
  scale <- scales[row, ]
  found <- analyse(data, items[items$scale == scale$scale, ], groups$group[groups$scale == scale$scale], scale)
  own <- figures$scale == scale$scale
  figures$r[own] <- found[match(figures$statistic[own], names(found))]
}

# The two programs stop their searches at slightly different points, so a model's figures differ in the last places.
tolerance <- ifelse(grepl("^[ce]fa\\.|invariance|omega$|ordinal|games_howell", figures$statistic), 5e-4, 1e-7) * pmax(1, abs(figures$clarimeter) / 100)
tolerance <- ifelse(grepl("(ordinal|invariance).*chi2$", figures$statistic), 20, 1) * tolerance
figures$agrees <- !is.na(figures$r) & abs(figures$r - figures$clarimeter) <= tolerance
write.csv(figures, "reproduced.csv", row.names = FALSE)

options(width = 160, scipen = 20)
shown <- figures[!grepl("\\.(items|loadings|communalities)\\.", figures$statistic) | !figures$agrees, ]
shown[c("clarimeter", "r")] <- lapply(shown[c("clarimeter", "r")], sprintf, fmt = "%.6g")
print(shown, row.names = FALSE, right = FALSE)
cat(sprintf("\n%d of %d figures agree. All of them are in reproduced.csv.\n", sum(figures$agrees), nrow(figures)))
if (!all(figures$agrees) && !interactive()) quit(status = 1)
