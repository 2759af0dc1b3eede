# Fits nested factors with lme4, and bootstraps the intervals of their SDs.
# Arguments: a CSV file, its factors as in "site/day", and how many samples.
# Prints the seconds taken, then the repeatability and its interval.
suppressPackageStartupMessages(library(lme4))
arguments <- commandArgs(trailingOnly = TRUE)
readings <- read.csv(arguments[1], stringsAsFactors = TRUE)
formula <- as.formula(sprintf("value ~ 1 + (1 | %s)", arguments[2]))
set.seed(1)
seconds <- system.time(suppressWarnings(suppressMessages({
  fit <- lmer(formula, readings)
  intervals <- confint(fit, method = "boot", nsim = as.integer(arguments[3]))
})))[["elapsed"]]
cat(seconds, sigma(fit), intervals[".sigma", ], sep = "\n")
