// Package executor carries a sweep to its end: it places tasks on the local pool and on
// Slurm, passes on steering orders, and tries lost work again.
//
// A sweep's runs are cut into tasks. Each try of a task has an agent, which is an executor's own pool or a member of a
// Slurm job array, and which says how far it has come in a report. An executor repeats four steps:
//
//  1. Read the sweep's state from its journal.
//  2. Observe: read the reports and, when that is due, ask Slurm (backend.go).
//  3. Decide. The function decide is pure, and has every rule: follow.go for tries under way, place.go for new ones,
//     backoff.go for sites that refuse work, and cadence.go for when to observe.
//  4. Write the new state, and only then carry the decision out. If another process wrote first, start again.
//
// So any number of executors may serve one sweep, one after another or at once, and any may be killed at any moment.
// They keep two things true. A task has one try at a time: the next begins only after the last was revoked, and has
// either reported its end or had time to. And a task is done only when a report says that all its runs are stored.
// An agent that was cut off and comes back may still store runs a second time; the warehouse shows one attempt of each.
//
// The tests drive decide against a simulated cluster, by the scenarios in testdata and by seeded faults.
//
// # On Slurm
//
// A sweep aims at twice as many tasks as the partition can run at once, up to 500, and submits them as job arrays within
// MaxArraySize. If earlier runs give their times, tasks get equal work: at least 30 seconds, and at most 30 minutes or half the
// time limit. A task stores its runs every two minutes, on SIGTERM and at its end. A revoked try is told to stop through the
// file system, which also reaches a node that Slurm has given up.
//
// If sbatch refuses only some arrays, those wait. If the site limits submitted jobs, an array is halved until it fits, and the
// sweep tries again at least every two minutes.
package executor
