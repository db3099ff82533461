// Package formula turns the text of a priority, such as "(wait + predicted) / predicted",
// into something that a scheduler can compute millions of times.
//
// expr-lang/expr parses the text, and parse.go checks its tree and folds the spec's
// numbers into it. The library's own machine is not used, since it boxes every value.
// Instead a formula is split in two:
//
//   - Its terms are the largest parts that stay the same while a job waits. They are
//     computed once, when the job is submitted.
//   - The rest is computed at each pass for a whole Table of jobs, an operation at a time,
//     so that the cost of interpreting it is shared among them.
//
// trend.go proves, where it can, that waiting never lowers a priority. A scheduler
// then needs to look only at the oldest of jobs that are otherwise alike.
//
// The same language routes jobs to sites and gives their speed-up. A Scope (scope.go) says which names each kind of formula has.
//
// Arithmetic is IEEE 754's. A result that is NaN counts as -Inf.
package formula

import (
	"hash/fnv"
	"math"
	"slices"
)

// A Variable is something that a formula can know.
type Variable int

// The variables: of a job, from Hour on of the moment, and from SiteJobs on of a site. A Scope has some of them.
const (
	Submit Variable = iota
	LogSubmit
	Predicted
	Requested
	Processors
	Memory
	Queue
	Attained
	Remaining
	RequestedProcessors
	GPUs
	Nodes
	Partition
	Account
	Wait
	Usage
	RunningJobs
	Hour
	Weekday
	CarbonIntensity
	Price
	FreeProcessors
	FreeMemory
	FreeGPUs
	FreeNodes
	SiteJobs
	SiteFree
	SiteBacklog
	SiteStart
	SiteProcessors
	SiteSpeed
	SitePrice
	variableCount
)

// variableNames are the variables as a formula writes them.
var variableNames = []string{
	Submit: "submit", LogSubmit: "log_submit", Predicted: "predicted", Requested: "requested", Processors: "processors",
	Memory: "memory", Queue: "queue", Attained: "attained", Remaining: "remaining", RequestedProcessors: "requested_processors",
	Wait: "wait", Usage: "usage", RunningJobs: "running_jobs",
	GPUs: "gpus", Nodes: "nodes", Partition: "partition", Account: "account",
	Hour: "hour", Weekday: "weekday", CarbonIntensity: "carbon_intensity", Price: "price",
	FreeProcessors: "free_processors", FreeMemory: "free_memory", FreeGPUs: "free_gpus", FreeNodes: "free_nodes",
	SiteJobs: "site_jobs", SiteFree: "site_free", SiteBacklog: "site_backlog", SiteStart: "site_start",
	SiteProcessors: "site_processors", SiteSpeed: "site_speed", SitePrice: "site_price",
}

// Values holds one job's variables. A formula that reads a site's is computed only in a Table.
type Values [SiteJobs]float64

// A variableSet has a bit for each variable.
type variableSet uint

func setOf(variables ...Variable) (set variableSet) {
	for _, variable := range variables {
		set |= 1 << variable
	}
	return set
}

var (
	// OfClock are the variables that follow from the time.
	OfClock = []Variable{Hour, Weekday, CarbonIntensity, Price}
	// OfMoment are all that are the same for every job.
	OfMoment = slices.Concat(OfClock, []Variable{FreeProcessors, FreeMemory, FreeGPUs, FreeNodes})
	// WhileWaiting are those that change while a job waits.
	WhileWaiting = slices.Concat([]Variable{Wait, Usage, RunningJobs}, OfMoment)
)

// Code is the value that stands for a name in the variables Partition and Account. A formula can only compare it with another.
func Code(name string) float64 {
	hash := fnv.New64a()
	hash.Write([]byte(name))
	return float64(hash.Sum64() % (1 << 53))
}

// A Formula is a checked priority. It never changes, so runs may share it. Nil stands for the order of arrival.
type Formula struct {
	root *node
	text string // with a ready-made order written out, and no needless space
	// numbers are the spec's numbers that the text names.
	numbers []string
	// texts are those in quotes.
	texts []string
	// favoursAge says that of two jobs that differ only in age the older never has the lower priority.
	favoursAge bool
	isArrival  bool
}

// Numbers lists the names in the text that are no variables.
func (f *Formula) Numbers() []string {
	if f == nil {
		return nil
	}
	return f.numbers
}

// Texts lists the names that the formula has in quotes.
func (f *Formula) Texts() []string {
	if f == nil {
		return nil
	}
	return f.texts
}

// Canonical is the same text for an order's names and for its formula, however that is spaced.
func (f *Formula) Canonical() string {
	if f.IsArrival() {
		return "arrival"
	}
	return f.text
}

// Reads reports whether the priority depends on any of the variables.
func (f *Formula) Reads(variables ...Variable) bool {
	return f != nil && f.root.reads&setOf(variables...) != 0
}

// ZeroUnread sets to 0 those of a job's fixed values that the priority does not depend on.
func (f *Formula) ZeroUnread(values *Values) {
	for v := range Wait {
		if f.root.reads&(1<<v) == 0 {
			values[v] = 0
		}
	}
}

// IsFixed reports whether a job keeps the priority that it had on arrival.
func (f *Formula) IsFixed() bool { return !f.Reads(WhileWaiting...) }

// FavoursAge reports whether, of two jobs that differ only in age, the older is sure to go first.
func (f *Formula) FavoursAge() bool { return f == nil || f.favoursAge }

// IsArrival reports whether the formula is sure to put every queue in the order of arrival.
func (f *Formula) IsArrival() bool { return f == nil || f.isArrival }

// Priority computes the formula for one job. It is never NaN.
func (f *Formula) Priority(job *Values) float64 {
	if f == nil {
		return 0
	}
	return ordered(f.root.value(job))
}

// ordered gives NaN its place among the numbers.
func ordered(priority float64) float64 {
	if math.IsNaN(priority) {
		return math.Inf(-1)
	}
	return priority
}
