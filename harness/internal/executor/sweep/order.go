package sweep

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/gridsweep/gridsweep/harness/internal/suggest"
	"github.com/gridsweep/gridsweep/results/invalid"
	"github.com/gridsweep/gridsweep/simcore/estimate"
)

// A Verb is a way to steer.
type Verb string

// The verbs.
const (
	Pause      Verb = "pause"
	Resume     Verb = "resume"
	Kill       Verb = "kill"
	Prioritise Verb = "priority"
	Move       Verb = "move"
	Optimise   Verb = "optimise"
)

// MaxPriority bounds priorities on both sides of 0.
const MaxPriority = 1000

// Objectives lists what the optimiser can be set to.
func Objectives() []string { return []string{string(estimate.Fast), string(estimate.Cheap), "off"} }

// An Order steers some tasks, or all if it names none.
type Order struct {
	Verb  Verb
	Tasks []int
	// To is the priority, the site or the objective.
	To string
}

// Apply records the order as what is wanted, and returns the tasks that it concerns.
// Tasks that have ended are passed over.
func (o Order) Apply(s *State) (concerned []int, err error) {
	change, err := o.change(s)
	if err != nil {
		return nil, invalid.Errorf("%w", err)
	}
	named := map[int]bool{}
	for _, id := range o.Tasks {
		named[id] = true
		if id < 1 || id > len(s.Tasks) {
			return nil, invalid.Errorf("there is no task %d; the tasks are 1 to %d", id, len(s.Tasks))
		}
	}
	for i := range s.Tasks {
		if t := &s.Tasks[i]; !t.Phase.Final() && (len(named) == 0 || named[t.ID]) {
			change(t)
			concerned = append(concerned, t.ID)
		}
	}
	concernsLaterRounds := len(named) == 0 && s.Rounds.Open
	if concernsLaterRounds {
		change(&s.Rounds.Next)
	}
	if len(concerned) == 0 && !concernsLaterRounds {
		return nil, invalid.Errorf("those tasks have ended")
	}
	s.Orders++
	return concerned, nil
}

func (o Order) change(s *State) (func(*Task), error) {
	switch o.Verb {
	case Pause, Resume:
		return func(t *Task) { t.Paused = o.Verb == Pause }, nil
	case Kill:
		return func(t *Task) { t.Killed = true }, nil
	case Prioritise:
		priority, err := strconv.Atoi(o.To)
		if err != nil || priority < -MaxPriority || priority > MaxPriority {
			return nil, invalid.Errorf("a priority is a whole number from %d to %d, not %.40q", -MaxPriority, MaxPriority, o.To)
		}
		return func(t *Task) { t.Priority = priority }, nil
	case Move:
		if s.Site(o.To) == nil {
			s.Sites = append(s.Sites, Site{Name: o.To})
		}
		return func(t *Task) {
			t.Pinned = true
			t.MoveTo(o.To)
		}, nil
	case Optimise:
		objective, err := suggest.Choose("objective", o.To, Objectives())
		s.Settings.Objective = estimate.Objective(objective)
		if objective == "off" {
			s.Settings.Objective = ""
		}
		return func(t *Task) { t.Pinned, t.Left = false, nil }, err
	}
	return nil, invalid.Errorf("unknown order %.40q", o.Verb)
}

// Pending counts the tasks on which the order has yet to take effect, once an executor has passed it on.
func (o Order) Pending(s *State, concerned []int) (count int) {
	for _, id := range concerned {
		if !o.holdsFor(&s.Tasks[id-1]) {
			count++
		}
	}
	return count
}

func (o Order) holdsFor(t *Task) bool {
	switch {
	case t.Phase.Final():
		return true
	case o.Verb == Pause && t.At == Local && t.Phase == Running:
		// The pool starts no new run, and that is all that a pause does there. Those under way may take hours.
		return true
	case o.Verb == Pause, o.Verb == Resume:
		return t.Paused == (t.Phase == Paused)
	case o.Verb == Move:
		return !t.Recalled && (t.Agent != "" || t.Paused)
	}
	return o.Verb != Kill
}

// ParseTasks reads a list of tasks such as 1,5-8.
func ParseTasks(text string) (ids []int, _ error) {
	for part := range strings.SplitSeq(text, ",") {
		from, to, isRange := strings.Cut(part, "-")
		if !isRange {
			to = from
		}
		first, firstErr := strconv.Atoi(strings.TrimSpace(from))
		last, lastErr := strconv.Atoi(strings.TrimSpace(to))
		if firstErr != nil || lastErr != nil || first < 1 || last < first || last > MaxTaskID || len(ids) >= MaxTaskID {
			return nil, fmt.Errorf("tasks are numbers from 1 to %d, such as 3 or 1,5-8", MaxTaskID)
		}
		for id := first; id <= last; id++ {
			ids = append(ids, id)
		}
	}
	return ids, nil
}
