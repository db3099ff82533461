package replay

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"github.com/gridsweep/gridsweep/simcore"
	"github.com/gridsweep/gridsweep/simcore/internal/joblog"
	"github.com/gridsweep/gridsweep/simcore/internal/sched"
	"github.com/gridsweep/gridsweep/simcore/internal/site"
	"github.com/gridsweep/gridsweep/workloads"
)

// A machine is what a scenario's jobs run on. Jobs are drawn and scaled without regard to it, and only then are
// those dropped that it cannot run. So the scenarios of a what-if on its nodes or memory get the same arrivals.
type machine struct {
	processors int
	// loadProcessors is the size that the parameter load refers to: that of the machine as it was.
	loadProcessors int
	// memory is the pool in KB, and 0 where it is not a resource.
	memory int64
	// site is nil on a count of processors.
	site *site.Site
}

// hasNodes reports whether the parameters describe nodes. The policy slurm has a site without.
func hasNodes(s *site.Site) bool { return s != nil && s.Cores > 0 }

// newMachine sizes the machine for a log. It refuses a pool of memory for a log that records none.
func newMachine(log joblog.Log, params simcore.Params, cluster *site.Site) (m machine, notes []string, err error) {
	m = machine{processors: log.Processors, loadProcessors: log.Processors, site: cluster}
	if hasNodes(cluster) {
		m.processors = cluster.Cores
		notes = m.findLoadProcessors(log, params)
	}
	if each := params["memory_per_processor"]; each.IsSet() {
		m.memory = int64(math.Ceil(each.Float() * sched.KBPerMB * float64(m.processors)))
		need := joblog.Need{Field: joblog.Memory, By: "memory_per_processor", Otherwise: "they hold none"}
		notes, err = log.Check(params["trace"].String(), need)
	}
	return m, notes, err
}

// findLoadProcessors prefers what no what-if can change: the parameter processors, and then the log's header.
func (m *machine) findLoadProcessors(log joblog.Log, params simcore.Params) (notes []string) {
	if log.Trace == nil {
		return nil // The jobs were generated for the machine as it was.
	}
	given := params["processors"].Int()
	m.loadProcessors = cmp.Or(given, log.Trace.Processors, m.site.OriginalCores)
	switch isScaled := params["load"].IsSet(); {
	case isScaled && given == 0 && m.loadProcessors != m.site.OriginalCores:
		const form = "load is that of the log's own machine, of %d processors; set processors to scale for another size"
		return []string{fmt.Sprintf(form, m.loadProcessors)}
	case !isScaled && given != 0 && given != m.processors:
		return []string{fmt.Sprintf("processors is set aside, since the machine's nodes have %d cores", m.processors)}
	}
	return nil
}

// stretchFor returns the factor on submit times at which the jobs offer a load, if one is set, to the machine as it was.
func (m *machine) stretchFor(jobs []workloads.Job, load simcore.Value) (float64, error) {
	if !load.IsSet() {
		return 1, nil
	}
	if hasNodes(m.site) {
		jobs = slices.DeleteFunc(slices.Clone(jobs), func(job workloads.Job) bool { return job.Size > m.loadProcessors })
	}
	return (&workloads.Workload{Jobs: jobs, Processors: m.loadProcessors}).StretchFor(load.Float())
}

// A fit says which jobs of one log a machine can run.
type fit struct {
	records []workloads.Record
	memory  int64
	// nodes is nil on a count of processors.
	nodes *site.Fitting
	// dropped counts the log's records that never run, whether cleaning or the machine drops them.
	dropped int
	notes   []string
}

func (m *machine) fit(log joblog.Log, shared *simcore.Shared) (f fit, err error) {
	f = fit{records: log.Records, memory: m.memory, dropped: log.Dropped.Total()}
	switch {
	case m.site != nil:
		f.nodes, err = m.site.Fit(log, shared)
		if err != nil {
			return fit{}, err
		}
		f.dropped += f.nodes.Dropped
		f.notes = f.nodes.Notes
	case m.memory > 0:
		kept := len(f.admit(slices.Clone(log.Jobs)))
		if kept == 0 {
			const form = "every job needs more than the machine's %.6g MB"
			return fit{}, simcore.Errorf("memory_per_processor", form, float64(m.memory)/sched.KBPerMB)
		}
		if dropped := len(log.Jobs) - kept; dropped > 0 {
			f.dropped += dropped
			f.notes = []string{fmt.Sprintf("dropped %d of %d jobs as larger than the machine's memory", dropped, len(log.Jobs))}
		}
	}
	return f, nil
}

// admit removes, in place, the jobs that the machine can never run.
func (f *fit) admit(jobs []workloads.Job) []workloads.Job {
	switch {
	case f.nodes != nil:
		return f.nodes.Admit(jobs)
	case f.memory > 0:
		return slices.DeleteFunc(jobs, func(job workloads.Job) bool { return sched.Memory(&job, &f.records[job.Record]) > f.memory })
	}
	return jobs
}
