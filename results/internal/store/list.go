package store

import (
	"errors"
	"io/fs"
	"os"
	"slices"
	"strings"
)

// Live returns the committed batches that no other replaces, those with a damaged or lost manifest among them.
func (s *Store) Live() ([]*Manifest, error) {
	live, _, err := s.List()
	return live, err
}

// List returns the live batches, and those that are replaced but not yet removed.
func (s *Store) List() (live, replaced []*Manifest, err error) {
	all, err := s.committed()
	if err != nil {
		return nil, nil, err
	}
	isReplaced := replacedIDs(all)
	listed := map[string]bool{}
	for _, manifest := range all {
		listed[manifest.ID] = true
		if isReplaced[manifest.ID] {
			replaced = append(replaced, manifest)
		} else {
			live = append(live, manifest)
		}
	}
	folders, err := Names(s.batches())
	for _, id := range folders {
		if isID(id) && !listed[id] && !isReplaced[id] && s.lostManifest(id) {
			live = append(live, &Manifest{ID: id, Damage: &Damage{s.manifestPath(id, committedSuffix), fs.ErrNotExist}})
		}
	}
	return live, replaced, err
}

func replacedIDs(manifests []*Manifest) map[string]bool {
	replaced := map[string]bool{}
	for _, manifest := range manifests {
		for _, id := range manifest.Replaces {
			replaced[id] = true
		}
	}
	return replaced
}

// lostManifest reports whether a batch was committed and has no manifest. The witness is made after the manifest
// and removed before it, so to see it on both sides of the manifest's absence rules out a commit or removal under way.
func (s *Store) lostManifest(id string) bool {
	return Exists(s.witnessPath(id)) && s.uncommitted(id) && Exists(s.witnessPath(id))
}

// uncommitted reports whether it is certain that a batch has no manifest.
func (s *Store) uncommitted(id string) bool {
	// Opening the folder makes an NFS client check its cached names with the server.
	if dir, err := os.Open(s.manifests()); err == nil {
		_ = dir.Close() // It was only read.
	}
	_, err := os.Stat(s.manifestPath(id, committedSuffix))
	return errors.Is(err, fs.ErrNotExist)
}

// committed reads every manifest, in order of id. A listing is not atomic: it can miss both a batch that is being
// removed and the one that took its place. A second listing would then show the new one, so list until two agree,
// or the later only adds batches that replace none.
func (s *Store) committed() ([]*Manifest, error) {
	var before []string
	for tries := range 100 {
		ids, err := s.ids(committedSuffix)
		if err != nil {
			return nil, err
		}
		settled := tries > 0 && containsAll(ids, before)
		manifests := make([]*Manifest, 0, len(ids))
		for _, id := range ids {
			manifest, err := s.readManifest(id)
			if Vanished(err) {
				settled = false
				continue
			}
			if err != nil {
				return nil, err
			}
			_, seen := slices.BinarySearch(before, id)
			settled = settled && (seen || len(manifest.Replaces) == 0)
			manifests = append(manifests, manifest)
		}
		if settled {
			return manifests, nil
		}
		before = ids
	}
	return nil, errors.New("the warehouse keeps changing while it is listed; try again")
}

func containsAll(sorted, wanted []string) bool {
	return !slices.ContainsFunc(wanted, func(id string) bool {
		_, found := slices.BinarySearch(sorted, id)
		return !found
	})
}

// readManifest returns a damaged manifest as one that has only its ID and Damage.
func (s *Store) readManifest(id string) (*Manifest, error) {
	if known, ok := s.manifestsRead.Load(id); ok {
		return known.(*Manifest), nil
	}
	manifest := &Manifest{}
	path := s.manifestPath(id, committedSuffix)
	wasSealed, err := ReadSealed(path, manifest)
	switch {
	case Vanished(err):
		return nil, err
	case err != nil:
	case manifest.ID != id, !wasSealed && manifest.Runs != nil:
		// Every manifest that lists its runs was written with a seal.
		err = ErrChecksum
	default:
		s.manifestsRead.Store(id, manifest)
		return manifest, nil
	}
	err = Damaged(path, err)
	if !IsDamage(err) {
		return nil, err
	}
	return &Manifest{ID: id, Damage: err}, nil
}

func (s *Store) ids(suffix string) ([]string, error) {
	names, err := Names(s.manifests())
	var ids []string
	for _, name := range names {
		if id, ok := strings.CutSuffix(name, suffix); ok && isID(id) {
			ids = append(ids, id)
		}
	}
	return ids, err
}

// Has reports whether anything of a batch is in the store.
func (s *Store) Has(id string) bool {
	return Exists(s.batchDir(id)) || Exists(s.manifestPath(id, committedSuffix))
}
