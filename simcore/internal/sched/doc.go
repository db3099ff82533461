// Package sched is the one scheduling core: rigid jobs on one machine, under any rule and in
// any order. docs/replay.md and docs/policies.md state the rules, ties included.
//
// # The parts
//
// A Cluster is what a scheduler knows: the jobs as they were submitted, what is free, and when
// the running jobs are expected to end. It has no clock and never sees a real runtime. Its
// driver calls Finish and Submit for all that happens at an instant, and then Pass once.
//
// A Simulation is that driver. It holds the real runtimes, the estimator and the jobs that
// depend on others. A Stepper runs a Simulation an instant at a time, for a guest from outside.
//
// Three things vary apart from each other:
//
//   - The resources (resources.go). Whether a job fits, and what a reservation leaves, is decided
//     there alone. The indexes compare only coarse needs, and ask there to confirm each hit.
//     On a machine of nodes (nodes.go) it asks package machine in turn.
//   - The order, which is a formula. An index (index.go) finds the first job in that order that
//     an opening admits. There is one for the order of arrival (backlog.go, young.go), one for ranks
//     that are fixed on arrival (ranktree.go), and one for ranks that change (cohorts.go). None is asked
//     unless some job is small enough (sizes.go). Rules that read the whole queue keep it in a line (line.go).
//   - The rule, which makes the passes: FCFS and EASY (easy.go), conservative backfilling
//     (conservative.go), Slurm's (nodes.go, package slurm) or a user's policy (custom.go).
//     A rule keeps the queue in whatever it needs.
//     It learns of arrivals and finishes from the Cluster, and only it starts jobs.
//
// The conservative rule keeps what will be free in a plan (plan.go, plan_tail.go), and makes that
// again after a correction (replan.go). Landmarks (landmarks.go) shorten its searches.
//
// The running jobs are listed by expected end (running.go), but only once something asks.
// The driver keeps their real ends in a short list (finishes.go), or on a wide machine in a radix heap (radix.go).
//
// # What stays true
//
// Jobs are numbered from 0 in the order of arrival, and a tie in any order goes to the lower number.
// Every structure here only saves time: naive_test.go has the same rules with none of them, as has
// package machine's easy_test.go for nodes, and property tests hold the two to the same start for every job.
package sched
