package gate

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"github.com/gofrs/flock"
	"github.com/google/renameio/v2"

	"github.com/gridsweep/gridsweep/harness/internal/executor/sweep"
)

// An entry is a process's claim in a host's ledger.
type entry struct {
	ID string `json:"id"`
	claim
}

// A seat is one process's place in the ledger of a host. The process locks a file for as long
// as it lives, so the kernel tells the others of its death, however that comes. Such locks are
// sound here, as they would not be in a warehouse, because all who use them are on one host.
type seat struct {
	entry
	dir          string
	ledger, life *flock.Flock
	// inside marks part of another job, which counts its memory.
	inside bool
}

func takeSeat(state string) (*seat, error) {
	host, err := os.Hostname()
	if err != nil {
		return nil, err
	}
	s := &seat{entry: entry{ID: sweep.NewName()}, dir: filepath.Join(state, "hosts", filepath.Base(host))}
	if err := os.MkdirAll(s.dir, 0o777); err != nil {
		return nil, err
	}
	s.ledger, s.life = s.lock("ledger"), s.lock(s.ID)
	if err := s.life.Lock(); err != nil {
		return nil, fmt.Errorf("%w; give --state a folder in which files can be locked", err)
	}
	return s, nil
}

func (s *seat) lock(name string) *flock.Flock {
	return flock.New(filepath.Join(s.dir, filepath.Base(name)+".lock"), flock.SetPermissions(0o666), flock.SetFlag(os.O_CREATE|os.O_RDWR))
}

// visit calls use, under the host's lock, with the entries of all living processes in order of arrival, and stores what it changes.
func (s *seat) visit(use func([]*entry)) error {
	if err := s.ledger.Lock(); err != nil {
		return err
	}
	defer s.ledger.Close()
	path := filepath.Join(s.dir, "ledger.json")
	var entries []*entry
	// If the ledger is lost or damaged, each process puts its own entry back at its next visit.
	if data, err := os.ReadFile(path); err != nil || json.Unmarshal(data, &entries) != nil {
		entries = nil
	}
	entries = slices.DeleteFunc(entries, func(e *entry) bool { return e == nil || e.ID != s.ID && s.dead(e.ID) })
	if i := slices.IndexFunc(entries, func(e *entry) bool { return e.ID == s.ID }); i >= 0 {
		s.Overtaken = entries[i].Overtaken
		entries[i] = &s.entry
	} else {
		entries = append(entries, &s.entry)
	}
	use(entries)
	data, err := json.Marshal(entries)
	if err != nil {
		return err
	}
	return renameio.WriteFile(path, data, 0o666, renameio.WithTempDir(s.dir))
}

func (s *seat) dead(id string) bool {
	life := s.lock(id)
	free, err := life.TryLock()
	if free {
		_ = errors.Join(os.Remove(life.Path()), life.Close()) // A file that stays is only litter.
	}
	return err == nil && free
}

// leave frees the share. The next to visit finds the entry dead, as it would after a crash.
func (s *seat) leave() {
	_ = errors.Join(os.Remove(s.life.Path()), s.life.Close()) // The lock ends with the process anyway.
}
