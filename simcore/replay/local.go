package replay

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/gridsweep/gridsweep/simcore"
	"github.com/gridsweep/gridsweep/simcore/internal/joblog"
	"github.com/gridsweep/gridsweep/simcore/internal/sched"
	"github.com/gridsweep/gridsweep/workloads"
)

// localJobs are those that come to a site without the router: a log, or generated ones.
type localJobs struct {
	// file is that of the log. It has no path where jobs are generated.
	file simcore.File
	log  joblog.Log
	// load is the share of the site that they are to ask for, or 0 to leave the log as it is.
	load float64
}

// newLocalJobs returns nil for a site that has none.
func newLocalJobs(spec *siteSpec, m *member, params simcore.Params, shared *simcore.Shared) (l *localJobs, err error) {
	if spec.Trace == "" && spec.Load == nil {
		return nil, nil
	}
	l = new(localJobs)
	if spec.Load != nil {
		l.load = *spec.Load
	}
	if spec.Trace == "" {
		return l, nil
	}
	l.file, err = simcore.Share(shared, spec.Trace, func() (simcore.File, error) { return simcore.HashFile(spec.Trace) })
	if err != nil {
		return nil, err
	}
	options := workloads.CleanOptions{Processors: m.processors, AllowOverrun: params["overrun"].String() == "allow"}
	// The parameter columns is about the grid's own log.
	l.log, err = joblog.ReadFile(l.file, simcore.Params{"skip_malformed": params["skip_malformed"]}, options, shared)
	if err == nil && l.load > 0 && workloads.Span(l.log.Jobs) == 0 {
		err = errors.New("all its jobs arrive at once, so there is no load to scale")
	}
	return l, err
}

func (l *localJobs) isLog() bool       { return l != nil && l.file.Path != "" }
func (l *localJobs) isGenerated() bool { return l != nil && l.file.Path == "" }

// maxLocalJobs is how many may be generated for one site.
const maxLocalJobs = 5_000_000

// prepareLocal draws a typical workload for each site whose jobs are generated, and refuses one that would need too many.
func (s *scenario) prepareLocal(ctx context.Context, shared *simcore.Shared) (err error) {
	for _, m := range s.members {
		if !m.local.isGenerated() {
			continue
		}
		m.local.log, err = fixedLog(ctx, workloads.Lublin{Processors: m.processors}, typicalJobs, shared)
		if err != nil {
			return err
		}
		if jobs := m.localCount(s.end - s.start); jobs*float64(len(m.names)) > maxLocalJobs {
			return simcore.Errorf("sites", "%s: that load would take %.3g local jobs, past the limit of %d", m.names[0], jobs, maxLocalJobs)
		}
	}
	return nil
}

// localCount is how many generated jobs give a site its load for so many seconds.
func (m *member) localCount(seconds float64) float64 {
	typical := m.local.log.Jobs
	perSecond := m.local.load * m.speed / workloads.OfferedLoad(typical, m.processors) * float64(len(typical)) / workloads.Span(typical)
	return max(2, math.Ceil(perSecond*seconds))
}

// addLocal gives the setup of a site its own jobs for one run. guests is the site's fit of the jobs that were drawn.
func (s *scenario) addLocal(
	ctx context.Context, setup *sched.Setup, drawn []workloads.Job, guests memberFit, name string, replication simcore.Replication,
) (err error) {
	m, log := guests.member, guests.local.log
	if m.local.isGenerated() {
		model := workloads.Lublin{Processors: m.processors}
		log, err = joblog.Generate(ctx, model, int(min(m.localCount(workloads.Span(drawn)), maxLocalJobs)), replication.Stream("local jobs of "+name))
		if err != nil {
			return err
		}
	}
	own := memberFit{member: m}
	if guests.nodes != nil {
		own.nodes, err = m.cluster.FitBeside(guests.nodes, log)
		if err != nil {
			return fmt.Errorf("the local jobs of %s: %w", name, err)
		}
		setup.NodeNeeds = own.nodes.Needs
		if setup.Slurm != nil {
			setup.Slurm.Accounts = own.nodes.Accounts
		}
	}
	jobs := slices.DeleteFunc(slices.Clone(log.Jobs), func(job workloads.Job) bool { return !own.holds(&job, log.Records) })
	if m.local.load > 0 && len(jobs) > 0 && workloads.Span(jobs) > 0 {
		workloads.Stretch(jobs, jobs[0].Submit, workloads.OfferedLoad(jobs, m.processors)/(m.local.load*m.speed))
	}
	if m.local.isGenerated() {
		// They begin with the grid's.
		for i := len(jobs) - 1; i >= 0; i-- {
			jobs[i].Submit = drawn[0].Submit + (jobs[i].Submit - jobs[0].Submit)
		}
	}
	setup.Workload = s.workload(jobs, log.Records)
	if log.Trace != nil {
		setup.Details = log.Trace.Details
	}
	return nil
}
