package command

import (
	"bytes"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/gridsweep/gridsweep/simcore"
)

// maxScript is the size beyond which a file is taken for data, and is not read for the names of modules.
const maxScript = 4 << 20

// searchPaths are the variables that tell an interpreter where to look for modules.
var searchPaths = []string{"PYTHONPATH", "PERL5LIB", "RUBYLIB", "NODE_PATH", "JULIA_LOAD_PATH"}

// A moduleSearch finds a program's own modules: the files that its scripts name, those that these name in turn, and so on.
//
// It looks beside each script and in the spec's folder, and goes into a folder below only if the code names that folder.
// So notes, outputs, backups and unrelated scripts count for nothing. No language's rules are followed exactly. That is safe,
// since a run sees only the files that were found: a module that is missed makes the run fail, and cannot leave it stale.
type moduleSearch struct {
	*program
	mentions *mentions
	// folders are those to look in. The value says that the folder is loaded as a package, so that all its code counts.
	folders map[string]bool
	found   map[string]bool
	// grew says that the present pass over the folders has added a file or a folder.
	grew bool
}

// modulesOf returns the paths of some scripts and of all their modules, sorted. packages are names that the command itself loads.
func (p *program) modulesOf(scripts, packages []string) ([]string, error) {
	type key struct{ query string }
	return simcore.Share(&p.Snapshot.shared, key{fmt.Sprintf("%q", [][]string{scripts, packages, p.Keep})}, func() ([]string, error) {
		s := &moduleSearch{program: p, mentions: newMentions(), folders: map[string]bool{}, found: map[string]bool{}}
		addAll(s.mentions.loaded, packages)
		s.addFolder(p.Dir, false)
		for _, name := range searchPaths {
			for _, dir := range filepath.SplitList(os.Getenv(name)) {
				if p.isOwn(dir) {
					s.addFolder(filepath.Clean(dir), false)
				}
			}
		}
		for _, script := range scripts {
			if err := s.addFile(script); err != nil {
				return nil, err
			}
		}
		for s.grew {
			s.grew = false
			for _, dir := range slices.Sorted(maps.Keys(s.folders)) {
				if err := s.lookIn(dir); err != nil {
					return nil, err
				}
			}
		}
		return slices.Sorted(maps.Keys(s.found)), nil
	})
}

func (s *moduleSearch) lookIn(dir string) error {
	entries, _ := s.Snapshot.list(dir) // The program could not load from a folder that cannot be read, either.
	for _, entry := range entries {
		name := entry.Name()
		path := filepath.Join(dir, name)
		isPackage := s.folders[dir] || s.mentions.loaded[name]
		isNamed := isPackage || s.mentions.words[name] || s.mentions.names[name]
		if s.found[path] || !isNamed && !isSource(name) {
			continue
		}
		info, err := s.Snapshot.stat(path)
		switch {
		case err != nil:
		case info.IsDir():
			// A link to a folder is followed, but never round a loop.
			isLink := entry.Type()&fs.ModeSymlink != 0
			if isNamed && !s.isForeign(path) && (!isLink || !s.leadsUp(path, info)) {
				s.addFolder(path, isPackage)
			}
		case info.Mode().IsRegular() && s.counts(path, s.folders[dir]):
			if err := s.addFile(path); err != nil {
				return err
			}
		}
	}
	return nil
}

// counts reports whether a file is part of the program.
func (s *moduleSearch) counts(path string, inPackage bool) bool {
	m := s.mentions
	name := filepath.Base(path)
	if isSource(name) {
		stem, _, _ := strings.Cut(name, ".")
		return inPackage || m.names[name] || m.loaded[stem] || m.anyOf[strings.ToLower(filepath.Ext(name))]
	}
	isData := m.beside[name] && strings.Contains(name, ".") && !isKept(name, s.Keep)
	return m.loaded[name] || isData || m.called[name] && s.isProgram(path)
}

// isProgram goes by a file's first bytes, since on some file systems every file is marked executable.
func (s *moduleSearch) isProgram(path string) bool {
	file, err := os.Open(s.Snapshot.locate(path))
	if err != nil {
		return false
	}
	defer file.Close()
	start := make([]byte, 4)
	_, _ = file.Read(start) // What is not read matches nothing.
	return startsAsProgram(start)
}

func startsAsProgram(content []byte) bool {
	const script, elf, machO = "#!", "\x7fELF", "\xcf\xfa\xed\xfe"
	return slices.ContainsFunc([]string{script, elf, machO}, func(magic string) bool { return bytes.HasPrefix(content, []byte(magic)) })
}

// IsCode tells a script or a compiled program from a file of data, by its name and its first bytes.
func IsCode(path string, start []byte) bool { return isSource(path) || startsAsProgram(start) }

// isForeign reports whether a folder holds no code of the user's: a hidden one, a cache, a warehouse or installed packages.
func (s *moduleSearch) isForeign(dir string) bool {
	name := filepath.Base(dir)
	return name[0] == '.' || name == "__pycache__" || holds(dir, "warehouse.json") || isEnvironment(dir)
}

// leadsUp reports whether a folder is also one of those above it.
func (s *moduleSearch) leadsUp(path string, info fs.FileInfo) bool {
	for dir := filepath.Dir(path); dir != path; path, dir = dir, filepath.Dir(dir) {
		if above, err := s.Snapshot.stat(dir); err == nil && os.SameFile(above, info) {
			return true
		}
	}
	return false
}

func (s *moduleSearch) addFolder(dir string, isPackage bool) {
	if was, known := s.folders[dir]; !known || isPackage && !was {
		s.folders[dir] = isPackage
		s.grew = true
	}
}

func (s *moduleSearch) addFile(path string) error {
	if s.found[path] {
		return nil
	}
	if len(s.found) == maxInputs {
		return fmt.Errorf("the program has more than the limit of %d modules", maxInputs)
	}
	f, err := s.Snapshot.add(path, false)
	if err != nil {
		return err
	}
	s.found[path] = true
	s.grew = true
	dir := filepath.Dir(path)
	s.addFolder(dir, false)
	if f.target != "" {
		return s.addFile(f.target)
	}
	isText := !bytes.Contains(f.content, []byte{0})
	isCode := isSource(path) || filepath.Ext(path) == "" || bytes.HasPrefix(f.content, []byte("#!")) || s.mentions.loaded[filepath.Base(path)]
	if isText && isCode && len(f.content) <= maxScript && s.mentions.scan(path, string(f.content)) {
		s.addFolder(filepath.Dir(dir), false)
	}
	return nil
}

// isOwn reports whether an absolute path is in the spec's folder or below it.
func (p *program) isOwn(path string) bool {
	relative, err := filepath.Rel(p.Dir, path)
	return err == nil && filepath.IsLocal(relative)
}

// isInstalled reports whether a program belongs to the system or to an environment of packages, and not to the user's project.
func (p *program) isInstalled(path string) bool {
	dir := filepath.Dir(path)
	isOnPath := slices.Contains(filepath.SplitList(os.Getenv("PATH")), dir)
	inPrefix := filepath.Base(dir) == "bin" && holds(filepath.Dir(dir), "lib")
	return isEnvironment(filepath.Dir(dir)) || !p.isOwn(path) && (isOnPath || inPrefix)
}

// isEnvironment reports whether a folder is a virtual environment of Python's, or one of conda's.
func isEnvironment(dir string) bool { return holds(dir, "pyvenv.cfg") || holds(dir, "conda-meta") }

func holds(dir, name string) bool {
	_, err := os.Stat(filepath.Join(dir, name))
	return err == nil
}
