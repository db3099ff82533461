// Package ems is the study of Elahi, Kiddle and Simmonds, "A Generic Execution Management
// Framework for Scientific Applications" (University of Calgary, 2010): a meta-scheduler
// runs long jobs in checkpointed segments across a grid, knowing more or less of their memory use.
//
// Equation and table numbers are the paper's. docs/papers/ems.md has the results, and the assumptions that they turn on.
//
// A run (simulation.go) submits each job a segment at a time. For each, the meta-scheduler filters the configurations (candidates.go),
// ranks them by Table 1 (paper.go) or by our own rule (adaptive.go), and refines the winner into a plan (segment.go). Package lrm queues
// it at its cluster, and forecasts the waits that the ranking asks about. accounts.go and usage.go keep the metrics.
//
// # Where the paper is silent
//
//   - Equation 8 is seqmem / n / factor. Most Large jobs then fit 1 GB on 16 processors, as section 4.3.1 says.
//   - Table 2 is taken as printed, though its 168 large glacier nodes may be 84.
//   - A process takes one processor and its requested memory. Processor equivalents set only price and efficiency.
//   - A queue's wait is estimated by replaying it on requested walltimes, with no future arrivals.
//   - Values within 1e-9 tie. The last tie-break is the order of Table 2.
//   - A job of unknown memory requests the default allocation, and later nodeMemMin.
//   - Equation 1 is taken over the failures at this many processors or more, at any point in the job. Past the largest node,
//     the job requests all of that node.
//   - Equation 2 takes the peak seen at each count, and then the least at or below this count, unless that has failed.
//     Equations 1 and 2 are scaled by the profile where it is known.
//   - An Urgent NoScaling job halves seqmem until a node holds it, and requests that. A success refines the request but not the
//     filter.
//   - An Economic NoScaling job uses trial and error, and ranks on processors alone. So it is the same as OnlyProfile,
//     and under the paper's selector the two share their runs.
//   - An Economic NoSeq job takes the fewest processors that pass the filter, and is fully informed after one success.
//   - A segment requests the peak over its span, which is also its memory used. Economic jobs with a profile stop at the end of
//     a phase.
//   - In equations 11 and 12, a failed segment has a CPU efficiency of 0 for its elapsed time, and is left out of memory
//     efficiency.
//   - Equations 3 and 9 multiply a cluster's speed by the speedup. Equation 5 uses the speedup alone.
//   - Where a job's processes differ in memory (section 3.2.3), the largest sets the one request and can fail. The mean counts
//     as used.
//   - Preparation steps (sections 3.1.2 and 3.2.2) run before the segment is queued. They hold no processors and are not
//     billed.
//
// The records segments and preparations are the provenance of section 3.1.2. The adaptors of section 3.1.1, which submit to
// real sites, are left out.
//
// # The adaptive selector
//
// This selector is ours. It has the same information as the paper's, and differs in three ways:
//
//  1. An unknown job first runs for 1/24 of the walltime on its most processors, so a failure costs little. This replaces the
//     cautious Urgent rule.
//  2. One measurement bounds the memory on every other number of processors. The bound assumes only that more processors need
//     no more each, and no less in all.
//  3. Economic jobs take the lowest cost for a unit of work, plus a penalty for waiting. The penalty rises while jobs wait over
//     2% of a walltime, and otherwise falls.
//
// Its constants were set once and checked on seed 1, so the experiment ems_adaptive uses seed 2.
package ems
