package server

import (
	"context"
	"crypto/rand"
	"errors"
	"net/http"
	"os"
	"slices"
	"time"

	"github.com/gridsweep/gridsweep/harness/internal/executor"
	"github.com/gridsweep/gridsweep/harness/internal/executor/sweep"
	"github.com/gridsweep/gridsweep/harness/internal/executor/watch"
	"github.com/gridsweep/gridsweep/results/invalid"
	"github.com/gridsweep/gridsweep/simcore/estimate"
)

func (s *server) allMethods() []method {
	ofSweep := func(name string, params []string, required int, answer func(*watch.View, arguments) (any, error)) method {
		return method{name: name, params: params, required: required, call: func(_ context.Context, args arguments) (any, error) {
			view, err := s.cache.find(args.sweep)
			if err != nil {
				return nil, err
			}
			return answer(view, args)
		}}
	}
	one, ofTask, atSite := []string{"sweep"}, []string{"sweep", "task"}, []string{"sweep", "task", "site"}
	return []method{
		{name: "monitor.sweeps", params: []string{"all"}, call: s.sweeps},
		ofSweep("monitor.sweep", one, 1, func(v *watch.View, _ arguments) (any, error) { return v.Sweep, nil }),
		ofSweep("monitor.tasks", one, 1, func(v *watch.View, _ arguments) (any, error) { return v.Tasks, nil }),
		ofSweep("monitor.sites", one, 1, func(v *watch.View, _ arguments) (any, error) { return v.Sites, nil }),
		ofSweep("monitor.task", ofTask, 2, func(v *watch.View, a arguments) (any, error) { return v.Task(a.task) }),
		ofSweep("monitor.output", ofTask, 2, func(v *watch.View, a arguments) (any, error) { return v.Output(a.task) }),
		ofSweep("monitor.environment", ofTask, 2, func(v *watch.View, a arguments) (any, error) { return v.Environment(a.task) }),
		s.order(sweep.Pause, 1, "sweep", "tasks"),
		s.order(sweep.Resume, 1, "sweep", "tasks"),
		s.order(sweep.Kill, 1, "sweep", "tasks"),
		s.order(sweep.Prioritise, 2, "sweep", "to", "tasks"),
		s.order(sweep.Move, 2, "sweep", "to", "tasks"),
		s.order(sweep.Optimise, 2, "sweep", "to", "tasks"),
		ofSweep("estimate.runtime", atSite, 2, func(v *watch.View, a arguments) (any, error) { return v.Runtime(a.task, a.site) }),
		ofSweep("estimate.queue", atSite, 2, func(v *watch.View, a arguments) (any, error) { return v.Queue(a.task, a.site) }),
		{name: "estimate.transfer", params: []string{"bytes", "bandwidth"}, required: 1, call: s.transfer},
		{name: "results.sql", params: []string{"sql", "offset"}, required: 1, call: s.query},
		{name: "results.tables", call: s.tables},
		{name: "results.experiments", call: s.experiments},
		{name: "results.summary", params: []string{"experiment"}, required: 1, call: s.overview},
		{name: "results.figure", params: slices.Concat([]string{"experiment"}, figureKeys, []string{"where", "width"}), required: 1, call: s.figure},
		{name: "results.figures", call: s.figures},
		{name: "system.access", call: func(_ context.Context, a arguments) (any, error) { return map[string]bool{"steer": a.canSteer}, nil }},
		{name: "system.listMethods", call: func(context.Context, arguments) (any, error) { return s.methodNames(), nil }},
	}
}

func (s *server) methodNames() (names []string) {
	for _, m := range s.methods {
		names = append(names, m.name)
	}
	return names
}

func (s *server) sweeps(_ context.Context, args arguments) (any, error) {
	now := s.cache.get()
	folders := now.current
	rows := []watch.Status{}
	if args.all {
		folders = now.folders
	}
	for _, folder := range folders {
		rows = append(rows, now.views[folder].Sweep)
	}
	return rows, now.err
}

func (s *server) order(verb sweep.Verb, required int, params ...string) method {
	steer := func(ctx context.Context, args arguments) (any, error) {
		// An experiment's name must mean its newest sweep, even one begun this second.
		s.cache.forget()
		view, err := s.cache.find(args.sweep)
		if err != nil {
			return nil, err
		}
		defer s.cache.forget()
		return executor.Steer(ctx, view.Folder, sweep.Order{Verb: verb, Tasks: args.tasks, To: args.to})
	}
	return method{name: "steer." + string(verb), params: params, required: required, steers: true, call: steer}
}

func (s *server) transfer(_ context.Context, args arguments) (_ any, err error) {
	if args.bandwidth == 0 {
		args.bandwidth, err = s.bandwidth()
		if err != nil {
			return nil, invalid.Errorf("give a bandwidth, since the warehouse's cannot be measured: %w", err)
		}
	}
	return map[string]float64{"seconds": estimate.Transfer(args.bytes, args.bandwidth), "bandwidth": args.bandwidth}, nil
}

// measureBandwidth stands in for the paper's iperf: the shared file system is what carries a sweep's files.
func measureBandwidth(dir string) (float64, error) {
	file, err := os.CreateTemp(dir, ".bandwidth-")
	if err != nil {
		return 0, err
	}
	defer os.Remove(file.Name())
	data := make([]byte, 8<<20)
	rand.Read(data)
	start := time.Now()
	_, err = file.Write(data)
	err = errors.Join(err, file.Sync(), file.Close())
	return float64(len(data)) / time.Since(start).Seconds(), err
}

func notFound(err error) error { return failure{http.StatusNotFound, err.Error()} }
