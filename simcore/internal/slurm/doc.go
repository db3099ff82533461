// Package slurm models Slurm's scheduler, and reads the files that configure it. docs/reference/slurm-model.md says what it covers.
//
// # The parts
//
// ReadConf parses a slurm.conf (conf.go, with values.go for its numbers and times), from which come a machine (nodes.go),
// the Settings of priority and scheduling (settings.go) and a list of what is not modelled (keys.go, unmodelled.go). Accounts are the
// associations and QOS that sacctmgr lists (accounts.go, listing.go), as the log (owners.go) and the spec (overrides.go) amend them.
//
// A Scheduler is one run. Like Slurm's controller it does three things, each by a timer of its own:
//
//   - It decays usage (ledger.go), works out fair share (tree.go, fairshare.go) and gives each waiting job a priority (priority.go).
//   - It makes a strict pass down the queue, also when a job arrives or ends (scheduler.go).
//   - It makes a backfill cycle, which plans reservations afresh and starts the jobs that fit around them (backfill.go).
//
// Limits (limits.go) make both kinds of pass step over a job. Either kind may start one (start.go) in the place of
// running jobs that its class may pre-empt (classes.go, preempt.go). Those are
// then cancelled, held for a while and queued again, or suspended on their nodes.
//
// # What stays true
//
// A scheduler asks to be woken only when a timer could start a job. In each group of partitions that share nodes, a
// cycle plans only as far down the queue as the last job that still could. Neither changes any start: with the field
// thorough it does all the work, and a property test holds the two to the same schedule.
//
// # The rules in detail
//
// A strict pass runs when a job ends and, after batch_sched_delay, when one arrives. It looks at default_queue_depth jobs, and
// at all of them each sched_interval. A job that finds its nodes busy closes its partition, and withholds that partition's
// nodes from the others. sched_interval=-1 turns all these passes off.
//
// In a backfill cycle a job starts if it touches no reservation. Otherwise it reserves whole nodes if it can start within
// bf_window, widened to bf_resolution. Running jobs' ends are taken in spans that double from 30 s, so far starts come out
// late. Once a task of an array cannot start, a strict pass skips the rest, and a cycle reserves for at most
// bf_max_job_array_resv.
//
// An UNLIMITED job is planned with its partition's MaxTime, or else a year. A job with no limit in the log gets DefaultTime if
// it ended within that, and else MaxTime. With no nodes given, processors are grouped into the largest equal nodes of which
// every job takes whole ones.
//
// For each limit, the first definition wins: the partition's QOS, the job's QOS (which OverPartQOS puts first), the user's
// association, and the accounts above it. Unless a QOS defines them, GrpJobs and GrpTRES apply at every level of the accounts.
// A QOS's MaxJobsPU or MaxJobsPA replaces an association's MaxJobs. A shared node counts once. A job that waits for a limit
// blocks nobody, unless assoc_limit_stop is set.
//
// A job that may pre-empt collects victims until it would fit, and spares those that it then does not need. The lowest tier or
// QOS priority goes first, and then the job with the fewest nodes, or with youngest_first the latest to start. A QOS that can
// be pre-empted queues behind those that cannot. Under suspend, a higher tier is enough to pre-empt by QOS too, and only jobs
// that may pre-empt a suspended job start on its nodes. A requeued job is held for requeue_delay plus a second, and queues
// again with no age.
package slurm
