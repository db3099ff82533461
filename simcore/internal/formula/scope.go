package formula

import (
	"slices"
	"strings"
)

// A Scope is a kind of formula: the variables that it sees, and the ready-made ones that it may name.
type Scope struct {
	variables []Variable
	readyMade []named
	// waitIsAge says that a job has waited ever since it came, so that an order by wait is one by submit.
	waitIsAge bool
	// names is set in a Measure or a Filter, whose variables are the caller's.
	names []string
	// isFilter says that the formula is a condition.
	isFilter bool
}

type named struct{ name, text string }

var (
	ofJob  = []Variable{Submit, LogSubmit, Predicted, Requested, Processors, Memory, Queue, Attained, Remaining, GPUs, Nodes, Partition, Account}
	ofSite = []Variable{SiteJobs, SiteFree, SiteBacklog, SiteStart, SiteProcessors, SiteSpeed, SitePrice}
)

// The scopes.
var (
	// Order ranks jobs that start once, and Reorder jobs that may stop and wait again.
	Order   = Scope{variables: slices.Concat(ofJob, WhileWaiting), readyMade: orders, waitIsAge: true}
	Reorder = Scope{variables: Order.variables, readyMade: orders}
	// Hold is a condition under which a job must not start.
	Hold = Scope{variables: slices.Concat(ofJob, []Variable{Wait}, OfClock), isFilter: true}
	// Routing ranks the sites for a job.
	Routing = Scope{variables: slices.Concat(ofJob, []Variable{Wait}, OfClock, ofSite), readyMade: routings}
	// Speedup is how fast a job works on a number of Processors.
	Speedup = Scope{
		variables: []Variable{Processors, RequestedProcessors, Predicted, Requested, Memory, Queue, GPUs},
		readyMade: []named{{"linear", "processors"}},
	}
)

// routings are the ready-made formulas of docs/reference/grid.md.
var routings = []named{
	{"random", "0"},
	{"shortest-queue", "-site_jobs"},
	{"least-backlog", "-site_backlog"},
	{"fastest", "-(site_start + remaining / site_speed)"},
	{"cheapest", "-site_price / site_speed"},
}

// orders are the ready-made formulas of docs/reference/formulas.md, which gives their sources.
var orders = []named{
	{"arrival", "-submit"},
	{"shortest", "-predicted"},
	{"longest", "predicted"},
	{"smallest-area", "-predicted * processors"},
	{"wfp", "(wait / predicted)^3 * processors"},
	// Lelong, Reis and Trystram.
	{"fcfs", "-submit"},
	{"lcfs", "submit"},
	{"spf", "-predicted"},
	{"lpf", "predicted"},
	{"sqf", "-processors"},
	{"lqf", "processors"},
	{"exp", "(wait + predicted) / predicted"},
	// Carastan-Santos and de Camargo, who put the lowest of F1 to F4 first.
	{"f1", "-(log10(predicted) * processors + 870 * log10(submit))"},
	{"f2", "-(sqrt(predicted) * processors + 25600 * log10(submit))"},
	{"f3", "-(predicted * processors + 6860000 * log10(submit))"},
	{"f4", "-(predicted * sqrt(processors) + 530000 * log10(submit))"},
	{"unicef", "wait / (log2(processors) * predicted)"},
}

// Variables lists those that a formula of the scope may read.
func (s Scope) Variables() []Variable { return s.variables }

func (s Scope) variableNames() (names []string) {
	if s.names != nil {
		return s.names
	}
	for _, variable := range s.variables {
		names = append(names, variableNames[variable])
	}
	return names
}

// Names lists the ready-made formulas.
func (s Scope) Names() (names []string) {
	for _, ready := range s.readyMade {
		names = append(names, ready.name)
	}
	return names
}

// expand returns the ready-made formula that text names, or else text.
func (s Scope) expand(text string) string {
	name := strings.ReplaceAll(strings.TrimSpace(text), "_", "-")
	for _, ready := range s.readyMade {
		if strings.EqualFold(name, ready.name) {
			return ready.text
		}
	}
	return text
}

func (s Scope) isText(variable Variable) bool {
	if s.names != nil {
		variable = Variable(slices.Index(variableNames, s.names[variable]))
	}
	return variable == Partition || variable == Account
}
