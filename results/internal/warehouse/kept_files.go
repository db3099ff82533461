package warehouse

import (
	"crypto/sha256"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/gridsweep/gridsweep/results/internal/columnar"
	"github.com/gridsweep/gridsweep/results/internal/schema"
	"github.com/gridsweep/gridsweep/results/internal/store"
	"github.com/gridsweep/gridsweep/simcore"
	"github.com/gridsweep/gridsweep/workloads/lazy"
)

// The files that runs keep are stored once for each content, outside the batches, so that their paths outlast
// compaction. They are written before their batch is committed, and so are whole once it is seen.

// plainExtension matches the endings that a stored file keeps, since programs choose a format by them.
var plainExtension = lazy.Regexp(`(\.[A-Za-z0-9]{1,8}){0,2}$`)

// keepFiles stores the files of a commit's attempts. Their table comes first, because that is where a process that
// is deleting unused files learns that these are needed: see store.Permit.
func (w *Warehouse) keepFiles(c commit) error {
	if !slices.ContainsFunc(c.attempts, func(a *Attempt) bool { return len(a.Files) > 0 }) {
		return nil
	}
	contents := map[string][]byte{}
	err := c.write(schema.FilesTable, schema.FileFields, func(table columnar.Table, a *Attempt) {
		for _, name := range slices.Sorted(maps.Keys(a.Files)) {
			digest := fmt.Sprintf("%x", sha256.Sum256(a.Files[name]))
			storedAs := digest[:2] + "/" + digest + plainExtension().FindString(name)
			contents[w.KeptPath(storedAs)] = a.Files[name]
			addRow(table).texts(a.RunID, c.batch.ID(), c.batch.ID(), name).numbers(float64(len(a.Files[name]))).texts(digest, storedAs)
		}
	})
	if err != nil {
		return err
	}
	if err := w.Store.Revoke(); err != nil {
		return err
	}
	for path, content := range contents {
		// A copy that is there is written again, which mends it if it is damaged.
		if err := writeKept(path, content); err != nil {
			return err
		}
	}
	return store.SyncDir(w.Path("files"))
}

// copyKept copies the files that some runs of a batch keep in another warehouse.
// As in keepFiles, the table that names them must have been written here first.
func (w *Warehouse) copyKept(from *Warehouse, batch *store.Manifest, wanted func(id string) bool) error {
	users, err := from.KeptIn(batch)
	if err != nil || len(users) == 0 {
		return err
	}
	if err := w.Store.Revoke(); err != nil {
		return err
	}
	for source, runs := range users {
		target := w.KeptPath(strings.TrimPrefix(source, from.Path("files")))
		if !slices.ContainsFunc(runs, wanted) || VerifyKept(target) == nil {
			continue
		}
		if err := VerifyKept(source); err != nil {
			return err
		}
		content, err := os.ReadFile(source)
		if err != nil {
			return err
		}
		if err := writeKept(target, content); err != nil {
			return err
		}
	}
	if !store.Exists(w.Path("files")) {
		return nil
	}
	return store.SyncDir(w.Path("files"))
}

func writeKept(path string, content []byte) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
		return err
	}
	return store.WriteAtomically(path, content)
}

// KeptPath is where a file is stored. No cell of a table can lead it out of the folder.
func (w *Warehouse) KeptPath(storedAs string) string {
	return filepath.Join(w.Path("files"), filepath.Clean("/"+storedAs))
}

// KeptIn returns the runs that use each stored file, by its path.
func (w *Warehouse) KeptIn(batch *store.Manifest) (map[string][]string, error) {
	if batch.Damage == nil && batch.Tables[schema.FilesTable].Rows == 0 {
		return nil, nil
	}
	table, err := w.Store.ReadTable(batch, schema.FilesTable, "run_id", "stored_as")
	if err != nil {
		return nil, err
	}
	users := map[string][]string{}
	for row, storedAs := range table.Column("stored_as").Texts {
		path := w.KeptPath(storedAs)
		users[path] = append(users[path], table.Column("run_id").Texts[row])
	}
	return users, nil
}

// VerifyKept compares a stored file with the hash that is its name.
func VerifyKept(path string) error {
	file, err := simcore.HashFile(path)
	if err == nil && !strings.HasPrefix(filepath.Base(path), file.SHA256) {
		err = store.ErrChecksum
	}
	return store.Damaged(path, err)
}
