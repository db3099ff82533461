package results

import (
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/gridsweep/gridsweep/results/internal/columnar"
	"github.com/gridsweep/gridsweep/results/internal/store"
	"github.com/gridsweep/gridsweep/simcore"
)

// The files that runs keep are stored once for each content, outside the batches, so that their paths outlast
// compaction. They are written before the batch whose table of files names them, and so are whole once it is seen.

// plainExtension matches the endings that a stored file keeps, since programs choose a format by them.
var plainExtension = regexp.MustCompile(`(\.[A-Za-z0-9]{1,8}){0,2}$`)

func (w *Warehouse) keptDir() string { return filepath.Join(w.dir, "files") }

// A keptFile is a row of a batch's table of files.
type keptFile struct {
	name, sha256 string
	bytes        int
	// storedAs is its path under keptDir.
	storedAs string
}

// keep stores the files of an attempt, and describes them in order of name.
func (w *Warehouse) keep(files map[string][]byte) ([]keptFile, error) {
	var kept []keptFile
	for _, name := range slices.Sorted(maps.Keys(files)) {
		sum := sha256.Sum256(files[name])
		digest := hex.EncodeToString(sum[:])
		file := keptFile{name, digest, len(files[name]), digest[:2] + "/" + digest + plainExtension.FindString(name)}
		path := filepath.Join(w.keptDir(), file.storedAs)
		if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
			return nil, err
		}
		// A copy that is there is written again. That mends it if need be, and its new age keeps a removal away.
		if err := store.WriteAtomically(path, files[name]); err != nil {
			return nil, err
		}
		kept = append(kept, file)
	}
	if len(kept) == 0 {
		return nil, nil
	}
	return kept, store.SyncDir(w.keptDir())
}

// keptIn returns the runs that use each stored file, by its path.
func (w *Warehouse) keptIn(batch *store.Manifest) (map[string][]string, error) {
	if batch.Damage == nil && batch.Tables[filesTable].Rows == 0 {
		return nil, nil
	}
	table, err := w.store.ReadTable(batch, filesTable, "run_id", "stored_as")
	if err != nil {
		return nil, err
	}
	users := map[string][]string{}
	for row, storedAs := range table.Column("stored_as").Texts {
		path := filepath.Join(w.keptDir(), filepath.Clean("/"+storedAs))
		users[path] = append(users[path], table.Column("run_id").Texts[row])
	}
	return users, nil
}

// verifyKept compares a stored file with the hash that is its name.
func verifyKept(path string) error {
	file, err := simcore.HashFile(path)
	if err == nil && !strings.HasPrefix(filepath.Base(path), file.SHA256) {
		err = store.ErrChecksum
	}
	return store.Damaged(path, err)
}

// collectKept deletes the stored files that no batch names: at once those that were just released, and the
// others when they are too old to belong to a commit under way.
func (w *Warehouse) collectKept(released map[string]bool) error {
	folders, err := store.Names(w.keptDir())
	if err != nil || len(folders) == 0 {
		return err
	}
	used := map[string]bool{}
	err = w.withListing(func(live []*store.Manifest) error {
		for _, batch := range live {
			users, err := w.keptIn(batch)
			if err != nil {
				return err
			}
			for path := range users {
				used[path] = true
			}
		}
		return nil
	})
	if store.IsDamage(err) {
		// Any of the files may be in use. A removal after the repair takes them.
		return nil
	}
	if err != nil {
		return err
	}
	for _, folder := range folders {
		names, listErr := store.Names(filepath.Join(w.keptDir(), folder))
		err = errors.Join(err, listErr)
		for _, name := range names {
			path := filepath.Join(w.keptDir(), folder, name)
			if !used[path] && (released[path] || store.IdleFor(grace, path)) {
				err = errors.Join(err, os.Remove(path))
			}
		}
	}
	return err
}

func (c commit) writeFiles(kept [][]keptFile) error {
	return c.batch.Table(filesTable, fileFields, inGroups(fileFields, len(kept), func(table columnar.Table, i int) error {
		for _, file := range kept[i] {
			addRow(table).texts(c.attempts[i].RunID, c.batch.ID(), c.batch.ID(), file.name).
				numbers(float64(file.bytes)).texts(file.sha256, file.storedAs)
		}
		return nil
	}))
}
