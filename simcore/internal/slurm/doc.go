// Package slurm models Slurm's scheduler, and reads the files that configure it. docs/reference/slurm-model.md states the rules.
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
// A scheduler asks to be woken only when a timer could start a job, and a cycle plans only as far
// down the queue as the last job that still could. Neither changes any start: with the field
// thorough it does all the work, and a property test holds the two to the same schedule.
package slurm
