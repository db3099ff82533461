package gate

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"time"

	"github.com/gridsweep/gridsweep/harness/internal/command"
	"github.com/gridsweep/gridsweep/harness/internal/executor/usage"
	"github.com/gridsweep/gridsweep/simcore/admission"
)

// caution is how much larger than the largest so far a new scenario is taken to be, where no budget was given.
const caution = 4

// A Supervisor gates the outside commands of one pool.
type Supervisor struct {
	dir string
	// limit is what a run can never exceed. budget is lower where other programs hold part of the machine.
	budget, limit int64
	given         bool
	say           func(string)
	stir, closing chan struct{}
	sampler       sync.WaitGroup
	budgeted      time.Time // when the sampler last read what is free

	mu        sync.Mutex
	tickets   []*ticket // in order of arrival
	histories map[string]*history
	unsaved   map[string]bool
	largest   float64
}

type ticket struct {
	claim
	supervisor *Supervisor
	key        string
	// ended is the run's context's, which says that the run was cut short.
	ended     func() error
	answer    chan error
	pid       int
	recording recording
}

// Supervise keeps an experiment's profiles in its warehouse. A budget of 0 is the memory that is free.
func Supervise(warehouse, experiment string, budget int64, say func(string)) (*Supervisor, error) {
	free, total, err := usage.Memory()
	if err != nil {
		return nil, err
	}
	s := &Supervisor{
		dir: profilesOf(warehouse, experiment), budget: cmp.Or(budget, free), limit: cmp.Or(budget, total), given: budget > 0, say: say,
		stir: make(chan struct{}, 1), closing: make(chan struct{}), histories: map[string]*history{}, unsaved: map[string]bool{},
	}
	s.sampler.Go(s.sample)
	return s, nil
}

func profilesOf(warehouse, experiment string) string {
	return filepath.Join(warehouse, "memory", experiment)
}

// Forget removes an experiment's profiles.
func Forget(warehouse, experiment string) error {
	return os.RemoveAll(profilesOf(warehouse, experiment))
}

// Close saves the profiles.
func (s *Supervisor) Close() {
	close(s.closing)
	s.sampler.Wait()
	s.save()
}

// Admit implements command.Supervisor.
func (s *Supervisor) Admit(ctx context.Context, key string) (command.Ticket, error) {
	t := &ticket{supervisor: s, key: key, ended: ctx.Err, answer: make(chan error, 1)}
	s.mu.Lock()
	if s.histories[key] == nil {
		s.histories[key] = loadHistory(s.dir, key)
	}
	s.tickets = append(s.tickets, t)
	s.decide()
	s.mu.Unlock()
	var err error
	select {
	case err = <-t.answer:
	case <-ctx.Done():
		err = ctx.Err()
	}
	if err != nil {
		t.Done()
		return nil, err
	}
	return t, nil
}

// decide answers the tickets that need wait no longer.
func (s *Supervisor) decide() {
	var claims []*claim
	for _, t := range s.tickets {
		claims = append(claims, &t.claim)
		if !t.Admitted {
			t.History = s.predict(t.key)
		}
	}
	answers := verdicts(claims, s.budget)
	for _, t := range s.tickets {
		switch answers[&t.claim] {
		case admission.Start:
			admit(claims, &t.claim)
			t.answer <- nil
		case admission.Never:
			select {
			case t.answer <- fmt.Errorf("not started: %w; raise --memory, or remove %s to measure it anew",
				&TooLarge{int64(t.History.Peak()), s.limit}, historyPath(s.dir, t.key)):
			default:
			}
		case admission.Wait:
		}
	}
}

// predict gives no profile for a job that is to run alone.
func (s *Supervisor) predict(key string) admission.Profile {
	profile := s.histories[key].profile()
	if len(profile) == 0 && !s.given && s.largest > 0 {
		// Otherwise a sweep with one replication of each scenario would use one core, however small its program.
		profile = admission.Flat(min(caution*s.largest, float64(s.budget)), 0)
	}
	if peak := int64(profile.Peak()); peak > s.budget && peak <= s.limit {
		return nil
	}
	return profile
}

// Started implements command.Ticket.
func (t *ticket) Started(pid int) {
	s := t.supervisor
	s.mu.Lock()
	defer s.mu.Unlock()
	t.pid = pid
	t.recording.started = time.Now()
	select {
	case s.stir <- struct{}{}:
	default:
	}
}

// Done implements command.Ticket.
func (t *ticket) Done() {
	s := t.supervisor
	s.mu.Lock()
	defer s.mu.Unlock()
	if t.pid != 0 {
		run := t.recording.profile(unseen)
		s.histories[t.key].add(run, t.ended() == nil)
		s.largest = max(s.largest, run.Peak())
		s.unsaved[t.key] = true
	}
	s.tickets = slices.DeleteFunc(s.tickets, func(other *ticket) bool { return other == t })
	s.decide()
}
