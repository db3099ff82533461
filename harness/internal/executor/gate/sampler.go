package gate

import (
	"errors"
	"maps"
	"slices"
	"time"

	"github.com/gridsweep/gridsweep/harness/internal/executor/usage"
)

// sample measures the running commands until Close, as often as the youngest needs and in at most a tenth of a core.
func (s *Supervisor) sample() {
	var rest time.Duration
	for pause, saved := time.Second, time.Now(); ; {
		select {
		case <-s.closing:
			return
		case <-s.stir:
			time.Sleep(max(rest, 10*time.Millisecond))
		case <-time.After(max(pause, rest)):
		}
		start := time.Now()
		pause = s.sampleOnce()
		rest = min(9*time.Since(start), 250*time.Millisecond)
		if time.Since(saved) > 10*time.Second {
			saved = time.Now()
			s.save()
		}
	}
}

func (s *Supervisor) sampleOnce() (pause time.Duration) {
	running := map[int]*ticket{}
	s.mu.Lock()
	for _, t := range s.tickets {
		if t.pid != 0 {
			running[t.pid] = t
		}
	}
	s.mu.Unlock()
	samples := usage.Trees(slices.Collect(maps.Keys(running))...)
	// What is free changes slowly once the runs' own share is added back, and is expensive to read.
	free, err := int64(0), errors.ErrUnsupported
	if !s.given && time.Since(s.budgeted) > time.Second/2 {
		s.budgeted = time.Now()
		free, _, err = usage.Memory()
	}

	s.mu.Lock()
	defer s.mu.Unlock()
	pause = time.Second
	for pid, sample := range samples {
		t := running[pid]
		t.Now = sample
		free += sample.Memory
		pause = min(pause, t.recording.pause())
		t.recording.add(sample)
	}
	if err == nil {
		s.budget = free
	}
	s.decide()
	return pause
}

func (s *Supervisor) save() {
	var changed []history
	s.mu.Lock()
	for key := range s.unsaved {
		changed = append(changed, history{key, slices.Clone(s.histories[key].Runs)})
	}
	clear(s.unsaved)
	s.mu.Unlock()
	for _, h := range changed {
		if err := h.save(s.dir); err != nil {
			s.say("warning: memory profiles could not be kept, so they will be measured again: " + err.Error())
			return
		}
	}
}
