package watch

import (
	"context"
	"os"
	"slices"
	"time"

	"github.com/gridsweep/gridsweep/harness/internal/executor/sweep"
)

// A Monitor reads sweeps and changes nothing. It remembers what it has read, and is for one goroutine.
type Monitor struct {
	poller Poller
	known  map[sweep.Folder]*known
}

type known struct {
	// made tells a sweep from an earlier one of its name, in a warehouse that was removed.
	made    time.Time
	journal *sweep.Journal
	view    *View
}

// Current keeps each experiment's newest sweep, and any older one that goes on in the background.
func Current(folders []sweep.Folder) []sweep.Folder {
	var current []sweep.Folder
	for i, f := range folders {
		if i == len(folders)-1 || folders[i+1].Experiment != f.Experiment || f.Open() {
			current = append(current, f)
		}
	}
	return current
}

// View returns a sweep as it is now: its ended tasks from the journal, and the others from their sites.
// An answer from Slurm may be up to maxAge old.
func (m *Monitor) View(ctx context.Context, f sweep.Folder, maxAge time.Duration) (*View, error) {
	info, err := os.Stat(f.Path("journal", "0"))
	if err != nil {
		delete(m.known, f)
		return nil, err
	}
	if m.known == nil {
		m.known = map[sweep.Folder]*known{}
	}
	k := m.known[f]
	if k == nil || !k.made.Equal(info.ModTime()) {
		k = &known{made: info.ModTime(), journal: f.Journal()}
		m.known[f] = k
	}
	if k.view != nil && k.view.state.Outcome != "" {
		return k.view, nil
	}
	state, err := k.journal.Read()
	if err != nil {
		return nil, err
	}
	survey := Survey{Cluster: &Cluster{}}
	if state.Outcome == "" && state.UsesSlurm() {
		survey = TakeSurvey(f, state, m.poller.Cluster(ctx, Question{Cluster: state.Cluster}, maxAge))
	}
	positions := observe(f, state, survey)
	k.view = newView(f, state, survey, positions)
	return k.view, nil
}

// observe updates the tasks from Slurm's answer and from the reports, and returns the queue positions by task.
func observe(f sweep.Folder, state *sweep.State, survey Survey) map[int]int {
	positions := map[int]int{}
	pools := map[string]*sweep.Report{}
	var local []*sweep.Task
	for i := range state.Tasks {
		t := &state.Tasks[i]
		status := survey.Statuses[t.Agent]
		if t.Agent != "" && t.At == sweep.Local {
			if _, read := pools[t.Agent]; !read {
				pools[t.Agent] = f.Report(t.Agent)
			}
			// The pool's report is older than its executor's last entry in the journal, as often as not.
			progress, reported := TryStatus{Report: pools[t.Agent]}.Progress(t)
			if reported && progress.Ran >= t.Try.Ran && !progress.Started.IsZero() {
				t.Try = progress
			}
		} else if t.Agent != "" {
			status.Update(t)
			if status.Complete(t) {
				EndTry(state, t, time.Now())
			} else if status.Job != nil && status.Job.Ended() {
				t.Phase = sweep.Lost
			}
		}
		positions[t.ID] = status.Position
		if t.Site == sweep.Local && t.Phase == sweep.Queued {
			local = append(local, t)
		}
	}
	slices.SortStableFunc(local, func(a, b *sweep.Task) int { return b.Priority - a.Priority })
	for i, t := range local {
		positions[t.ID] = i + 1
	}
	return positions
}

// Forget makes the next view ask Slurm anew.
func (m *Monitor) Forget() { m.poller = Poller{} }
