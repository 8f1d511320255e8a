# R's side of benchmarks/effects.py. Usage: Rscript effects.R ROWS.csv REPEATS effects|model
# Prints the least CPU seconds of the repeats, then figures by which to check that both sides did the same work.
suppressMessages({library(afex); library(emmeans); library(lme4)})
arguments <- commandArgs(TRUE)
everything <- read.csv(arguments[1], stringsAsFactors = TRUE)

effects <- function(rows) {
  rows$age <- rows$age - mean(rows$age)
  fit <- aov_ez("participant", "y", rows, between = c("accuracy", "role"), within = "explanation", covariate = "age", factorize = FALSE)
  pairs <- lapply(c("accuracy", "role", "explanation"), function(variable) {
    grid <- emmeans(fit, variable, model = "multivariate")
    summary(grid)
    summary(pairs(grid), adjust = "holm")
  })
  c(fit$anova_table["accuracy:explanation", c("F", "Pr(>F)")], pairs[[3]]$SE[1], recursive = TRUE)
}

model <- function(rows) {
  full <- glmer(right ~ explanation + (1 | participant) + (1 | case), rows, binomial)
  null <- glmer(right ~ (1 | participant) + (1 | case), rows, binomial)
  c(coef(summary(full))[2, 1:2], 2 * (logLik(full) - logLik(null)))
}

quietly <- function(rows) suppressWarnings(suppressMessages(get(arguments[3])(rows)))
invisible(quietly(everything[everything$participant < 100, ]))
seconds <- replicate(as.integer(arguments[2]), sum(system.time(figures <<- quietly(everything))[1:2]))
cat(format(c(min(seconds), figures), digits = 12), "\n")
