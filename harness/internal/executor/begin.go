package executor

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"os"
	"os/user"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/gridsweep/gridsweep/harness/internal/executor/slurm"
	"github.com/gridsweep/gridsweep/harness/internal/executor/sweep"
	"github.com/gridsweep/gridsweep/harness/internal/experiment"
	"github.com/gridsweep/gridsweep/results/invalid"
)

const (
	// A task should outweigh its own start, and not put hours of work in one place.
	shortestTask = 30 * time.Second
	longestTask  = 30 * time.Minute
	// localTasks is fine enough to steer by, and few enough to cost nothing.
	localTasks = 32
)

// A Request is how the user wants a sweep run.
type Request struct {
	Settings sweep.Settings
	// Sites has first the one to start at. One with no name is Slurm's default partition.
	Sites []sweep.Site
}

// Begin cuts runs into tasks and records them as a new sweep. The experiment's plan must be stored.
func Begin(ctx context.Context, host Host, e *experiment.Experiment, runs []experiment.Run, request Request) (*Executor, error) {
	perTask := request.Settings.RunsPerTask
	if least := leastPerTask(runs); perTask > 0 && perTask < least {
		return nil, invalid.Errorf("--runs-per-task %d would make more than %d tasks of %d runs; give at least %d",
			perTask, sweep.MaxTasks, len(runs), least)
	}
	dir, err := os.Getwd()
	if err != nil {
		return nil, err
	}
	s := &sweep.State{Header: sweep.Header{
		Owner: owner(), Dir: dir, Settings: request.Settings, Sites: slices.Clone(request.Sites), Submitted: time.Now(),
	}}
	workers := request.Settings.Workers
	s.Settings.TaskWorkers = cmp.Or(workers, 1)
	s.Settings.FillCores = workers == 0
	s.Settings.Workers = cmp.Or(workers, runtime.GOMAXPROCS(0))
	var seconds []float64
	tasks := localTasks
	if !s.UsesSlurm() {
		seconds = lastPace(host.Warehouse, e.Plan)
	} else {
		seconds, err = runSeconds(ctx, host.Warehouse, e.Plan)
		if err != nil {
			return nil, err
		}
		tasks = taskCount(s.Settings, resolve(ctx, s), runs, seconds)
	}
	weight := func(experiment.Run) float64 { return 1 }
	s.Informed = seconds != nil
	if s.Informed {
		weight = func(run experiment.Run) float64 { return seconds[run.Scenario] }
	}
	pattern := sweep.Task{Site: s.Sites[0].Name, Phase: sweep.Queued}
	round := sweep.Round{Plan: e.Plan, Runs: divide(s, runs, weight, tasks)}
	addTasks(s, round, pattern, weight)
	for s.Probes < len(runs) && runs[s.Probes].Probe {
		s.Probes++
	}
	if e.Fingerprint != "" {
		s.Rounds = sweep.Rounds{Fingerprint: e.Fingerprint, Open: true, RunsToCome: e.RunsToCome(), Next: pattern}
	}
	folder, err := sweep.Create(host.Warehouse.Dir(), e.Plan.Experiment, s)
	if err != nil {
		return nil, fmt.Errorf("record the sweep: %w", err)
	}
	x, err := Attach(host, folder, e)
	x.work.experiment, x.work.round = e, round
	return x, err
}

func leastPerTask(runs []experiment.Run) int {
	return (len(runs) + sweep.MaxTasks - 1) / sweep.MaxTasks
}

// divide cuts a round's runs into about that many tasks, unless the user has set their size. It gives them the sweep's next ids.
func divide(s *sweep.State, runs []experiment.Run, weight func(experiment.Run) float64, tasks int) map[int][]experiment.Run {
	lists := cut(runs, weight, min(tasks, len(runs)))
	if size := s.Settings.RunsPerTask; size > 0 {
		lists = slices.Collect(slices.Chunk(runs, max(size, leastPerTask(runs))))
	}
	byID := map[int][]experiment.Run{}
	for i, list := range lists {
		byID[len(s.Tasks)+1+i] = list
	}
	return byID
}

// addTasks appends a round's tasks to the state.
func addTasks(s *sweep.State, round sweep.Round, pattern sweep.Task, weight func(experiment.Run) float64) {
	for range round.Runs {
		t := pattern
		t.ID = len(s.Tasks) + 1
		t.Round = round.Name
		t.Runs = len(round.Runs[t.ID])
		t.Weight = total(round.Runs[t.ID], weight)
		s.Tasks = append(s.Tasks, t)
	}
}

