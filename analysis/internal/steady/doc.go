// Package steady decides whether a series has a steady state, and where that begins.
//
// The runs of one series are gathered in a [Pool], and [Pool.Find] judges them in three steps.
//
//  1. A method (yucesan.go, mser.go) proposes a cut from the mean over all runs: a cut for each run would follow
//     that run's noise, and add bias. The default method's cut is then moved past what it cannot see (trim.go).
//  2. A test that finds nothing is no evidence, and the methods look only for a start that differs from the rest.
//     So what is kept must pass two checks: its end must not leave the level of what came before (late.go), and
//     the runs must be long beside their own memory (memory.go). Both work on each run's own batch means,
//     which runs that end at different times cannot bend.
//  3. With enough runs those tests find any change, however slight. A series that fails them has
//     settled all the same if its second half surely changes too little to matter (drift.go).
//
// A series that has not settled is given the [Trouble] that tells its user what to do. For one that has,
// [Pool.Shape] measures the skew that its interval must allow for.
//
// The same runs always give the same finding. The thresholds were chosen on models with known answers:
// package calibrate measures the error rates that result, and docs/statistics.md states them.
//
// # The default method
//
// The classic form of Yücesan's randomization test compares the first batch with the rest, and moves one more batch into the
// first group while they differ. It keeps biased batches in that group, and so calls many settling series unsettled. The
// default drops them and tests again:
//
//  1. Form 40 batch means. A series with fewer than 40 values, or with one that is not finite, is not tested.
//  2. For d from 0 to 20, drop the first d means, leaving L. If they are equal to within 1e-12, accept d.
//  3. Centre them, and let S(k) be the sum of the first k. The statistic is the largest |S(k)| / √(k(L − k)) for k ≤ L/2.
//  4. Its p-value comes from 999 shuffles with a fixed seed. Accept the first d with p > 0.05. If there is none, the series is
//     unsettled. If none of the first 300 shuffles is as extreme as the series, d is rejected without the rest.
//  5. With 30 runs or more, drop up to four further batches while a t test over the runs finds that the first differs from the
//     later level (p < 0.2).
//  6. Lengthen the cut by half, and by at least a batch, but not past the middle. With one or two runs, lengthen it by a
//     quarter. A cut that leaves no noise stays.
//
// # The checks
//
// The last 1, 2, 4, 8 and 16 batches must lie within five standard errors of those before. Neighbouring batches must have a
// correlation of at most 0.5, apart from any cycle that all runs share. With three runs or more, the rank-normalised split
// R-hat must be at most 1.1.
//
// A series that fails them has a small drift if, with 95% confidence, the change from the third quarter to the fourth is under
// 5% of the mean and the last tenth is within 10% of the rest. The runs' own means must also have a standard deviation under
// 10% of the mean. With one or two runs, all batches of the second half must instead lie within 5% of one another. Such a
// series is reported over the second half, and its interval is extended by twice the drift, in the drift's direction.
package steady
