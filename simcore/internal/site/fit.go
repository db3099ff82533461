package site

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/gridsweep/gridsweep/simcore"
	"github.com/gridsweep/gridsweep/simcore/internal/joblog"
	"github.com/gridsweep/gridsweep/simcore/internal/machine"
	"github.com/gridsweep/gridsweep/simcore/internal/sched"
	"github.com/gridsweep/gridsweep/simcore/internal/slurm"
	"github.com/gridsweep/gridsweep/workloads"
	"github.com/gridsweep/gridsweep/workloads/plural"
)

// A Fitting is what a log's jobs ask of a Site. Nothing changes it once it is made.
type Fitting struct {
	// Machine is the site's, with its outages.
	Machine *machine.Machine
	// Needs has one for each record of the log. That of a job which can never run has no Request.
	Needs []sched.NodeNeed
	// Accounts is nil unless the policy is slurm.
	Accounts *slurm.Accounts
	// Dropped counts the log's jobs that can never run.
	Dropped int
	Notes   []string

	log     joblog.Log
	isSlurm bool
}

// Fit works out what each job asks of the machine, and finds those that can never run on it.
// Scenarios that differ only in what a Fitting does not depend on, such as priority weights, share one.
func (s *Site) Fit(log joblog.Log, shared *simcore.Shared) (*Fitting, error) {
	type key struct {
		workload *workloads.Workload
		isSlurm  bool
		values   string
	}
	var values strings.Builder
	for _, p := range slices.Concat(MachineParams(), accountParams()) {
		file, _ := s.params[p.Name].File()
		fmt.Fprintf(&values, "%q %q ", s.params[p.Name], file.Path)
	}
	return simcore.Share(shared, key{log.Workload, s.isSlurm, values.String()}, func() (*Fitting, error) { return s.fit(log) })
}

// errOverLimit is one more reason why a job can never run, beside those of package machine.
var errOverLimit = errors.New("over a limit of their user, account or QOS even when alone")

func (s *Site) fit(log joblog.Log) (*Fitting, error) {
	f := &Fitting{log: log, isSlurm: s.isSlurm, Needs: make([]sched.NodeNeed, len(log.Records))}
	m, ask := s.machine, loggedAsk
	if m == nil {
		var err error
		m, ask, err = plainMachine(log)
		if err != nil {
			return nil, err
		}
	}
	f.Machine = new(*m)
	if err := f.setOutages(s.params); err != nil {
		return nil, err
	}
	// unfit has the reason for each job, or nil.
	unfit := make([]error, len(log.Jobs))
	matcher := machine.NewMatcher(m)
	for i, job := range log.Jobs {
		f.Needs[job.Record].Request, unfit[i] = matcher.Match(ask(log, i, m))
	}
	if s.isSlurm {
		if err := s.addOwners(f, unfit); err != nil {
			return nil, err
		}
	}
	return f, f.drop(unfit, s.params)
}

func detailOf(log joblog.Log, job int) workloads.Detail {
	if log.Trace == nil || log.Trace.Details == nil {
		return workloads.Detail{}
	}
	return log.Trace.Details[log.Jobs[job].Record]
}

// An asker says what the i-th job of a log needs.
type asker func(log joblog.Log, i int, m *machine.Machine) machine.Ask

func loggedAsk(log joblog.Log, i int, m *machine.Machine) machine.Ask {
	job, record, detail := &log.Jobs[i], log.Record(i), detailOf(log, i)
	ask := machine.Ask{
		Total: machine.Amount{Cores: int32(job.Size), GPUs: detail.GPUs, Memory: int64(min(detail.Memory, 1<<60))},
		Nodes: detail.Nodes, Partition: detail.Partition, Constraints: detail.Constraints, GPUType: detail.GPUType,
	}
	if ask.Total.Memory == 0 {
		ask.Total.Memory = min(sched.Memory(job, record), 1<<60)
	}
	// SWF has only numbers, which count where a partition is named by one.
	for _, number := range []int32{record.Partition, record.Queue} {
		if name := strconv.Itoa(int(number)); ask.Partition == "" && m.PartitionNamed(name) >= 0 {
			ask.Partition = name
		}
	}
	return ask
}

