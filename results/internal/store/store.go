// Package store commits batches of Parquet files, so that a reader sees all of a
// batch or none. It relies on one thing only: that a rename is atomic.
// docs/storage.md describes the protocol.
package store

import (
	"errors"
	"path/filepath"
	"slices"
	"strings"

	"github.com/gridsweep/gridsweep/results/internal/columnar"
)

const (
	committedSuffix = ".json"
	pendingSuffix   = ".pending"
)

// A Store is the batches of the warehouse in that folder.
type Store struct{ Dir string }

// A Manifest commits one batch.
type Manifest struct {
	ID    string `json:"id"`
	Study string `json:"study"`
	// Tables has an entry for each file of the batch, by table name.
	Tables map[string]TableFile `json:"tables"`
	// Replaces lists the batches that compaction merged into this one.
	Replaces []string `json:"replaces,omitempty"`
}

// A TableFile describes one Parquet file.
type TableFile struct {
	Rows   int              `json:"rows"`
	Bytes  int64            `json:"bytes"`
	Fields []columnar.Field `json:"columns"`
}

// Bytes is the size of the batch on disk.
func (m *Manifest) Bytes() (total int64) {
	for _, table := range m.Tables {
		total += table.Bytes
	}
	return total
}

func (s Store) manifests() string { return filepath.Join(s.Dir, "manifests") }
func (s Store) batches() string   { return filepath.Join(s.Dir, "batches") }

func (s Store) manifestPath(id, suffix string) string { return filepath.Join(s.manifests(), id+suffix) }

// TablePath is where a batch keeps a table.
func (s Store) TablePath(batch, table string) string {
	return filepath.Join(s.batches(), batch, table+".parquet")
}

// Live returns the committed batches that no other replaces, in order of id.
func (s Store) Live() ([]*Manifest, error) {
	all, err := s.committed()
	replaced := map[string]bool{}
	for _, manifest := range all {
		for _, id := range manifest.Replaces {
			replaced[id] = true
		}
	}
	return slices.DeleteFunc(all, func(m *Manifest) bool { return replaced[m.ID] }), err
}

// committed reads every manifest. A listing is not atomic: it can miss both a
// batch that is being removed and the one that replaced it. A second listing
// would then show the replacement, so list until two agree or only add.
func (s Store) committed() ([]*Manifest, error) {
	read := map[string]*Manifest{}
	for range 100 {
		ids, err := s.ids(committedSuffix)
		if err != nil {
			return nil, err
		}
		settled, err := s.readNew(ids, read)
		if err != nil {
			return nil, err
		}
		if settled {
			manifests := make([]*Manifest, len(ids))
			for i, id := range ids {
				manifests[i] = read[id]
			}
			return manifests, nil
		}
	}
	return nil, errors.New("the warehouse keeps changing while it is listed; try again")
}

// readNew adds the manifests not yet read. It reports whether the listing can be
// trusted: it is not the first, nothing in it vanished, and nothing new in it replaces anything.
func (s Store) readNew(ids []string, read map[string]*Manifest) (settled bool, err error) {
	settled = len(read) > 0 || len(ids) == 0
	for _, id := range ids {
		if read[id] != nil {
			continue
		}
		manifest := &Manifest{}
		switch err := ReadJSON(s.manifestPath(id, committedSuffix), manifest); {
		case Vanished(err):
			settled = false
		case err != nil:
			return false, err
		default:
			read[id] = manifest
			settled = settled && len(manifest.Replaces) == 0
		}
	}
	return settled, nil
}

func (s Store) ids(suffix string) ([]string, error) {
	names, err := Names(s.manifests())
	var ids []string
	for _, name := range names {
		if id, ok := strings.CutSuffix(name, suffix); ok && isID(id) {
			ids = append(ids, id)
		}
	}
	return ids, err
}
