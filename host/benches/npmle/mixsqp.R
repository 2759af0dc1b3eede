# Times R mixsqp at its fastest settings, likelihoods included.
# Arguments: a file of doubles (all estimates, then all standard errors), the
# number of units, the outer edges, the number of bins and the number of runs.
# Prints the least time in seconds, then the weights.
invisible(loadNamespace("mixsqp"))

arguments <- commandArgs(trailingOnly = TRUE)
sizes <- as.numeric(arguments[-1])
units <- sizes[1]
bins <- sizes[4]
edges <- seq(sizes[2], sizes[3], length.out = bins + 1)
data <- readBin(arguments[1], "double", 2 * units, endian = "little")
estimate <- data[seq_len(units)]
se <- data[units + seq_len(units)]

fit <- function() {
  # One call of pnorm for each edge, a column at a time, to spare memory.
  likelihoods <- matrix(0, units, bins)
  below <- pnorm((edges[1] - estimate) / se)
  for (bin in seq_len(bins)) {
    above <- pnorm((edges[bin + 1] - estimate) / se)
    likelihoods[, bin] <- above - below
    below <- above
  }
  control <- list(
    tol.svd = 0, maxiter.activeset = 1000, normalize.rows = FALSE,
    eps = 0, verbose = FALSE
  )
  suppressWarnings(mixsqp::mixsqp(likelihoods, control = control))$x
}

least <- Inf
for (run in seq_len(sizes[5])) {
  start <- Sys.time()
  weights <- fit()
  least <- min(least, as.numeric(Sys.time() - start, units = "secs"))
}
cat(sprintf("%.17g", c(least, weights)), sep = "\n")
