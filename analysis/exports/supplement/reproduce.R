# Recomputes reliability, the confirmatory factor analysis and the group tests from data.csv,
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

consistency <- function(keyed, ids) {
  varies <- vapply(keyed, function(answers) var(answers) > 0, logical(1))
  keyed <- keyed[varies]
  ids <- ids[varies]
  if (ncol(keyed) < 2) return(NULL)
  capture.output(found <- suppressMessages(suppressWarnings(psych::alpha(keyed, check.keys = FALSE))))
  alpha <- found$total$raw_alpha
  feldt <- 1 - (1 - alpha) * qf(c(0.975, 0.025), nrow(keyed) - 1, (nrow(keyed) - 1) * (ncol(keyed) - 1))
  c(
    alpha = alpha, alpha_ci.low = feldt[1], alpha_ci.high = feldt[2], omega = omega(keyed),
    setNames(found$item.stats$raw.r, paste0("items.", ids, ".item_total")),
    setNames(found$item.stats$r.drop, paste0("items.", ids, ".item_rest")),
    setNames(found$alpha.drop$raw_alpha, paste0("items.", ids, ".alpha_if_deleted"))
  )
}

# Omega total, from the unstandardised one-factor model.
omega <- function(keyed) {
  fit <- if (ncol(keyed) > 2) fit_model(measured_by("general", names(keyed)), keyed)
  if (is.null(fit)) return(NA)
  1 - sum(diag(lavaan::lavInspect(fit, "est")$theta)) / sum(lavaan::fitted(fit)$cov)
}

reliability <- function(keyed, items) {
  if (nrow(keyed) < 3) return(NULL)
  by_factor <- lapply(factors_of(items), function(name) {
    own <- items$factor == name
    under(paste0("factors.", name), consistency(keyed[own], items$id[own]))
  })
  c(consistency(keyed, items$id), unlist(by_factor))
}

# Confirmatory factor analysis ----------------------------------------------------------------
# Items are v1, v2, ... in the order of reproduce/items.csv, and factors f1, f2, ...

factors_of <- function(items) setdiff(unique(items$factor), "")

measured_by <- function(factor, indicators) paste(factor, "=~", paste(indicators, collapse = " + "))

# The fit, or NULL where there is no admissible solution.
fit_model <- function(syntax, keyed, estimator = "ML") {
  fit <- tryCatch(
    suppressWarnings(lavaan::cfa(paste(syntax, collapse = "\n"), data = keyed, estimator = estimator)),
    error = function(error) NULL
  )
  usable <- !is.null(fit) && lavaan::lavInspect(fit, "converged")
  if (usable && suppressWarnings(lavaan::lavInspect(fit, "post.check"))) fit
}

model_figures <- function(syntax, keyed, ids) {
  fit <- fit_model(syntax, keyed)
  if (is.null(fit)) return(c(admissible = 0))
  indices <- c("chisq", "df", "cfi", "tli", "rmsea", "rmsea.ci.lower", "rmsea.ci.upper", "srmr", "aic", "bic")
  names(indices) <- c("chi2", "df", "cfi", "tli", "rmsea", "rmsea_ci.low", "rmsea_ci.high", "srmr", "aic", "bic")
  robust <- c(robust.chi2 = "chisq.scaled", robust.cfi = "cfi.robust", robust.tli = "tli.robust",
              robust.rmsea = "rmsea.robust")
  measures <- function(fit, wanted) setNames(as.numeric(lavaan::fitMeasures(fit)[wanted]), names(wanted))
  scaled <- fit_model(syntax, keyed, "MLM")
  paths <- lavaan::standardizedSolution(fit, se = FALSE)
  paths <- paths[paths$op == "=~", ]
  c(
    admissible = 1, measures(fit, indices), if (!is.null(scaled)) measures(scaled, robust),
    setNames(paths$est.std[match(names(keyed), paths$rhs)], paste0("loadings.", ids, ".standardised"))
  )
}

cfa <- function(keyed, items, scale) {
  factors <- factors_of(items)
  first_order <- vapply(seq_along(factors), function(number) {
    measured_by(paste0("f", number), names(keyed)[items$factor == factors[number]])
  }, character(1))
  models <- list(
    one_factor = measured_by("general", names(keyed)),
    correlated = first_order,
    second_order = c(first_order, measured_by("general", paste0("f", seq_along(factors)))),
    custom = scale$custom_model
  )
  wanted <- strsplit(scale$models, " ")[[1]]
  unlist(lapply(wanted, function(name) under(name, model_figures(models[[name]], keyed, items$id))))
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

analyse <- function(data, items, labels, scale) {
  raw <- as.data.frame(lapply(data[as.integer(items$column)], as.numeric), col.names = paste0("v", seq_len(nrow(items))))
  chosen <- data$wave == scale$wave & data$included == "true" & complete.cases(raw)
  raw <- raw[chosen, , drop = FALSE]
  if (!nrow(raw)) return(c(n.complete = 0))
  keyed <- raw
  reversed <- items$reverse == "true"
  keyed[reversed] <- lapply(raw[reversed], function(answers) as.numeric(scale$lowest) + as.numeric(scale$highest) - answers)
  # Every score is an offset plus a weighted sum of the raw answers.
  scored <- function(weights, offset) drop(as.matrix(raw) %*% as.numeric(weights)) + as.numeric(offset)
  system <- scored(items$system_weight, scale$system_offset)
  own <- scored(items$score_weight, scale$score_offset)
  c(
    n.complete = nrow(raw), scores.overall.mean = mean(system), scores.overall.sd = sd(system),
    under("reliability", reliability(keyed, items)),
    under("cfa", cfa(keyed, items, scale)),
    if (length(labels)) under("comparison", comparison(own, data[chosen, as.integer(scale$group_column)], labels, scale))
  )
}

# The check -----------------------------------------------------------------------------------

data <- read_table("data.csv")
scales <- read_table("reproduce/scales.csv")
items <- read_table("reproduce/items.csv")
groups <- read_table("reproduce/groups.csv")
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
tolerance <- ifelse(grepl("^cfa\\.|omega$|games_howell", figures$statistic), 5e-4, 1e-7) * pmax(1, abs(figures$clarimeter) / 100)
figures$agrees <- !is.na(figures$r) & abs(figures$r - figures$clarimeter) <= tolerance
write.csv(figures, "reproduced.csv", row.names = FALSE)

options(width = 160, scipen = 20)
shown <- figures[!grepl("\\.(items|loadings)\\.", figures$statistic) | !figures$agrees, ]
shown[c("clarimeter", "r")] <- lapply(shown[c("clarimeter", "r")], sprintf, fmt = "%.6g")
print(shown, row.names = FALSE, right = FALSE)
cat(sprintf("\n%d of %d figures agree. All of them are in reproduced.csv.\n", sum(figures$agrees), nrow(figures)))
if (!all(figures$agrees) && !interactive()) quit(status = 1)
