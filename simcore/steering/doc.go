// Package steering is the study of the GAE paper's steering service: a monitor polls
// jobs on loaded sites, an optimiser moves them, and a failed site's jobs go elsewhere.
//
// A job is a plan of tasks (job.go). grid.go is what really happens to them, in slots that package sched gives out (slots.go).
// The service sees that only at its polls:
// optimiser.go steers single tasks, plan.go whole jobs, and queue.go estimates waits. docs/papers/gae.md has the results.
//
// # A poll
//
//  1. The monitor reads each site's speed and state, and each job's progress. The strategy checkpoint saves that progress off
//     the site, at no cost.
//  2. Jobs whose site failed or ran out of quota go to the best site that is up. They start again, or under checkpoint continue
//     from the last poll.
//  3. Unless the strategy is stay, a job that has been at its site for decision_time moves if another site is better by margin,
//     at most max_moves times.
//
// The best site has the least transfer, queue and run time, or the least cost, among those whose quota covers the predicted
// work. A job that no site's quota covers counts as unfinished. A site serves tasks by priority and then in order of arrival,
// and never pre-empts. So a replayed queue also waits for running tasks of lower priority.
//
// # Jobs of several tasks
//
// Tasks do not depend on each other, and a job ends with its last. When they are steered together, the optimiser finds each
// task a better site, starting with the one that would end last. It moves them only if the whole job gains by margin. Under the
// objective fast it leaves a task that would end before the job anyway. When a site loses one task, all the job's unfinished
// tasks are placed again.
package steering
