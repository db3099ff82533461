package memoir

import (
	"cmp"
	"context"
	"slices"

	"github.com/gridsweep/gridsweep/simcore"
	"github.com/gridsweep/gridsweep/simcore/admission"
	"github.com/gridsweep/gridsweep/simcore/internal/joblog"
)

// Study is admission by memory.
type Study struct{}

type scenario struct {
	workload
	hardware
	gate         admission.Gate
	hosts        int
	pollInterval float64
	window       window
}

// Prepare implements simcore.Study.
func (Study) Prepare(_ context.Context, params simcore.Params, shared *simcore.Shared) (simcore.Model, error) {
	s := &scenario{
		workload: workload{
			kind: cmp.Or(params["workload"].String(), "paper"), count: cmp.Or(params["jobs"].Int(), 24),
			peak: params["job_memory"].Float(), cpu: params["job_time"].Float(), ramp: params["ramp"].Float(),
			noise: params["noise"].Float(), newJobs: params["new_jobs"].Float(),
		},
		hardware: hardware{
			cores: params["cores"].Int(), memory: params["memory"].Float(), swap: params["swap"].Float(),
			penalty: params["paging_penalty"].Float(), pagingRate: params["paging_rate"].Float(),
		},
		gate: admission.Gate{
			Rule: admission.Rule(params["admission"].String()), Memory: params["memory"].Float(), Slots: params["slots"].Int(),
			Margin: params["margin"].Float(), Overtakes: params["overtakes"].Int(), InStep: params["in_step"].Bool(),
		},
		hosts: params["hosts"].Int(), pollInterval: params["poll_interval"].Float(),
	}
	if s.gate.Rule == admission.ByPaper && params["m6"].String() == "total" {
		s.gate.Rule = admission.ByPaperTotal
	}
	var err error
	s.window, err = readWindow(params)
	if err != nil {
		return simcore.Model{}, err
	}
	if joblog.UsesTrace(params) {
		s.kind = "trace"
		memory := joblog.Need{Field: joblog.Memory, By: "the workload trace", Otherwise: "they are left out"}
		s.source, err = joblog.Open(params, generatedJobs+s.count, shared, memory)
		return simcore.Model{Run: s.run, Warnings: s.source.Warnings, Extensions: s.source.Versions(), Ignored: ignored(params)}, err
	}
	if s.kind == "paper" {
		s.count = cmp.Or(params["jobs"].Int(), 3)
	}
	fixed := s.kind == "paper" && s.noise == 0 && s.newJobs == 0
	return simcore.Model{Run: s.run, Deterministic: fixed, Ignored: ignored(params)}, nil
}

func (s *scenario) run(ctx context.Context, replication simcore.Replication) (simcore.Result, error) {
	jobs, err := s.draw(ctx, replication)
	if err != nil {
		return simcore.Result{}, err
	}
	wantsRate := s.window != window{}
	hosts, err := s.simulate(ctx, jobs, wantsRate || slices.Contains(replication.Records, pagingRecord.Name))
	if err != nil {
		return simcore.Result{}, err
	}
	result := simcore.Result{Metrics: measure(hosts, jobs), Records: map[string]*simcore.Rows{}}
	if wantsRate {
		result.Metrics["swap_rate"] = s.window.swapRate(hosts)
	}
	if slices.Contains(replication.Records, pagingRecord.Name) {
		result.Records[pagingRecord.Name] = pagingRows(ctx, hosts)
	}
	if slices.Contains(replication.Records, admissionRecord.Name) {
		result.Records[admissionRecord.Name] = admissionRows(jobs)
	}
	return result, ctx.Err()
}

// simulate polls the hosts until no job runs or waits. That time comes, because
// every rule either starts or refuses the first job that it offers an empty host.
func (s *scenario) simulate(ctx context.Context, jobs []*job, sampled bool) ([]*host, error) {
	hosts := make([]*host, s.hosts)
	for i := range hosts {
		hosts[i] = &host{hardware: s.hardware, number: i + 1, sampled: sampled}
	}
	queue := slices.Clone(jobs)
	for poll, busy := 0.0, true; busy; poll++ {
		busy = false
		for _, h := range hosts {
			queue = s.admit(ctx, h, queue)
			h.runUntil(ctx, (poll+1)*s.pollInterval)
			if ctx.Err() != nil {
				return nil, ctx.Err()
			}
			busy = busy || len(h.running) > 0
		}
		busy = busy || len(queue) > 0
	}
	return hosts, nil
}

// admit offers the queue to a host, and returns the jobs that still wait. It gives up once ctx is cancelled.
func (s *scenario) admit(ctx context.Context, h *host, queue []*job) []*job {
	if len(h.running) == s.gate.Slots {
		return queue
	}
	running := make([]admission.Running, len(h.running))
	for i, j := range h.running {
		running[i] = admission.Running{History: j.History, CPU: j.cpu, Elapsed: h.now - j.start, Memory: j.actual.At(j.cpu)}
	}
	waiting := make([]admission.Waiting, len(queue))
	for i, j := range queue {
		waiting[i] = j.Waiting
	}
	verdicts, err := s.gate.AdmitContext(ctx, running, waiting)
	if err != nil {
		return nil
	}
	left := queue[:0]
	for i, verdict := range verdicts {
		j := queue[i]
		switch verdict {
		case admission.Start:
			if ctx.Err() != nil {
				return nil
			}
			h.start(j)
		case admission.Never:
			j.outcome = neverStarted
		case admission.Wait:
			j.Waiting = waiting[i] // with its count of overtakes
			left = append(left, j)
		}
	}
	return left
}
