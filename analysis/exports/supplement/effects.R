# Recomputes an experiment's effects and its model of decisions, and sets each figure beside
# Clarimeter's. Run it in this folder:
#
#     Rscript effects.R
#
# It needs the packages afex, emmeans and lme4, and writes effects-reproduced.csv. This script is the
# same for every experiment. Each outcome is a table in the folder "effects", with a row per person and
# block, of the people who lack nothing. Between-person variables are b1, b2, ..., within-person ones
# w1, w2, ... and covariates c1, c2, ... effects/key.csv says what each code stands for.

read_table <- function(name, ...) {
  table <- read.csv(file.path("effects", paste0(name, ".csv")), check.names = FALSE, encoding = "UTF-8", ...)
  names(table)[1] <- sub("^[^a-z]+", "", names(table)[1], useBytes = TRUE) # Excel's byte-order mark
  table
}

columns <- function(data, kind) {
  found <- grep(paste0("^", kind, "[0-9]+$"), names(data), value = TRUE)
  if (length(found)) found
}

# A table of figures as one vector, each named by its row and its column.
flat <- function(rows, ...) {
  figures <- list(...)
  unlist(lapply(names(figures), function(name) setNames(figures[[name]], paste(rows, name, sep = "."))))
}

# Effects -------------------------------------------------------------------------------------

fit_anova <- function(data, between) {
  for (name in c(between, columns(data, "w"))) {
    data[[name]] <- factor(data[[name]], paste0("L", sort(unique(as.integer(sub("L", "", data[[name]]))))))
  }
  for (name in columns(data, "c")) data[[name]] <- data[[name]] - mean(data[[name]])
  afex::aov_ez(
    "person", "y", data,
    between = between, within = columns(data, "w"), covariate = columns(data, "c"), factorize = FALSE, type = 3
  )
}

terms_of <- function(fit) {
  plain <- anova(fit, correction = "none", es = "pes")
  corrected <- anova(fit, correction = "GG", es = "pes")
  codes <- vapply(strsplit(rownames(plain), ":"), function(parts) paste(sort(parts), collapse = ":"), "")
  flat(
    paste0("terms.", codes),
    f = plain$F, df1 = plain$`num Df`, df2 = plain$`den Df`, p = plain$`Pr(>F)`, partial_eta2 = plain$pes,
    epsilon = corrected$`num Df` / plain$`num Df`, p_corrected = corrected$`Pr(>F)`
  )
}

differences <- function(prefix, contrasts) {
  tests <- summary(contrasts, adjust = "none")
  flat(
    paste(prefix, sub(" - ", ".", tests$contrast), sep = "."),
    difference = tests$estimate, se = tests$SE, p = tests$p.value, p_holm = p.adjust(tests$p.value, "holm")
  )
}

means_of <- function(fit, variable) {
  grid <- emmeans::emmeans(fit, variable, model = "multivariate")
  means <- summary(grid)
  c(
    flat(paste("means", variable, means[[variable]], sep = "."),
         mean = means$emmean, ci.low = means$lower.CL, ci.high = means$upper.CL),
    differences(paste0("pairs.", variable), pairs(grid))
  )
}

# On each person's mean over the other variables. Rounding keeps floating-point noise from splitting ties.
ranks_of <- function(data, variable) {
  table <- tapply(data$y, list(data$person, as.integer(sub("L", "", data[[variable]]))), mean)
  groups <- lapply(seq_len(ncol(table)), function(level) round(na.omit(table[, level]), 10))
  test <- if (startsWith(variable, "w")) {
    if (ncol(table) > 2) friedman.test(round(table, 10)) else wilcox.test(round(table[, 1] - table[, 2], 10), exact = FALSE)
  } else {
    if (ncol(table) > 2) kruskal.test(groups) else wilcox.test(groups[[1]], groups[[2]], exact = FALSE)
  }
  flat(paste0("ranks.", variable), statistic = unname(test$statistic), p = test$p.value)
}

