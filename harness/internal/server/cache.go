package server

import (
	"context"
	"sync"
	"sync/atomic"
	"time"

	"github.com/gridsweep/gridsweep/harness/internal/executor/sweep"
	"github.com/gridsweep/gridsweep/harness/internal/executor/watch"
)

const (
	// A snapshot is renewed in the background once it is stale, and before answering once it has expired.
	stale   = 500 * time.Millisecond
	expired = 2 * time.Second
	// slurmAge is how old an answer from Slurm may be, however many clients ask.
	slurmAge = 5 * time.Second
)

// A snapshot is the warehouse's sweeps at one moment.
type snapshot struct {
	begun, taken     time.Time
	folders, current []sweep.Folder
	views            map[sweep.Folder]*watch.View
	err              error
}

// A cache lets any number of clients share one reading of the warehouse and of Slurm.
type cache struct {
	ctx     context.Context
	dir     string
	latest  atomic.Pointer[snapshot]
	changed atomic.Pointer[time.Time]

	mu      sync.Mutex // held while a snapshot is taken
	monitor watch.Monitor
}

// forget makes the next answer show what has happened until now.
func (c *cache) forget() { c.changed.Store(new(time.Now())) }

func (c *cache) outdated(s *snapshot) bool {
	changed := c.changed.Load()
	return s == nil || changed != nil && s.begun.Before(*changed)
}

func (c *cache) get() *snapshot {
	if s := c.latest.Load(); !c.outdated(s) && time.Since(s.taken) < expired {
		if time.Since(s.taken) > stale && c.mu.TryLock() {
			go func() {
				defer c.mu.Unlock()
				c.renew()
			}()
		}
		return s
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.renew()
}

func (c *cache) renew() *snapshot {
	old := c.latest.Load()
	if c.outdated(old) {
		c.monitor.Forget()
	} else if time.Since(old.taken) < stale {
		return old
	}
	s := &snapshot{begun: time.Now(), views: map[sweep.Folder]*watch.View{}}
	listed, err := sweep.List(c.dir, "")
	for _, folder := range listed {
		// One damaged sweep must not hide the others; status says what is wrong with it.
		if view, err := c.monitor.View(c.ctx, folder, slurmAge); err == nil {
			s.folders = append(s.folders, folder)
			s.views[folder] = view
		}
	}
	s.current = watch.Current(s.folders)
	s.err = err
	s.taken = time.Now()
	c.latest.Store(s)
	return s
}

func (c *cache) find(name string) (*watch.View, error) {
	s := c.get()
	if s.err != nil {
		return nil, s.err
	}
	folder, err := sweep.Find(s.folders, name)
	if err != nil {
		return nil, notFound(err)
	}
	return s.views[folder], nil
}
