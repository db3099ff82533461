// Package store commits batches of Parquet files, so that a reader sees all of a batch or none.
// It relies on one thing only: that a rename is atomic. The overview of package results describes the protocol.
//
// A batch is a folder of files that never change, and a manifest that lists them with their checksums.
// Its life has four steps:
//
//   - Commit makes a pending manifest, writes the files, and renames the manifest into place.
//   - Live shows the batch for as long as no other manifest names it as replaced.
//   - A later batch with the same runs replaces it. Its files stay a while for readers that have listed it.
//   - Collect removes it.
//
// Damage does not stop a listing. A batch whose manifest is damaged or lost is listed with its Damage, and
// a damaged table is found when it is opened, so that only those who need the batch fail.
package store

import (
	"path/filepath"
	"sync"

	"github.com/gridsweep/gridsweep/results/internal/columnar"
)

const (
	committedSuffix = ".json"
	// A manifest that is not yet committed has one of these: the second if its rows come from other batches.
	pendingSuffix = ".pending"
	mergingSuffix = ".merging"
	// witnessFile is an empty file in a batch's folder that exists only while the manifest does. It tells a
	// batch that has lost its manifest from one that was never committed.
	witnessFile = "committed"
)

// A Store is the batches of one warehouse. It is safe for concurrent use.
type Store struct {
	Dir string
	Overlay
	// manifestsRead has the sound manifests by id. They never change, so each is read once.
	manifestsRead sync.Map
}

// A Manifest commits one batch. It is shared, and must not be changed once the batch is committed.
type Manifest struct {
	ID    string `json:"id"`
	Study string `json:"study"`
	// Experiment is the one whose sweep made the runs. Others may use them too.
	Experiment string `json:"experiment,omitempty"`
	// Tables has an entry for each file of the batch, by table name.
	Tables map[string]TableFile `json:"tables"`
	// Replaces lists the batches that compaction merged into this one.
	Replaces []string `json:"replaces,omitempty"`
	// Runs has the batch's runs by their generation, so that a reader need not open a batch to pass over it.
	// It is nil if damage hides them.
	Runs map[int]RunSet `json:"runs,omitempty"`

	// Damage is set if the manifest cannot be read. It then has only its ID and what Recover finds.
	Damage error `json:"-"`
}

// A TableFile describes one Parquet file.
type TableFile struct {
	Rows  int   `json:"rows"`
	Bytes int64 `json:"bytes"`
	// Bins counts the elements in one of its columns of lists.
	Bins     int              `json:"bins,omitempty"`
	Checksum string           `json:"crc32c,omitempty"`
	Fields   []columnar.Field `json:"columns"`
	// Parts is nil unless the file is divided.
	Parts []Part `json:"parts,omitempty"`
}

// Bytes is the size of the batch on disk.
func (m *Manifest) Bytes() (total int64) {
	for _, table := range m.Tables {
		total += table.Bytes
	}
	return total
}

func (s *Store) manifests() string { return filepath.Join(s.Dir, "manifests") }
func (s *Store) batches() string   { return filepath.Join(s.Dir, "batches") }

func (s *Store) manifestPath(id, suffix string) string {
	return filepath.Join(s.manifests(), id+suffix)
}

func (s *Store) batchDir(id string) string { return filepath.Join(s.batches(), id) }

// WitnessPath is the empty file that shows that a batch was committed.
func (s *Store) WitnessPath(id string) string { return filepath.Join(s.batchDir(id), witnessFile) }

// TablePath is where a batch keeps a table.
func (s *Store) TablePath(batch, table string) string {
	return s.Locate(filepath.Join(s.batchDir(batch), table+".parquet"))
}
