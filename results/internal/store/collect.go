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
			failures = append(failures, s.delete(id, remove))
		}
	}
	unfinished, err := s.Unfinished()
	for _, id := range unfinished {
		if IdleFor(unfinishedGrace, s.manifestPath(id, pendingSuffix), s.manifestPath(id, mergingSuffix), s.batchDir(id)) {
			failures = append(failures, s.discard(id))
		}
	}
	return errors.Join(append(failures, err)...)
}

// Unfinished lists the batches that are not committed: those being written, and what killed processes have left.
func (s *Store) Unfinished() ([]string, error) {
	folders, foldersErr := Names(s.batches())
	pending, pendingErr := s.ids(pendingSuffix)
	merging, mergingErr := s.ids(mergingSuffix)
	committed, err := s.ids(committedSuffix)
	ids := slices.DeleteFunc(slices.Concat(folders, pending, merging), func(id string) bool {
		_, isCommitted := slices.BinarySearch(committed, id)
		return !isID(id) || isCommitted || Exists(s.WitnessPath(id))
	})
	return ids, errors.Join(foldersErr, pendingErr, mergingErr, err)
}

// AbortMerges makes every merge that is under way fail, unless it has been committed by the time that this returns.
func (s *Store) AbortMerges() error {
	ids, err := s.ids(mergingSuffix)
	for _, id := range ids {
		err = errors.Join(err, remove(s.manifestPath(id, mergingSuffix)))
		_ = s.discard(id) // Its writer may still be adding files, and then clears them away itself.
	}
	return err
}

// damaged reports whether a batch that is still committed has a table that fails Verify.
func (s *Store) damaged(batch *Manifest) bool { return s.Unsound(batch) && !s.uncommitted(batch.ID) }

// Delete removes a committed batch, unless the permit is revoked.
func (s *Store) Delete(id string, permit Permit) error { return s.delete(id, permit.Delete) }

func (s *Store) delete(id string, remove func(path string) error) error {
	for _, path := range []string{s.WitnessPath(id), s.manifestPath(id, committedSuffix)} {
		if err := remove(path); err != nil {
			return err
		}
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
func MoveInto(dir, root, path string) error { return placeIn(dir, root, path, os.Rename) }

// CopyInto is MoveInto for a file that must also stay.
func CopyInto(dir, root, path string) error { return placeIn(dir, root, path, CopyFile) }

func placeIn(dir, root, path string, place func(from, to string) error) error {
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
	if err := place(path, target); Exists(path) {
		return err
	}
	return nil
}

// discard aborts a batch and removes its files, unless it turns out to be committed.
func (s *Store) discard(id string) error {
	if err := errors.Join(remove(s.manifestPath(id, pendingSuffix)), remove(s.manifestPath(id, mergingSuffix))); err != nil {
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
