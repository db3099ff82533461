package replay

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/gridsweep/gridsweep/simcore"
	"github.com/gridsweep/gridsweep/simcore/internal/joblog"
	"github.com/gridsweep/gridsweep/simcore/internal/machine"
	"github.com/gridsweep/gridsweep/simcore/internal/sched"
	"github.com/gridsweep/gridsweep/simcore/internal/slurm"
	"github.com/gridsweep/gridsweep/workloads"
)

// A fitting is a log's jobs on a site. Nothing changes it once it is made.
type fitting struct {
	// log has only the jobs that can run.
	log joblog.Log
	// machine has its outages.
	machine *machine.Machine
	// needs has one for each record.
	needs []sched.NodeNeed
	// accounts is nil unless the policy is slurm.
	accounts *slurm.Accounts
	notes    []string
}

// fitOnce is fit for the scenarios of a sweep that differ only in what a fitting does not depend on, such as weights.
func (s *site) fitOnce(log joblog.Log, shared *simcore.Shared) (*fitting, error) {
	type key struct {
		workload *workloads.Workload
		isSlurm  bool
		values   string
	}
	var values strings.Builder
	names := append(namesOf(machineParams()), "accounts", "qos", "limits")
	for _, l := range userLimits {
		names = append(names, l.name)
	}
	for _, name := range names {
		file, _ := s.params[name].File()
		fmt.Fprintf(&values, "%q %q ", s.params[name], file.Path)
	}
	return simcore.Share(shared, key{log.Workload, s.isSlurm, values.String()}, func() (*fitting, error) { return s.fit(log) })
}

// errOverLimit is a reason beside those of package machine.
var errOverLimit = errors.New("over a limit of their user, account or QOS even when alone")

// fit works out what each job asks of the machine, and drops those that can never run on it.
func (s *site) fit(log joblog.Log) (*fitting, error) {
	f := &fitting{log: log, needs: make([]sched.NodeNeed, len(log.Records))}
	m, ask := s.machine, loggedAsk
	if m == nil {
		var err error
		m, ask, err = plainMachine(log)
		if err != nil {
			return nil, err
		}
	}
	f.machine = new(*m)
	if err := f.setOutages(s.params); err != nil {
		return nil, err
	}
	// unfit has the reason for each job, or nil.
	unfit := make([]error, len(log.Jobs))
	matcher := machine.NewMatcher(m)
	for i, job := range log.Jobs {
		f.needs[job.Record].Request, unfit[i] = matcher.Match(ask(log, i, m))
	}
	if s.isSlurm {
		if err := s.addOwners(f, unfit); err != nil {
			return nil, err
		}
	}
	return f, f.drop(unfit, s)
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
	m.Seal()
	return m, func(log joblog.Log, i int, _ *machine.Machine) machine.Ask {
		size := log.Jobs[i].Size
		return machine.Ask{Total: machine.Amount{Cores: int32(size)}, Nodes: int32(size / cores)}
	}, err
}

// drop leaves the log with the jobs that have no reason against them, and notes what that changes.
func (f *fitting) drop(unfit []error, s *site) error {
	whole := f.log
	kept := *whole.Workload
	kept.Jobs = make([]workloads.Job, 0, len(whole.Jobs))
	kept.Unestimated = 0
	reasons := map[string]int{}
	partitions := map[string]bool{} // that the machine lacks
	var work, droppedWork float64
	pastMaxTime := 0
	for i, job := range whole.Jobs {
		work += job.Runtime * float64(job.Size)
		if unfit[i] != nil {
			droppedWork += job.Runtime * float64(job.Size)
			reasons[unfit[i].Error()]++
			if errors.Is(unfit[i], machine.ErrNoPartition) {
				partitions[detailOf(whole, i).Partition] = true
			}
			continue
		}
		requested := whole.Record(i).RequestedTime
		maxTime := f.machine.Partitions[f.needs[job.Record].Request.Partition].MaxTime
		switch {
		case requested <= 0 && maxTime > 0 && s.isSlurm:
			job.Estimate = maxTime
		case requested <= 0:
			kept.Unestimated++
		case requested > maxTime && maxTime > 0:
			pastMaxTime++
		}
		kept.Jobs = append(kept.Jobs, job)
	}
	kept.Dropped.TooLarge += len(whole.Jobs) - len(kept.Jobs)
	f.log.Workload = &kept
	if pastMaxTime > 0 {
		f.notes = append(f.notes,
			fmt.Sprintf("%d job(s) ask for more time than their partition allows, and run all the same", pastMaxTime))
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
	if len(kept.Jobs) == 0 {
		blamed := cmp.Or(firstSet(s.params, "node_count", "nodes", "machine"), "policy")
		return simcore.Errorf(blamed, "no job of %s can ever run: %s", s.params["trace"], strings.Join(counts, "; "))
	}
	const form = "%d of %d jobs (%.3g%% of the work) can never run and are dropped: %s"
	f.notes = append(f.notes,
		fmt.Sprintf(form, len(whole.Jobs)-len(kept.Jobs), len(whole.Jobs), 100*droppedWork/work, strings.Join(counts, "; ")))
	return nil
}
