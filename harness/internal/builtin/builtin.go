// Package builtin holds the experiments that come with gridsweep. Each is an
// ordinary spec: adding a file to specs/ adds the experiment of that name.
package builtin

import (
	"embed"
	"io/fs"
	"slices"
	"strings"
)

//go:embed specs/*.toml claims/*.toml
var specs embed.FS

// papers are the prefixes of the experiments that regenerate a paper.
var papers = []string{"ems", "hrms", "gae", "memoir"}

// Names lists the experiments in order.
func Names() []string {
	paths, _ := fs.Glob(specs, "specs/*.toml") // The pattern is well formed.
	for i, path := range paths {
		paths[i] = strings.TrimSuffix(strings.TrimPrefix(path, "specs/"), ".toml")
	}
	slices.Sort(paths)
	return paths
}

// include begins a spec's last line if that stands for a file of claims which several specs judge.
const include = "#include "

// Text returns an experiment's whole spec.
func Text(name string) (string, bool) {
	text, err := specs.ReadFile("specs/" + name + ".toml")
	if err != nil {
		return "", false
	}
	own, path, includes := strings.Cut(string(text), include)
	if !includes {
		return own, true
	}
	claims, err := specs.ReadFile(strings.TrimSpace(path))
	return own + string(claims), err == nil
}

// A Group runs several experiments under one name.
type Group struct {
	Name, Doc string
	Members   []string
}

// Groups lists the groups.
func Groups() []Group {
	return []Group{
		{"gae", "The experiments of the GAE paper.", ofPapers("gae")},
		{"papers", "The experiments of all four papers.", ofPapers(papers...)},
	}
}

// Subjects divides the experiments among the headings under which they are listed.
func Subjects() []Group {
	ofAnyPaper := ofPapers(papers...)
	others := slices.DeleteFunc(Names(), func(name string) bool { return slices.Contains(ofAnyPaper, name) })
	subjects := []Group{{Doc: "Experiments on scheduling policies (gridsweep run NAME)", Members: others}}
	for _, paper := range papers {
		subjects = append(subjects, Group{Doc: "Experiments of the " + strings.ToUpper(paper) + " paper", Members: ofPapers(paper)})
	}
	return subjects
}

func ofPapers(prefixes ...string) []string {
	return slices.DeleteFunc(Names(), func(name string) bool {
		paper, _, _ := strings.Cut(name, "_")
		return !slices.Contains(prefixes, paper)
	})
}
