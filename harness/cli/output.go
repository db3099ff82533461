package cli

import (
	"cmp"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/gridsweep/gridsweep/results/invalid"
)

// replace calls write with a temporary path, and only if that succeeds puts the file in place.
// It cannot use renameio, which gives an open file: DuckDB must be given a name that does not exist yet.
func replace(path string, write func(temporary string) error) error {
	if info, err := os.Stat(filepath.Dir(path)); err != nil || !info.IsDir() {
		return invalid.Errorf("%s: there is no folder %s", path, filepath.Dir(path))
	}
	info, err := os.Stat(path)
	switch {
	case errors.Is(err, fs.ErrNotExist):
	case err != nil:
		return err
	case info.IsDir():
		return invalid.Errorf("%s is a folder", path)
	case !info.Mode().IsRegular():
		// A rename would put a file where the pipe or device was.
		return write(path)
	}
	temporary := filepath.Join(filepath.Dir(path), "."+rand.Text()+filepath.Ext(path))
	defer os.Remove(temporary)
	err = write(temporary)
	if err != nil {
		return err
	}
	return os.Rename(temporary, path)
}

// writeTo streams into the file at path, or to standard output if path is empty or "-".
func (a *app) writeTo(path string, write func(io.Writer) error) error {
	if path == "" || path == "-" {
		return write(a.stdout)
	}
	return replace(path, func(temporary string) error {
		file, err := os.Create(temporary)
		if err != nil {
			return fmt.Errorf("write %s: %w", path, errors.Unwrap(err))
		}
		return cmp.Or(write(file), file.Close())
	})
}

// open returns the file at path, or standard input for "-".
func (a *app) open(path string) (io.ReadCloser, error) {
	if path == "-" {
		return io.NopCloser(a.stdin), nil
	}
	file, err := os.Open(path)
	return file, badInput(err)
}

func sameFile(a, b string) bool {
	first, err := os.Stat(a)
	second, _ := os.Stat(b) // If it is absent, it is no other file.
	return err == nil && second != nil && os.SameFile(first, second)
}
