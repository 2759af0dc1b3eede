# Fits R ashr at its defaults to each of several tables.
# Arguments: the degrees of freedom of the standard errors (0 if they are
# known), then the files. Beside each FILE it writes FILE.ashr, with each
# unit's mean and local false sign rate. Prints the least time of `ash()`.
invisible(loadNamespace("ashr"))

arguments <- commandArgs(trailingOnly = TRUE)
degrees <- as.numeric(arguments[1])

# Smyth's (2004) moderated standard errors, by the moments of the log variances.
moderated <- function(se) {
  logs <- log(se^2) - digamma(degrees / 2) + log(degrees / 2)
  excess <- max(var(logs) - trigamma(degrees / 2), 1e-3)
  prior <- 2 * uniroot(function(x) trigamma(x) - excess, c(1e-3, 1e6))$root
  typical <- exp(mean(logs) + digamma(prior / 2) - log(prior / 2))
  total <- prior + degrees
  list(se = sqrt((prior * typical + degrees * se^2) / total), df = total)
}

fit <- function(file) {
  data <- read.csv(file)
  errors <- if (degrees > 0) moderated(data$se) else list(se = data$se)
  start <- Sys.time()
  result <- ashr::ash(data$estimate, errors$se, df = errors$df)
  seconds <- as.numeric(Sys.time() - start, units = "secs")
  write.csv(
    data.frame(mean = ashr::get_pm(result), lfsr = ashr::get_lfsr(result)),
    paste0(file, ".ashr"),
    row.names = FALSE
  )
  seconds
}

cat(min(vapply(arguments[-1], fit, numeric(1))), "\n")
