package experiment

import (
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/gridsweep/gridsweep/results"
	"github.com/gridsweep/gridsweep/simcore"
)

// maxClimbs is how many folders above the spec's a file may lie and still count as part of the same project.
const maxClimbs = 2

// fromSpec returns the path by which a plan names a file: from the spec's folder, if the two are near enough to be
// moved together, and otherwise from the root. Folders that share no more than /home or /data are not near.
func fromSpec(dir, path string) string {
	if whole, err := filepath.Abs(path); err == nil {
		path = whole
	}
	relative, err := filepath.Rel(dir, path)
	climbs := Climbs(relative)
	shared := strings.Count(dir, "/") - climbs
	if err != nil || climbs > maxClimbs || climbs > 0 && shared < 2 {
		return path
	}
	return relative
}

// Climbs counts the ".." with which a clean path begins.
func Climbs(path string) (count int) {
	for part := range strings.SplitSeq(path, "/") {
		if part == ".." {
			count++
		}
	}
	return count
}

// Resolve returns where a path of a plan leads, given the spec's folder.
func Resolve(dir, path string) string {
	if filepath.IsAbs(path) {
		return filepath.Clean(path)
	}
	return filepath.Join(dir, path)
}

// listFiles records in the plan every file that its runs read.
func (e *Experiment) listFiles() {
	read := map[simcore.File]bool{}
	// aliases has the absolute paths among the values of text, by their clean forms.
	aliases := map[string]string{}
	for s, planned := range e.Plan.Scenarios {
		for _, value := range planned.Values {
			if file, isFile := value.File(); isFile {
				read[file] = true
			} else if value.Kind() == simcore.KindText && filepath.IsAbs(value.String()) {
				aliases[filepath.Clean(value.String())] = value.String()
			}
		}
		for _, file := range e.scenarios[s].model.Inputs {
			read[file] = true
		}
	}
	for _, file := range e.Plan.Files {
		if file.Alias != "" {
			aliases[Resolve(e.Plan.Dir, file.Alias)] = file.Alias
		}
	}
	listed := map[results.PlanFile]bool{}
	for file := range read {
		entry := results.PlanFile{Path: fromSpec(e.Plan.Dir, file.Path), SHA256: file.SHA256, Role: results.StudyFile}
		switch ofProgram, installed := e.Snapshot.Lookup(file.Path); {
		case installed:
			entry.Path, entry.Role = filepath.Base(file.Path), results.InstalledFile
		case ofProgram:
			entry.Role, entry.Alias = results.ProgramFile, aliases[file.Path]
		}
		listed[entry] = true
	}
	e.Plan.Files = slices.SortedFunc(maps.Keys(listed), func(a, b results.PlanFile) int {
		return slices.Compare([]string{a.Path, a.SHA256, string(a.Role)}, []string{b.Path, b.SHA256, string(b.Role)})
	})
}

// FilesOf returns a copy of a plan's list of files. An earlier release listed only those that are levels.
func FilesOf(plan *results.Plan) (files []results.PlanFile) {
	if plan.Files != nil {
		return slices.Clone(plan.Files)
	}
	role := results.StudyFile
	if plan.OpenMetrics {
		role = results.ProgramFile
	}
	for _, input := range plan.Inputs {
		files = append(files, results.PlanFile{Path: input.Path, SHA256: input.SHA256, Role: role})
	}
	return files
}

// find returns the first of some paths that has a file's content. If none has, its error is about the first.
func find(plan *results.Plan, sha256 string, paths ...string) (simcore.File, error) {
	var failure error
	for _, path := range paths {
		if home, err := os.UserHomeDir(); err == nil && strings.HasPrefix(path, "~/") {
			path = filepath.Join(home, path[2:])
		}
		path = Resolve(plan.Dir, path)
		file, err := simcore.HashFile(path)
		switch {
		case err == nil && file.SHA256 == sha256:
			return file, nil
		case failure != nil:
		case err == nil:
			failure = fmt.Errorf("%s has changed since %s was planned", path, plan.Experiment)
		case errors.Is(err, fs.ErrNotExist):
			failure = fmt.Errorf("%s is missing; put there the file whose SHA-256 is %s", path, sha256)
		default:
			failure = err
		}
	}
	return simcore.File{}, failure
}
