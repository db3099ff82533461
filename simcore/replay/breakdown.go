package replay

import (
	"cmp"
	"maps"
	"math"
	"slices"
	"strconv"

	"github.com/gridsweep/gridsweep/simcore"
	"github.com/gridsweep/gridsweep/simcore/internal/joblog"
)

// BreakdownRecord is the name of the record that a study has if one of its Metrics has By.
const BreakdownRecord = "breakdown"

func breakdownRecord() simcore.Record {
	return simcore.Record{
		Name: BreakdownRecord,
		Doc:  "One row for each metric that is broken down, and each user, account or the like that has a job.",
		Columns: []simcore.Column{
			{Name: "metric", Kind: simcore.KindText},
			{Name: "grouping", Kind: simcore.KindText, Doc: "user, account, qos, partition or site."},
			{Name: "member", Kind: simcore.KindText, Doc: "Its name, or else its number in the log, or else " + noMember + "."},
			{Name: "job_count", Kind: simcore.KindInt, Doc: "The jobs that count in the value."},
			{Name: "value", Kind: simcore.KindFloat},
		},
	}
}

// Groupings lists what a metric can be broken down by.
func Groupings() []string { return []string{"user", "account", "qos", "partition", "site"} }

// noMember is the group of the jobs that have no user, no account or the like.
const noMember = "(none)"

// memberName is empty if the job is of no member of the grouping.
func (f *finishedJobs) memberName(grouping string, job int) string {
	record, detail := f.record(job), f.detail(job)
	switch grouping {
	case "user":
		return nameOrNumber(detail.User, record.User)
	case "account":
		return f.account(job)
	case "qos":
		return detail.QOS
	case "site":
		return f.hosts[f.endings[job].host].name
	}
	return cmp.Or(f.partition(job), nameOrNumber("", record.Queue))
}

func nameOrNumber(name string, number int32) string {
	if name == "" && number >= 0 {
		return strconv.Itoa(int(number))
	}
	return name
}

// A group is the jobs of one member of a grouping.
type group struct {
	name string
	jobs []int
}

// groupsBy returns them in order of name.
func (f *finishedJobs) groupsBy(grouping string) []group {
	if f.groups[grouping] == nil {
		jobs := map[string][]int{}
		for job := range f.Jobs {
			name := cmp.Or(f.memberName(grouping, job), noMember)
			jobs[name] = append(jobs[name], job)
		}
		for _, name := range slices.Sorted(maps.Keys(jobs)) {
			f.groups[grouping] = append(f.groups[grouping], group{name, jobs[name]})
		}
	}
	return f.groups[grouping]
}

// breakDown adds the metric's rows, given each job's value.
func (m *ownMetric) breakDown(rows *simcore.Rows, jobs *finishedJobs, values []float64) {
	var counted []float64
	for _, grouping := range slices.Sorted(slices.Values(m.By)) {
		for _, g := range jobs.groupsBy(grouping) {
			counted = counted[:0]
			for _, job := range g.jobs {
				if !math.IsNaN(values[job]) {
					counted = append(counted, values[job])
				}
			}
			value, isKnown := m.statistic.of(counted)
			rows.Append(
				simcore.Text(m.Name), simcore.Text(grouping), simcore.Text(g.name),
				simcore.Int(len(counted)), joblog.Known(isKnown, simcore.Float(value)),
			)
		}
	}
}
