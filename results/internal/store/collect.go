package store

import (
	"errors"
	"os"
	"path/filepath"
	"slices"
	"time"
)

// Collect removes the batches that were replaced more than replacedGrace ago, and those that a writer
// left unfinished more than unfinishedGrace ago.
//
// A grace period only spares readers and writers some repeated work. With none,
// or with a wrong clock, a reader lists again and a writer's commit fails whole.
func (s *Store) Collect(replacedGrace, unfinishedGrace time.Duration) error {
	manifests, err := s.committed()
	if err != nil {
		return err
	}
	committed := map[string]bool{}
	for _, manifest := range manifests {
		committed[manifest.ID] = true
	}
	gone := func(id string) bool { return !Exists(s.batchDir(id)) && !committed[id] }
	var failures []error
	for _, manifest := range manifests {
		inputs := slices.DeleteFunc(slices.Clone(manifest.Replaces), gone)
		due := len(inputs) > 0 && IdleFor(replacedGrace, s.manifestPath(manifest.ID, committedSuffix))
		// The inputs of a damaged batch are what a repair will bring back.
		if !due || s.damaged(manifest) {
			continue
		}
		for _, id := range inputs {
			failures = append(failures, s.Delete(id))
		}
	}
	folders, err := Names(s.batches())
	pending, pendingErr := s.ids(pendingSuffix)
	for _, id := range slices.Concat(folders, pending) {
		unfinished := isID(id) && !committed[id] && !Exists(s.witnessPath(id))
		if unfinished && IdleFor(unfinishedGrace, s.manifestPath(id, pendingSuffix), s.batchDir(id)) {
			failures = append(failures, s.discard(id))
		}
	}
	return errors.Join(append(failures, err, pendingErr)...)
}

// damaged reports whether a batch that is still committed has a table that fails Verify.
func (s *Store) damaged(batch *Manifest) bool { return s.Unsound(batch) && !s.uncommitted(batch.ID) }

// Delete removes a committed batch.
func (s *Store) Delete(id string) error {
	if err := remove(s.witnessPath(id)); err != nil {
		return err
	}
	if err := remove(s.manifestPath(id, committedSuffix)); err != nil {
		return err
	}
	return s.discard(id)
}

// SetAside moves a batch and its manifest into a folder, where no reader looks.
func (s *Store) SetAside(id, dir string) error {
	// The files go first. If this is interrupted, a manifest with no files is still found as damage.
	for _, path := range []string{s.batchDir(id), s.manifestPath(id, committedSuffix)} {
		if err := MoveInto(dir, s.Dir, path); err != nil {
			return err
		}
	}
	return nil
}

// MoveInto moves a file or folder under root to the same place under dir. One that does not exist is no error.
func MoveInto(dir, root, path string) error {
	if !Exists(path) {
		return nil
	}
	relative, err := filepath.Rel(root, path)
	if err != nil {
		return err
	}
	target := filepath.Join(dir, relative)
	if err := os.MkdirAll(filepath.Dir(target), 0o777); err != nil {
		return err
	}
	return os.Rename(path, target)
}

// discard aborts a batch and removes its files, unless it turns out to be committed.
func (s *Store) discard(id string) error {
	if err := remove(s.manifestPath(id, pendingSuffix)); err != nil {
		return err
	}
	if !s.uncommitted(id) {
		return nil
	}
	return os.RemoveAll(s.batchDir(id))
}

func remove(path string) error {
	if err := os.Remove(path); !Vanished(err) {
		return err
	}
	return nil
}

// IdleFor reports whether none of the paths that exist has changed for that long.
func IdleFor(grace time.Duration, paths ...string) bool {
	return !slices.ContainsFunc(paths, func(path string) bool {
		info, err := os.Stat(path)
		return err == nil && time.Since(info.ModTime()) < grace
	})
}
