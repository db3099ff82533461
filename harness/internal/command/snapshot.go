package command

import (
	"bytes"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/google/renameio/v2"

	"github.com/gridsweep/gridsweep/simcore"
)

// A snapshot copies files up to these sizes. It links to larger ones, and a run fails if one of those changes.
const (
	maxCopiedFile  = 128 << 20
	maxCopiedTotal = 256 << 20
)

// A Snapshot holds the files of a spec's programs as they were when first read, so that a user may edit them during a sweep.
//
// It keeps them in memory until Save writes them to a folder. There each file stands under its whole original path,
// so a script finds its modules where it expects them. A file that no id counts is not there, and so cannot change a result.
// All paths given to a Snapshot are the original, absolute ones. It is safe for concurrent use.
type Snapshot struct {
	// Assumed has, by name, the SHA-256 that an installed program counts as having, so that stored runs can be repeated
	// on another machine. It must be set before any file is read, and no result may then be stored.
	Assumed map[string]string

	// shared caches what is worked out from the files, such as a script's modules.
	shared simcore.Shared

	mu    sync.Mutex
	dir   string // empty until Save
	files map[string]*file
	// copied counts the bytes of the files that have content.
	copied int64
}

// A file is one version of an input.
type file struct {
	simcore.File
	mode fs.FileMode
	// content is nil for a file that the snapshot links to.
	content []byte
	// target is the script that this one is a symbolic link to, or is empty.
	target string
	// installed marks a program that must run where it is, such as an interpreter. The snapshot leaves it out.
	installed bool
	// differs marks an installed program whose real SHA-256 is not the assumed one.
	differs bool
	// info describes the version that runs read, which is the copy once there is one.
	info fs.FileInfo
}

// OpenSnapshot returns the snapshot that was saved in dir, or with "" an empty one.
func OpenSnapshot(dir string) *Snapshot { return &Snapshot{dir: dir, files: map[string]*file{}} }

// Save writes the files to a folder, from which runs then read them. It makes no folder if there are none.
// A file that another process of the same sweep has put there stays as it is.
func (s *Snapshot) Save(dir string) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	if len(s.files) == 0 {
		return nil
	}
	// A sourced file may hold secrets, and a warehouse may be shared.
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return err
	}
	s.dir = dir
	for _, f := range s.files {
		if err := s.write(f); err != nil {
			return fmt.Errorf("copy %s: %w", f.Path, err)
		}
	}
	return nil
}

// Lookup reports whether a program has read a file, and whether that is an installed program itself.
func (s *Snapshot) Lookup(path string) (found, installed bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	f := s.files[path]
	return f != nil, f != nil && f.installed
}

// Differing lists the installed programs that are not as assumed.
func (s *Snapshot) Differing() (paths []string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for path, f := range s.files {
		if f.differs {
			paths = append(paths, path)
		}
	}
	slices.Sort(paths)
	return paths
}

// write puts a file in the snapshot's folder.
func (s *Snapshot) write(f *file) error {
	if f.installed {
		return nil
	}
	path := filepath.Join(s.dir, f.Path)
	if info, err := os.Stat(path); err == nil {
		if f.content != nil {
			f.info = info
		}
		return nil
	}
	err := os.MkdirAll(filepath.Dir(path), 0o777)
	switch {
	case err != nil:
		return err
	case f.target != "":
		// Both paths are absolute, so there is a relative one.
		relative, _ := filepath.Rel(filepath.Dir(f.Path), f.target)
		return renameio.Symlink(relative, path)
	case f.content == nil:
		return renameio.Symlink(f.Path, path)
	}
	if err := renameio.WriteFile(path, f.content, f.mode.Perm()&^0o222, renameio.WithTempDir(s.dir)); err != nil {
		return err
	}
	f.info, err = os.Stat(path)
	return err
}

// locate returns the path of the snapshot's version of a file or folder, or the original's if it has none.
func (s *Snapshot) locate(path string) string {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.locateLocked(path)
}

