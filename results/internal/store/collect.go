package store

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"time"
)

// Collect removes batches that were replaced, or left unfinished, more than grace ago.
//
// The grace period only spares readers and writers some repeated work. With none,
// or with a wrong clock, a reader lists again and a writer's commit fails whole.
func (s Store) Collect(grace time.Duration) error { return s.collect(grace, grace) }

// Reclaim is Collect with no grace for replaced batches.
func (s Store) Reclaim(grace time.Duration) error { return s.collect(0, grace) }

func (s Store) collect(replacedGrace, grace time.Duration) error {
	manifests, err := s.committed()
	if err != nil {
		return err
	}
	kept := map[string]bool{}
	for _, manifest := range manifests {
		kept[manifest.ID] = true
	}
	var failures []error
	for _, manifest := range manifests {
		if len(manifest.Replaces) == 0 || !IdleFor(replacedGrace, s.manifestPath(manifest.ID, committedSuffix)) {
			continue
		}
		for _, id := range manifest.Replaces {
			if kept[id] {
				failures = append(failures, remove(s.manifestPath(id, committedSuffix)), s.discard(id))
			}
		}
	}
	folders, err := Names(s.batches())
	pending, pendingErr := s.ids(pendingSuffix)
	for _, id := range slices.Concat(folders, pending) {
		if isID(id) && !kept[id] && IdleFor(grace, s.manifestPath(id, pendingSuffix), filepath.Join(s.batches(), id)) {
			failures = append(failures, s.discard(id))
		}
	}
	return errors.Join(append(failures, err, pendingErr)...)
}

// discard aborts a batch and removes its files, unless it turns out to be committed.
func (s Store) discard(id string) error {
	if err := remove(s.manifestPath(id, pendingSuffix)); err != nil {
		return err
	}
	// Opening the folder makes an NFS client check its cached names with the server.
	if dir, err := os.Open(s.manifests()); err == nil {
		_ = dir.Close() // It was only read.
	}
	if _, err := os.Stat(s.manifestPath(id, committedSuffix)); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return os.RemoveAll(filepath.Join(s.batches(), id))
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
