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
package stats