// plainMachine makes nodes of a count of processors, so large that every job takes whole ones.
func plainMachine(log joblog.Log) (*machine.Machine, asker, error) {
	// A node's cores are the greatest common divisor of the machine's size and all the jobs'.
	cores := log.Processors
	for _, job := range log.Jobs {
		for rest := job.Size; rest > 0; {
			cores, rest = rest, cores%rest
		}
	}
	count := log.Processors / cores
	if count > machine.MaxNodes {
		const form = "%d processors would be more than the limit of %d nodes; describe the machine with nodes or machine"
		return nil, nil, simcore.Errorf("processors", form, log.Processors, machine.MaxNodes)
	}
	m := &machine.Machine{}
	nodes := m.AddGroup("node")
	m.Nodes[0].Has.Cores = int32(cores)
	err := m.Resize(nodes, count)
	m.Freeze()
	return m, func(log joblog.Log, i int, _ *machine.Machine) machine.Ask {
		size := log.Jobs[i].Size
		return machine.Ask{Total: machine.Amount{Cores: int32(size)}, Nodes: int32(size / cores)}
	}, err
}

// Admit removes, in place, the jobs that can never run. Under slurm it gives those with no time limit their partition's.
func (f *Fitting) Admit(jobs []workloads.Job) []workloads.Job {
	kept := jobs[:0]
	for _, job := range jobs {
		request := f.Needs[job.Record].Request
		if request == nil {
			continue
		}
		maxTime := f.Machine.Partitions[request.Partition].MaxTime
		if f.isSlurm && maxTime > 0 && f.log.Records[job.Record].RequestedTime <= 0 {
			job.Estimate = maxTime
		}
		kept = append(kept, job)
	}
	return kept
}

// drop marks the jobs that have a reason in unfit, and notes how many there are for each.
func (f *Fitting) drop(unfit []error, params simcore.Params) error {
	reasons := map[string]int{}
	partitions := map[string]bool{} // that the machine lacks
	var work, droppedWork float64
	pastMaxTime := 0
	for i, job := range f.log.Jobs {
		need := &f.Needs[job.Record]
		work += job.Runtime * float64(job.Size)
		if unfit[i] == nil {
			maxTime := f.Machine.Partitions[need.Request.Partition].MaxTime
			if maxTime > 0 && f.log.Record(i).RequestedTime > maxTime {
				pastMaxTime++
			}
			continue
		}
		need.Request = nil
		f.Dropped++
		droppedWork += job.Runtime * float64(job.Size)
		reasons[unfit[i].Error()]++
		detail := detailOf(f.log, i)
		if name := strings.TrimSpace(detail.Partition + " " + detail.Constraints); !utf8.ValidString(name) {
			const form = "%s: %.80q is not UTF-8, so it matches no name of the machine; convert the file, as with iconv -f latin1 -t utf-8"
			return simcore.Errorf("trace", form, params["trace"], name)
		}
		if errors.Is(unfit[i], machine.ErrNoPartition) {
			partitions[detail.Partition] = true
		}
	}
	if pastMaxTime > 0 {
		f.Notes = append(f.Notes,
			plural.Phrase(pastMaxTime, "job asks", "jobs ask")+" for more time than the partition allows, and will run all the same")
	}
	if len(reasons) == 0 {
		return nil
	}
	var counts []string
	for _, reason := range slices.Sorted(maps.Keys(reasons)) {
		counts = append(counts, fmt.Sprintf("%d %s", reasons[reason], reason))
		if reason == machine.ErrNoPartition.Error() {
			counts[len(counts)-1] += fmt.Sprintf(" (%.100s)", strings.Join(slices.Sorted(maps.Keys(partitions)), ", "))
		}
	}
	if f.Dropped == len(unfit) {
		blamed := cmp.Or(firstSet(params, "node_count", "nodes", "machine"), "policy")
		return simcore.Errorf(blamed, "no job of %s can ever run: %s", params["trace"], strings.Join(counts, "; "))
	}
	const form = "%d of %d jobs (%.3g%% of the work) can never run and are dropped: %s"
	f.Notes = append(f.Notes,
		fmt.Sprintf(form, f.Dropped, len(unfit), 100*droppedWork/work, strings.Join(counts, "; ")))
	return nil
}
