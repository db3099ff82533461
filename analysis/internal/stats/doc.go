// Package stats is the arithmetic of estimates: it takes slices and gives numbers,
// and knows nothing of plans, runs or files.
//
// The unit of evidence is a replication. A [Side] holds one value for each, and
// the sides of a comparison are paired by position, since they share their random
// numbers. [Difference], [RatioOfMeans] and [GeometricRatio] turn sides into an
// [Effect], which can give its interval at any confidence. That is what lets a claim
// over many cases ask each of them for a wider interval than a table shows.
//
// NaN means "no value" throughout. Sums are taken in order, so that the same
// values give the same last bit.
//
// # Skew
//
// A sample that lacks a queue's rare long waits has both a low mean and a small spread, so Student's interval misses on one
// side. That side grows by a multiple of the half-width, at most 2.5, which is the larger of:
//
//   - 3 times the skewness of the runs' mean, less its standard error under a normal distribution;
//   - 2 times the skewness of the mean of ten batches from each run, if the series is tested or cut. This factor rises to 8 as
//     Hill's estimate of the bins' tail index goes from 0.5 to 0.6, where a Pareto tail has no variance.
//
// # When there are enough replications
//
// Stopping at the first narrow interval would favour samples that lack their rare large values. So a sample is enough only
// when:
//
//   - its interval is narrow enough, and so is the plain t interval with the variance raised by two standard errors;
//   - it has at least 40 runs, and at least 50 times its squared skewness, with the skewness raised by one standard error;
//   - if all its runs are equal, there are 60, and the share that may yet differ is below the relative precision.
package stats
