package store

import (
	"errors"
	"io/fs"
	"os"
	"slices"
	"strings"

	"github.com/gridsweep/gridsweep/results/internal/columnar"
	"github.com/gridsweep/gridsweep/results/internal/schema"
)

// Live returns the committed batches that no other replaces, those with a damaged or lost manifest among them.
func (s *Store) Live() ([]*Manifest, error) {
	all, err := s.committed()
	if err != nil {
		return nil, err
	}
	listed, replaced := map[string]bool{}, map[string]bool{}
	for _, manifest := range all {
		listed[manifest.ID] = true
		for _, id := range manifest.Replaces {
			replaced[id] = true
		}
	}
	live := slices.DeleteFunc(all, func(manifest *Manifest) bool { return replaced[manifest.ID] })
	folders, err := Names(s.batches())
	for _, id := range folders {
		if isID(id) && !listed[id] && !replaced[id] && s.lostManifest(id) {
			live = append(live, s.damagedManifest(id, fs.ErrNotExist))
		}
	}
	return live, err
}

// lostManifest reports whether a batch was committed and has no manifest. The witness is made after the manifest
// and removed before it, so to see it on both sides of the manifest's absence rules out a commit or removal under way.
func (s *Store) lostManifest(id string) bool {
	return Exists(s.WitnessPath(id)) && s.uncommitted(id) && Exists(s.WitnessPath(id))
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

// readManifest gives no error for a damaged manifest, but sets its Damage.
func (s *Store) readManifest(id string) (*Manifest, error) {
	if known, ok := s.manifestsRead.Load(id); ok {
		return known.(*Manifest), nil
	}
	manifest := &Manifest{}
	err := s.ReadJSON(s.manifestPath(id, committedSuffix), manifest)
	switch {
	case Vanished(err) || isBlameless(err):
		return nil, err
	case err != nil:
		return s.damagedManifest(id, err), nil
	case manifest.ID != id:
		return s.damagedManifest(id, errors.New("it is the manifest of another batch")), nil
	}
	s.manifestsRead.Store(id, manifest)
	return manifest, nil
}

func (s *Store) damagedManifest(id string, cause error) *Manifest {
	manifest := &Manifest{ID: id, Damage: &Damage{s.manifestPath(id, committedSuffix), cause}}
	s.Recover(manifest)
	return manifest
}

// Recover fills in a manifest's Runs and Study from the batch's own files, as far as those can be read.
func (s *Store) Recover(manifest *Manifest) {
	// The series lack only the runs that failed, which nobody misses.
	for _, name := range []string{schema.RunsTable, schema.SeriesTable} {
		table, err := columnar.ReadFile(s.TablePath(manifest.ID, name), "run_id", "generation", "study")
		if err != nil || table.Column("run_id") == nil {
			continue
		}
		generations := map[int][]string{}
		for row, id := range table.Column("run_id").Texts {
			generation := 0
			if name == schema.RunsTable && len(table) == 3 {
				generation = int(table.Column("generation").Number(row))
				manifest.Study = table.Column("study").Texts[row]
			}
			generations[generation] = append(generations[generation], id)
		}
		manifest.SetRuns(generations)
		return
	}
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
