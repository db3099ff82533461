// Package memoir is the study of the Memoir paper: a batch of jobs, hosts that thrash when
// those outgrow memory, and rules that hold jobs back by their history. docs/papers/memoir.md states its model.
//
// # The rules
//
// The paper's rule starts a job if m6 exceeds m1 + m2 + m3 + m4. Those are the job's memory at its start and in its first two
// minutes, and the running jobs' memory now and in two minutes. A job with no history counts as nothing. So the rule counts the
// new job twice, and each running job three times, or twice if m6 is the total memory.
//
// The rule profile is ours. A history is memory against CPU time, because wall time stretches on a busy host. A job that runs
// alone needs no margin. A job that outlives or outgrows its history is predicted to stay at its peak, and one with no history
// runs alone.
//
// # The workloads
//
// The paper's jobs grow from a twentieth of their peak to all of it. Mixed jobs take 5 to 35 CPU-minutes and 60 to 600 MB by
// default. Each ramps and stays, or rises and falls, or grows late.
//
// From a log, a batch is one process each of consecutive jobs from a random place, with the job's runtime and its used memory,
// or else its requested memory. A log has one figure for a job's memory, so its jobs get the ramp. Memory is scaled so that the
// log's 95th percentile is job_memory, and capped there. A job's history is the last run that ended before the batch with the
// same user, executable, size and memory request; else its request; else none.
//
// # Accuracy of the steps
//
// A paging host is simulated in steps (host.go). Their error in the makespan and the paging time has a median of 0.002% of the
// makespan, a 99th percentile of 0.05% and a maximum of 0.33%. That is against ticks of 0.02 CPU-s, over 5,000 batches of three
// mixed jobs of 5 CPU-minutes on average, with a paging penalty of 20. The worst batch known has 0.41%.
package memoir
