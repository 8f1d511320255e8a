# R's side of benchmarks/structure.py. Usage: Rscript structure.R BFI.csv REPEATS DIFFERING,ITEMS
# Prints a line for each job: its least CPU seconds of the repeats, then figures by which to check that both sides did
# the same work.
suppressMessages(library(lavaan))
arguments <- commandArgs(TRUE)
X <- read.csv(arguments[1])
items <- setdiff(names(X), "gender")
factors <- split(items, substr(items, 1, 1))
model <- paste(names(factors), "=~", sapply(factors, paste, collapse = " + "), collapse = "\n")

together <- function(equal, freed = "") {
  cfa(model, X, std.lv = TRUE, group = "gender", group.equal = equal, group.partial = freed)
}
chi2 <- function(fit) fitMeasures(fit, c("chisq", "cfi", "rmsea", "srmr"))[[1]]
scalar <- c("loadings", "intercepts")

three_models <- function() sapply(list("", "loadings", scalar), function(equal) chi2(together(equal)))

# Each round tests every constraint once and refits. The items that the tests lead to are given.
whole_check <- function(differing = strsplit(arguments[3], ",")[[1]]) {
  fits <- lapply(list("", "loadings", scalar), together)
  partial <- fits[[3]]
  for (count in seq_along(differing)) {
    lavTestScore(partial)
    freed <- differing[seq_len(count)]
    partial <- together(scalar, c(paste(substr(freed, 1, 1), "=~", freed), paste(freed, "~ 1")))
  }
  sapply(c(fits, partial), chi2)
}

wlsmv <- function() {
  fitMeasures(cfa(model, X[items], ordered = TRUE), c("chisq.scaled", "cfi.scaled", "rmsea.scaled", "srmr"))
}

for (job in c(three_models, whole_check, wlsmv)) {
  seconds <- replicate(1 + as.integer(arguments[2]), sum(system.time(figures <<- job())[1:2]))
  cat(format(c(min(seconds[-1]), figures), digits = 12), "\n")
}
