# Compares variate's ARIMA fits with those of R's arima and of forecast::auto.arima.
# Usage: Rscript bench/arima_accuracy.R build/examples/variate
variate <- commandArgs(trailingOnly = TRUE)[1]

# The report's tables of one row, as a named vector; NULL if the fit is refused.
fit_with_variate <- function(y, options) {
  path <- tempfile(fileext = ".csv")
  on.exit(unlink(path))
  writeLines(c("y", sprintf("%.17g", y)), path)
  json <- suppressWarnings(system2(variate, c("arima", path, "y", options, "--format=json"),
                                   stdout = TRUE))
  if (!is.null(attr(json, "status"))) return(NULL)
  tables <- jsonlite::fromJSON(paste(json, collapse = ""))$tables[c("order", "fit")]
  unlist(lapply(unname(tables), function(table) setNames(table$data[1, ], table$columns)))
}

# Stationary coefficients, from random partial autocorrelations.
random_polynomial <- function(order) {
  Reduce(function(a, partial) c(a - partial * rev(a), partial), runif(order, -0.9, 0.9), numeric())
}

likelihood_gain <- function(seed) {
  set.seed(seed)
  p <- sample(0:3, 1)
  q <- sample(if (p) 0:3 else 1:3, 1)
  y <- 10 + arima.sim(list(ar = random_polynomial(p), ma = -random_polynomial(q)),
                      sample(c(50, 100, 200, 500), 1))
  theirs <- tryCatch(suppressWarnings(arima(y, c(p, 0, q))$loglik), error = function(e) NA)
  ours <- fit_with_variate(y, sprintf("--order=%d,0,%d", p, q))
  (if (is.null(ours)) -Inf else ours[["log_likelihood"]]) - theirs
}

# Their search is given our differencing, so that the AICcs can be compared.
compare_orders <- function(name) {
  y <- get(name)
  period <- if (frequency(y) > 1) sprintf("--period=%d", frequency(y))
  ours <- fit_with_variate(y, period)
  theirs <- forecast::auto.arima(y, d = ours[["d"]], D = ours[["seasonal_d"]])
  data.frame(series = name, ours = paste(ours[1:6], collapse = ""), aicc = ours[["aicc"]],
             theirs = paste(head(c(forecast::arimaorder(theirs), 0, 0, 0), 6), collapse = ""),
             their_aicc = theirs$aicc, excess = ours[["aicc"]] - theirs$aicc)
}

gains <- vapply(1:200, likelihood_gain, numeric(1))
worse <- which(gains < -0.01)
cat(sprintf("Log-likelihood against arima, on %d series (R could not fit %d):\n",
            length(gains), sum(is.na(gains))),
    sprintf(" least difference %.2g; lower by over 0.01 in %d; higher by over 0.01 in %d\n",
            min(gains, na.rm = TRUE), length(worse), sum(gains > 0.01, na.rm = TRUE)), sep = "")
if (length(worse)) print(setNames(gains[worse], worse))

classics <- c("AirPassengers", "lynx", "Nile", "USAccDeaths", "WWWusage", "co2")
orders <- do.call(rbind, lapply(classics, compare_orders))
print(orders, row.names = FALSE)
quit(status = as.integer(length(worse) > 0 || any(orders$excess > 2)))
