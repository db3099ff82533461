package command

import (
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/gridsweep/gridsweep/simcore"
)

// The limits on what one run keeps. It waits in memory until the run is committed.
const (
	maxKeptBytes = 64 << 20
	maxKeptFiles = 1000
)

// A simcore.Result has no place for texts and files, so they travel as records with names that no study can declare.
const (
	textsRecord = "_texts"
	filesRecord = "_files"
)

func attach(result *simcore.Result, record string, contents map[string]string) {
	if len(contents) == 0 {
		return
	}
	columns := []simcore.Column{{Name: "name", Kind: simcore.KindText}, {Name: "content", Kind: simcore.KindText}}
	rows := simcore.NewRows(simcore.Record{Columns: columns}, len(contents))
	for name, content := range contents {
		rows.Append(simcore.Text(name), simcore.Text(content))
	}
	if result.Records == nil {
		result.Records = map[string]*simcore.Rows{}
	}
	result.Records[record] = rows
}

// Detach takes the texts and the kept files out of a run's result.
func Detach(result *simcore.Result) (texts map[string]string, files map[string][]byte) {
	return detach[string](result, textsRecord), detach[[]byte](result, filesRecord)
}

func detach[Content string | []byte](result *simcore.Result, record string) map[string]Content {
	rows := result.Records[record]
	if rows == nil {
		return nil
	}
	delete(result.Records, record)
	contents := map[string]Content{}
	for i, name := range rows.Texts(0) {
		contents[name] = Content(rows.Texts(1)[i])
	}
	return contents
}

// CheckKeep refuses what cannot be a pattern of files to keep.
func CheckKeep(pattern string) error {
	if _, err := path.Match(pattern, ""); err != nil {
		return fmt.Errorf("%.80q is not a pattern: close each [, or write [[] for the character", pattern)
	}
	if clean := path.Clean(pattern); pattern == "" || !fs.ValidPath(clean) {
		return fmt.Errorf("%.80q is not inside the run's folder; give a relative pattern, such as \"*.csv\"", pattern)
	}
	if strings.Contains(pattern, "**") {
		return fmt.Errorf("%.80q: ** has no meaning here; name a folder to keep everything under it", pattern)
	}
	return nil
}

// keptFiles reads the files in a run's folder that match a pattern, or lie under a folder that does.
// The links to its inputs are not the run's work, and no link is followed.
func keptFiles(dir string, patterns []string) (map[string]string, error) {
	if len(patterns) == 0 {
		return nil, nil
	}
	folder := os.DirFS(dir)
	kept := map[string]string{}
	room := int64(maxKeptBytes)
	err := fs.WalkDir(folder, ".", func(name string, entry fs.DirEntry, err error) error {
		if !isKept(name, patterns) {
			return nil
		}
		if err != nil || !entry.Type().IsRegular() {
			return err
		}
		content, err := readAtMost(folder, name, room+1)
		room -= int64(len(content))
		kept[name] = string(content)
		switch {
		case room < 0:
			return fmt.Errorf("with %s the files pass the limit of %d MiB for one run", name, maxKeptBytes>>20)
		case len(kept) > maxKeptFiles:
			return fmt.Errorf("more than the limit of %d files for one run", maxKeptFiles)
		case !utf8.ValidString(name):
			return fmt.Errorf("the name %q is not UTF-8", name)
		}
		return err
	})
	if err != nil {
		return nil, fmt.Errorf("keep: %w", err)
	}
	return kept, nil
}

func isKept(name string, patterns []string) bool {
	matches := slices.ContainsFunc(patterns, func(pattern string) bool {
		matched, _ := path.Match(path.Clean(pattern), name) // CheckKeep has passed it.
		return matched && (name != "." || path.Clean(pattern) == ".")
	})
	return matches || name != "." && isKept(path.Dir(name), patterns)
}

func readAtMost(folder fs.FS, name string, limit int64) ([]byte, error) {
	file, err := folder.Open(name)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	return io.ReadAll(io.LimitReader(file, limit))
}