func (s *Snapshot) locateLocked(path string) string {
	if s.dir == "" {
		return path
	}
	copied := filepath.Join(s.dir, path)
	if _, err := os.Lstat(copied); err != nil {
		return path
	}
	return copied
}

// original rewrites the snapshot's paths in a message as the user knows them.
func (s *Snapshot) original(message string) string {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.dir == "" {
		return message
	}
	return strings.ReplaceAll(message, s.dir+"/", "/")
}

func (s *Snapshot) stat(path string) (fs.FileInfo, error) { return os.Stat(s.locate(path)) }

// list reads a folder once.
func (s *Snapshot) list(dir string) ([]fs.DirEntry, error) {
	return simcore.Share(&s.shared, dir, func() ([]fs.DirEntry, error) { return os.ReadDir(s.locate(dir)) })
}

// glob is filepath.Glob. The snapshot's matches hide the original folder's.
func (s *Snapshot) glob(pattern string) []string {
	s.mu.Lock()
	defer s.mu.Unlock()
	// A malformed pattern matches nothing.
	matches, _ := filepath.Glob(patternEscaper.Replace(s.dir) + pattern)
	if len(matches) == 0 {
		matches, _ = filepath.Glob(pattern)
	}
	for i, match := range matches {
		matches[i] = strings.TrimPrefix(match, s.dir)
	}
	return matches
}

// add reads and hashes a file, once.
func (s *Snapshot) add(path string, installed bool) (*file, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if known := s.files[path]; known != nil {
		return known, nil
	}
	source := s.locateLocked(path)
	info, err := os.Stat(source)
	if err != nil {
		return nil, err
	}
	f := &file{mode: info.Mode(), installed: installed, info: info}
	fits := info.Size() <= maxCopiedFile && s.copied+info.Size() <= maxCopiedTotal
	if installed || !fits || !info.Mode().IsRegular() {
		f.File, err = simcore.HashFile(source)
	} else {
		err = f.read(source, path)
	}
	if err != nil {
		return nil, err
	}
	if assumed := s.Assumed[filepath.Base(path)]; installed && assumed != "" {
		f.SHA256, f.differs = assumed, f.SHA256 != assumed
	}
	f.Path = path
	s.files[path] = f
	s.copied += int64(len(f.content))
	// A search can come to a file in a later round, when the snapshot has been saved.
	if _, err := os.Stat(s.dir); err == nil && source == path {
		return f, s.write(f)
	}
	return f, nil
}

// read takes the content of the file at source, whose original is at path.
func (f *file) read(source, path string) error {
	content, err := os.ReadFile(source)
	if err != nil {
		return err
	}
	sum := sha256.Sum256(content)
	f.SHA256 = hex.EncodeToString(sum[:])
	isScript := isSource(path) || bytes.HasPrefix(content, []byte("#!"))
	// A compiled program that looks for libraries or data beside itself would not find them beside a copy.
	findsItself := bytes.Contains(content, []byte("$ORIGIN")) || bytes.Contains(content, []byte("/proc/self/exe"))
	if isScript || !findsItself {
		f.content = content
	}
	if target, err := os.Readlink(source); err == nil && isScript {
		if target = absolute(filepath.Dir(path), target); target != path {
			f.target = target
		}
	}
	return nil
}

// check fails if the version of a file that runs read is no longer the one that was hashed.
// That keeps a result from being stored under the id of other content.
func (s *Snapshot) check(f *file) error {
	s.mu.Lock()
	path, before := s.locateLocked(f.Path), f.info
	s.mu.Unlock()
	info, err := os.Stat(path)
	if err == nil && info.Size() == before.Size() && info.ModTime().Equal(before.ModTime()) {
		return nil
	}
	if now, err := simcore.HashFile(path); err != nil || now.SHA256 != f.SHA256 {
		return errors.New(f.Path + " changed during the sweep; " +
			"if it is the program's output, remove it, since each run writes in a folder of its own")
	}
	return nil
}

// absolute takes a relative path to be under dir.
func absolute(dir, path string) string {
	if filepath.IsAbs(path) {
		return filepath.Clean(path)
	}
	return filepath.Join(dir, path)
}
