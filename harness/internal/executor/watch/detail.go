package watch

import (
	"cmp"
	"math"
	"slices"
	"time"

	"github.com/gridsweep/gridsweep/harness/internal/executor/sweep"
	"github.com/gridsweep/gridsweep/harness/internal/suggest"
	"github.com/gridsweep/gridsweep/results/invalid"
)

func (v *View) task(id int) (*sweep.Task, error) {
	if id < 1 || id > len(v.Tasks) {
		return nil, invalid.Errorf("%s has no task %d; its tasks are 1 to %d", v.Folder.Name(), id, len(v.Tasks))
	}
	return &v.state.Tasks[id-1], nil
}

// Output returns what a task has printed, with the errors of its failed runs.
func (v *View) Output(id int) (string, error) {
	t, err := v.task(id)
	if err != nil {
		return "", err
	}
	return v.Folder.Output(t)
}

// Environment returns that of a task's latest process, with secrets hidden. It is empty until one has started.
func (v *View) Environment(id int) (map[string]string, error) {
	t, err := v.task(id)
	if err != nil {
		return nil, err
	}
	for _, agent := range slices.Backward(t.Agents) {
		if report := v.Folder.Report(agent); report != nil && report.Environment != nil {
			return report.Environment, nil
		}
	}
	return map[string]string{}, nil
}

// An Estimate is a span of time, which is nil where there is nothing to go by.
type Estimate struct {
	Site    string   `json:"site,omitempty"`
	Seconds *float64 `json:"seconds"`
}

// place resolves a task and a site, which by default is the task's own.
func (v *View) place(id int, site string) (*sweep.Task, int, error) {
	t, err := v.task(id)
	if err != nil {
		return nil, 0, err
	}
	var names []string
	for _, known := range v.state.Sites {
		names = append(names, known.Name)
	}
	at := slices.Index(names, cmp.Or(site, t.Site))
	if at < 0 {
		return nil, 0, invalid.Errorf("%w", suggest.Unknown("site", site, names))
	}
	return t, at, nil
}

// Runtime is the runtime estimator: how long all of a task would take at a site, once started.
func (v *View) Runtime(id int, site string) (Estimate, error) {
	t, at, err := v.place(id, site)
	if err != nil {
		return Estimate{}, err
	}
	answer := Estimate{Site: v.state.Sites[at].Name}
	if v.informed {
		untried := &sweep.Task{ID: t.ID, Runs: t.Runs, Weight: t.Weight}
		forecast := NewForecast(v.state, v.survey, time.Now())
		answer.Seconds = new(forecast.runTime(untried, answer.Site))
	}
	return answer, nil
}

// Queue is the queue time estimator: how long a task would still wait at a site.
func (v *View) Queue(id int, site string) (Estimate, error) {
	t, at, err := v.place(id, site)
	if err != nil {
		return Estimate{}, err
	}
	answer := Estimate{Site: v.state.Sites[at].Name}
	if offers := v.outlook[id]; t.Phase.Final() {
		answer.Seconds = new(0.0)
	} else if offers != nil && !math.IsInf(offers[at].Queue, 1) && (v.informed || offers[at].Queue == 0) {
		answer.Seconds = &offers[at].Queue
	}
	return answer, nil
}

// Task returns one row of Tasks.
func (v *View) Task(id int) (Status, error) {
	if _, err := v.task(id); err != nil {
		return Status{}, err
	}
	return v.Tasks[id-1], nil
}
