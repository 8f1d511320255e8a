# R's side of benchmarks/validation.py. Usage: Rscript validation.R ANSWERS.csv REPEATS
# Prints the least CPU seconds of the repeats, then figures by which to check that both sides did the same work.
suppressMessages({library(psych); library(GPArotation); library(lavaan); library(lme4); library(MASS)})
arguments <- commandArgs(TRUE)
everything <- read.csv(arguments[1])
items <- grep("^F[0-9]+_", names(everything), value = TRUE)
factors <- split(items, sub("_.*", "", items))
measured <- function(name, by) paste(name, "=~", paste(by, collapse = " + "))
correlated <- paste(mapply(measured, names(factors), factors), collapse = "\n")
models <- c(measured("G", items), correlated, paste(correlated, measured("G", names(factors)), sep = "\n"))

battery <- function(rows) {
  first <- rows[rows$wave == 1, ]; second <- rows[rows$wave == 2, ]
  X <- first[items]; n <- nrow(X); R <- cor(X)
  first$score <- rowMeans(X)
  reliability <- psych::alpha(X, warnings = FALSE)
  omegas <- sapply(factors, function(own) {
    fit <- lavInspect(cfa(measured("F", own), X), "est")
    common <- sum(fit$lambda)^2 * fit$psi[1]
    common / (common + sum(fit$theta))
  })
  KMO(R); cortest.bartlett(R, n)
  apply(replicate(100, eigen(cor(matrix(rnorm(n * length(items)), n)), TRUE, TRUE)$values), 1, quantile, .95)
  fa(R, length(factors), n.obs = n, fm = "pa", rotate = "promax")
  fits <- lapply(models, function(model) fitMeasures(cfa(model, X), c("chisq", "cfi", "tli", "rmsea", "srmr", "aic", "bic")))
  answers <- as.matrix(X); group <- factor(first$condition); members <- split(seq_len(n), group)
  accuracy <- replicate(100, {
    test <- unlist(lapply(members, function(own) sample(own, round(.3 * length(own)))), use.names = FALSE)
    mean(predict(lda(answers[-test, ], group[-test]), answers[test, ])$class == group[test])
  })
  mixed <- lmer(score ~ condition + (1 | domain), first)
  # psych::ICC fits a dummy per person, which would dominate R's time, so R gets the closed form too.
  pairs <- cbind(first$score[match(second$participant, first$participant)], rowMeans(second[items]))
  people <- 2 * var(rowMeans(pairs)); error <- var(pairs[, 1] - pairs[, 2]) / 2
  c(reliability$total$raw_alpha, omegas, sapply(fits, `[[`, "chisq"), -fixef(mixed)[[2]], (people - error) / (people + error), mean(accuracy))
}

quietly <- function(rows) suppressWarnings(suppressMessages(battery(rows)))
invisible(quietly(everything[everything$participant < 238, ]))
seconds <- replicate(as.integer(arguments[2]), sum(system.time(figures <<- quietly(everything))[1:2]))
cat(format(c(min(seconds), figures), digits = 12), "\n")
