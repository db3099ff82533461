package store

import (
	"cmp"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"syscall"
)

// permitPrefix begins the name of a permit's folder, which lies at the top of the warehouse.
const permitPrefix = ".permit-"

// ErrRevoked says that a permit no longer holds. Its holder must take a new one and look at the warehouse again.
var ErrRevoked = errors.New("the warehouse changed meanwhile")

// A Permit lets a process act on what it has seen of the warehouse, for only as long as that is still true.
// It is a fencing token, made of a folder.
//
// The holder takes the permit first and then looks. It deletes a file by renaming it into the folder. A process
// that comes to need a file does the opposite: it first records its need where a holder would look, then calls Revoke,
// which removes every such folder, and only then relies on the file. So either the holder has seen the need, or its
// rename came before the revocation, or its rename fails. Nobody waits, and a dead holder blocks nothing.
//
// The zero Permit is a revoked one.
type Permit struct{ dir string }

// NewPermit takes a permit. The caller must Release it. A full disk may have no room for a new folder, and the
// first of the spare folders that can be had is then used up for it.
func (s *Store) NewPermit(spare ...string) (Permit, error) {
	dir := filepath.Join(s.Dir, permitPrefix+NewID())
	err := os.Mkdir(dir, 0o777)
	for _, folder := range spare {
		if err != nil && os.Rename(folder, dir) == nil {
			err = nil
		}
	}
	return Permit{dir}, err
}

// Release gives the permit up.
func (p Permit) Release() {
	_ = os.RemoveAll(p.dir) // A folder that stays goes with the next revocation.
}

// Delete removes a file, unless the permit is revoked. A file that is already gone is no error.
func (p Permit) Delete(path string) error {
	if p.dir == "" {
		return ErrRevoked
	}
	moved := filepath.Join(p.dir, NewID())
	err := os.Rename(path, moved)
	switch {
	case err == nil:
		return remove(moved)
	case !Vanished(err):
		return err
	case Exists(path):
		return ErrRevoked
	}
	return nil
}

// Write replaces a file in one step, unless the permit is revoked. The error is then one for which Vanished is true.
func (p Permit) Write(path string, data []byte) error {
	file, err := createNew(filepath.Join(p.dir, NewID()))
	if err != nil {
		return err
	}
	return cmp.Or(publish(file, path, data), SyncDir(filepath.Dir(path)))
}

// Revoke ends every permit. Once it has returned, nothing is deleted or replaced by a process that looked before it was called.
func (s *Store) Revoke() error {
	names, err := Names(s.Dir)
	for _, name := range names {
		if strings.HasPrefix(name, permitPrefix) {
			err = errors.Join(err, removeWhileFilled(filepath.Join(s.Dir, name)))
		}
	}
	return err
}

// removeWhileFilled removes a folder into which another process may be moving files.
// To rename it would not do: a rename into it that had already looked up its name would still succeed.
func removeWhileFilled(dir string) error {
	for range 10_000 {
		err := os.RemoveAll(dir)
		if !errors.Is(err, syscall.ENOTEMPTY) && !errors.Is(err, syscall.EEXIST) {
			return err
		}
	}
	return os.RemoveAll(dir)
}