func owner() string {
	if me, err := user.Current(); err == nil {
		return me.Username
	}
	return strconv.Itoa(os.Getuid())
}

// resolve names the default partition, and returns the sweep's partitions as one.
func resolve(ctx context.Context, s *sweep.State) slurm.Partition {
	// Of several clusters sbatch will choose one. Until it has, the first stands for them.
	cluster, _, _ := strings.Cut(os.Getenv("SBATCH_CLUSTERS"), ",")
	partitions := partitions(ctx, cluster)
	if site := s.Site(""); site != nil {
		name, _, _ := strings.Cut(os.Getenv("SBATCH_PARTITION"), ",")
		if i := slices.IndexFunc(partitions, func(p slurm.Partition) bool { return p.Default }); i >= 0 {
			name = cmp.Or(name, partitions[i].Name)
		}
		if name == sweep.Local {
			name = ""
		}
		site.Name = cmp.Or(name, "default")
		site.Default = true
	}
	return asOne(s, partitions)
}

func partitions(ctx context.Context, cluster string) []slurm.Partition {
	all, _ := slurm.Client{Cluster: cluster}.Partitions(ctx) // sbatch will say what is wrong.
	return all
}

// asOne adds up the CPUs of a sweep's partitions, and gives them the least time that a task would get
// and the smallest node that it would get whole.
func asOne(s *sweep.State, partitions []slurm.Partition) (all slurm.Partition) {
	asked, _ := slurm.ParseTime(os.Getenv("SBATCH_TIMELIMIT")) // sbatch will refuse a bad one.
	_, exclusive := os.LookupEnv("SBATCH_EXCLUSIVE")
	for _, p := range partitions {
		if s.Site(p.Name) == nil {
			continue
		}
		all.CPUs += p.CPUs
		// A job that names no limit gets the partition's default, and only without one its maximum.
		if limit := cmp.Or(asked, p.DefaultTime, p.TimeLimit); limit > 0 {
			all.TimeLimit = min(cmp.Or(all.TimeLimit, limit), limit)
		}
		if p.Exclusive || exclusive {
			all.Exclusive = true
			all.NodeCPUs = min(cmp.Or(all.NodeCPUs, p.NodeCPUs), p.NodeCPUs)
		}
	}
	return all
}

// taskCount aims at two tasks for each place, so that the last are not long alone, as far
// as history says that they would be neither too short nor longer than half the time limit.
func taskCount(settings sweep.Settings, partition slurm.Partition, runs []experiment.Run, seconds []float64) int {
	cores := settings.TaskWorkers
	if partition.Exclusive {
		cores = max(cores, partition.NodeCPUs)
	}
	workers := float64(settings.WorkersOn(cores))
	places := max(1, cmp.Or(partition.CPUs, 32)/cores)
	count := float64(2 * min(places, cmp.Or(settings.Throttle, places), 250))
	if seconds != nil {
		longest := min(longestTask, cmp.Or(settings.TimeLimit, partition.TimeLimit, 2*longestTask)/2)
		work := total(runs, func(run experiment.Run) float64 { return seconds[run.Scenario] }) / workers
		count = math.Ceil(max(min(count, work/shortestTask.Seconds()), work/longest.Seconds()))
	}
	return int(max(1, min(count, sweep.MaxTasks, math.Ceil(float64(len(runs))/workers))))
}

func total(runs []experiment.Run, weight func(experiment.Run) float64) (sum float64) {
	for _, run := range runs {
		sum += weight(run)
	}
	return sum
}

// cut divides runs, in their order, into at most that many tasks of about equal weight.
func cut(runs []experiment.Run, weight func(experiment.Run) float64, count int) (tasks [][]experiment.Run) {
	left := total(runs, weight)
	for ; len(runs) > 0; count-- {
		size, sum := 1, weight(runs[0])
		for size < len(runs) && (count == 1 || sum+weight(runs[size])/2 <= left/float64(count)) {
			sum += weight(runs[size])
			size++
		}
		tasks = append(tasks, runs[:size:size])
		runs = runs[size:]
		left -= sum
	}
	return tasks
}
