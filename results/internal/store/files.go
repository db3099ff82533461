package store

import (
	"cmp"
	"crypto/rand"
	"encoding/hex"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"syscall"
	"time"

	"github.com/google/renameio/v2"
)

// NewID returns a name that no other process will choose.
func NewID() string {
	var random [12]byte
	rand.Read(random[:])
	return hex.EncodeToString(random[:])
}

// IDPattern is the glob that matches a result of NewID.
var IDPattern = strings.Repeat("[0-9a-f]", 24)

func isID(name string) bool {
	decoded, err := hex.DecodeString(name)
	return err == nil && len(decoded) == 12
}

// WriteAtomically replaces the file at path in one step, and syncs it to disk.
func WriteAtomically(path string, data []byte) error {
	// A temporary file in any other folder could be on another file system.
	if err := renameio.WriteFile(path, data, 0o666, renameio.WithTempDir(filepath.Dir(path))); err != nil {
		return err
	}
	return SyncDir(filepath.Dir(path))
}

func createNew(path string) (*os.File, error) {
	return os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
}

// publish fills and closes file, then renames it to path.
func publish(file *os.File, path string, data []byte) error {
	_, err := file.Write(data)
	if err := errors.Join(err, file.Sync(), file.Close()); err != nil {
		return err
	}
	return os.Rename(file.Name(), path)
}

// SyncDir makes the names in a folder durable, where the file system can.
func SyncDir(path string) error {
	dir, err := os.Open(path)
	if err != nil {
		return err
	}
	defer dir.Close()
	if err := dir.Sync(); err != nil && !errors.Is(err, syscall.EINVAL) && !errors.Is(err, errors.ErrUnsupported) {
		return err
	}
	return nil
}

// Names lists a folder in order. One that does not exist is empty.
func Names(dir string) ([]string, error) {
	entries, err := os.ReadDir(dir)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	names := make([]string, len(entries))
	for i, entry := range entries {
		names[i] = entry.Name()
	}
	return names, err
}

// Exists reports whether a file can be seen.
func Exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}

// Vanished reports whether err says that a listed file has since been removed, here or by another host.
func Vanished(err error) bool {
	return errors.Is(err, fs.ErrNotExist) || errors.Is(err, syscall.ESTALE)
}

// Temporary returns a new hidden path in a folder. RemoveAbandoned takes away whatever a killed process leaves there.
func Temporary(dir string) string { return filepath.Join(dir, "."+NewID()+".tmp") }

// Discard removes a folder so that it is never seen in part. One that does not exist is no error.
func Discard(dir string) error {
	hidden := Temporary(filepath.Dir(dir))
	if err := os.Rename(dir, hidden); err != nil && !Vanished(err) {
		return err
	}
	return os.RemoveAll(hidden)
}

// RemoveAbandoned removes from a folder the entries that have a temporary name and have not changed for that long.
// If one was still in use, the step that it belongs to fails whole.
func RemoveAbandoned(dir string, temporary *regexp.Regexp, grace time.Duration) error {
	names, err := Names(dir)
	for _, name := range names {
		path := filepath.Join(dir, name)
		// DuckDB may write for a long time to a database's log alone.
		if temporary.MatchString(name) && IdleFor(grace, path, path+".wal") {
			err = errors.Join(err, os.RemoveAll(path))
		}
	}
	return err
}

// CopyFile writes a copy of a file.
func CopyFile(from, to string) error {
	source, err := os.Open(from)
	if err != nil {
		return err
	}
	defer source.Close()
	target, err := os.Create(to)
	if err != nil {
		return err
	}
	_, err = io.Copy(target, source)
	return cmp.Or(err, target.Close())
}

// Glob returns the paths under a folder that match a pattern, which must be valid. The folder's own name is no pattern.
func Glob(dir, pattern string) []string {
	paths, _ := fs.Glob(os.DirFS(dir), pattern)
	for i, name := range paths {
		paths[i] = filepath.Join(dir, name)
	}
	return paths
}