# y ~ person + block * (condition + covariates) + position. Taking each person's mean from every
# column stands in for a dummy per person.
order_of <- function(data) {
  position <- ave(data$position, data$person, FUN = rank)
  data$block <- interaction(data[columns(data, "w")])
  crossed <- c(if (length(unique(data$condition)) > 1) "condition", columns(data, "c"))
  design <- model.matrix(reformulate(c("block", sprintf("block * %s", crossed))), data)
  centred <- apply(cbind(data$y, design, position), 2, function(values) values - ave(values, data$person))
  fit <- lm(centred[, 1] ~ 0 + zapsmall(centred[, -1], 13))
  slope <- tail(coef(summary(fit)), 1)
  df <- fit$df.residual - length(unique(data$person))
  c(order.slope = slope[1], order.df = df, order.p = 2 * pt(-abs(slope[3]) * sqrt(df / fit$df.residual), df))
}

# Every condition, controls among them, as the levels of one variable.
controls_of <- function(data) {
  grid <- emmeans::emmeans(fit_anova(data, "condition"), "condition", model = "multivariate")
  every <- as.character(summary(grid)$condition)
  controls <- unique(data$condition[data$control == 1])
  compared <- expand.grid(a = setdiff(every, controls), b = controls, stringsAsFactors = FALSE)
  weights <- Map(function(a, b) (every == a) - (every == b), compared$a, compared$b)
  differences("controls", emmeans::contrast(grid, setNames(weights, paste(compared$a, "-", compared$b))))
}

effects_of <- function(everyone, wanted) {
  data <- everyone[everyone$control == 0, ]
  fit <- fit_anova(data, columns(data, "b"))
  variables <- c(columns(data, "b"), columns(data, "w"))
  c(
    people = length(unique(data$person)), terms_of(fit),
    unlist(lapply(variables, means_of, fit = fit)),
    unlist(lapply(variables[paste0("ranks.", variables, ".p") %in% wanted], ranks_of, data = data)),
    if ("order.p" %in% wanted) order_of(data),
    if (any(startsWith(wanted, "controls."))) controls_of(everyone)
  )
}

# Decisions -----------------------------------------------------------------------------------

model_of <- function(trials) {
  variables <- columns(trials, "v")
  trials[variables] <- lapply(trials[variables], factor)
  fit <- function(fixed) {
    lme4::glmer(
      reformulate(c(fixed, "(1 | person)", "(1 | case)"), "right"), trials, binomial,
      # lme4's usual tolerance leaves its standard errors about 1% short.
      control = lme4::glmerControl(tolPwrss = 1e-12), contrasts = lapply(trials[fixed], function(each) "contr.treatment")
    )
  }
  full <- fit(variables)
  fixed <- coef(summary(full))
  c(
    flat(paste0("fixed.", seq_len(nrow(fixed))), estimate = fixed[, 1], se = fixed[, 2]),
    sd.person = sqrt(lme4::VarCorr(full)$person[1]), sd.case = sqrt(lme4::VarCorr(full)$case[1]),
    loglik = as.numeric(logLik(full)), chi2 = 2 * as.numeric(logLik(full) - logLik(fit(NULL)))
  )
}

# The check -----------------------------------------------------------------------------------

figures <- read_table("figures", colClasses = c("character", "character", "character", "numeric"))
figures$r <- rep(NA_real_, nrow(figures))
for (name in unique(figures$table)) {
  own <- figures$table == name
  data <- read_table(name)
  found <- suppressMessages(suppressWarnings(if (name == "trials") model_of(data) else effects_of(data, figures$code[own])))
  figures$r[own] <- found[match(figures$code[own], names(found))]
}

# The model of decisions is found by a search, which the two programs stop at slightly different points.
tolerance <- ifelse(figures$table == "trials", 0.005, 1e-7 * pmax(1, abs(figures$clarimeter)))
figures$agrees <- !is.na(figures$r) & abs(figures$r - figures$clarimeter) <= tolerance
figures <- figures[c("statistic", "clarimeter", "r", "agrees")]
write.csv(figures, "effects-reproduced.csv", row.names = FALSE)

options(width = 160, scipen = 20)
shown <- figures[grepl("\\.(f|p_corrected|chi2)$", figures$statistic) | !figures$agrees, ]
shown[c("clarimeter", "r")] <- lapply(shown[c("clarimeter", "r")], sprintf, fmt = "%.6g")
print(shown, row.names = FALSE, right = FALSE)
cat(sprintf("\n%d of %d figures agree. All of them are in effects-reproduced.csv.\n", sum(figures$agrees), nrow(figures)))
if (!all(figures$agrees) && !interactive()) quit(status = 1)
