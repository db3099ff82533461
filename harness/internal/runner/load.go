package runner

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/gridsweep/gridsweep/harness/internal/builtin"
	"github.com/gridsweep/gridsweep/harness/internal/spec"
	"github.com/gridsweep/gridsweep/harness/internal/suggest"
	"github.com/gridsweep/gridsweep/results/invalid"
	"github.com/gridsweep/gridsweep/simcore"
)

// BuiltinNames lists all that Load takes besides files.
func BuiltinNames() []string {
	names := builtin.Names()
	for _, group := range builtin.Groups() {
		names = append(names, group.Name)
	}
	return names
}

// BuiltinDocument reads a built-in experiment's spec.
func BuiltinDocument(name string) (*spec.Document, error) {
	text, _ := builtin.Text(name)
	return spec.Read(name+" (built in)", strings.NewReader(text))
}

// documents reads what an argument names: a spec file, a built-in experiment or a group of those.
func (r *Runner) documents(argument string) ([]*spec.Document, error) {
	var members []string
	if _, ok := builtin.Text(argument); ok && !strings.ContainsAny(argument, "./") {
		members = []string{argument}
	}
	for _, group := range builtin.Groups() {
		if group.Name == argument {
			members = group.Members
		}
	}
	if members == nil {
		document, err := r.specFile(argument)
		return []*spec.Document{document}, err
	}
	documents := make([]*spec.Document, len(members))
	for i, name := range members {
		document, err := BuiltinDocument(name)
		if err != nil {
			return nil, err
		}
		documents[i] = document
	}
	return documents, nil
}

func (r *Runner) specFile(path string) (*spec.Document, error) {
	if path == "-" {
		return spec.Read(path, r.Stdin)
	}
	file, err := os.Open(path)
	if errors.Is(err, fs.ErrNotExist) && filepath.Ext(path) == "" && filepath.Base(path) == path {
		if _, err := os.Stat(path + ".toml"); err == nil {
			return nil, fmt.Errorf("there is no file or built-in experiment %s; did you mean %s.toml?", path, path)
		}
		if slices.ContainsFunc(r.Studies, func(study simcore.Study) bool { return study.Describe().Name == path }) {
			return nil, fmt.Errorf("%s is a study, not an experiment; make a spec with: gridsweep init %[1]s > %[1]s.toml", path)
		}
		return nil, suggest.Unknown("file or built-in experiment", path, BuiltinNames())
	}
	if err != nil {
		return nil, err
	}
	defer file.Close()
	return spec.Read(path, file)
}

// Load resolves every argument. With several specs, an assignment applies to those that have its key.
func (r *Runner) Load(arguments []string, overrides spec.Overrides) ([]*spec.Spec, error) {
	var documents []*spec.Document
	for _, argument := range arguments {
		found, err := r.documents(argument)
		if err != nil {
			return nil, err
		}
		documents = append(documents, found...)
	}
	if len(documents) > 1 && overrides.Name != "" {
		return nil, errors.New("--name goes with one experiment only")
	}
	assignments := overrides.Set
	overrides.Set = slices.Clone(assignments)
	for i := range overrides.Set {
		overrides.Set[i].Optional = overrides.Set[i].Optional || len(documents) > 1
	}
	var specs []*spec.Spec
	var keys []string
	for _, document := range documents {
		s, err := document.Resolve(r.Studies, overrides)
		if err != nil {
			return nil, err
		}
		if i := slices.IndexFunc(specs, func(other *spec.Spec) bool { return other.Name == s.Name }); i < 0 {
			specs = append(specs, s)
		} else if specs[i].Source != s.Source {
			return nil, fmt.Errorf("%s and %s are both named %s", specs[i].Source, s.Source, s.Name)
		}
		for _, param := range s.Description.Params {
			keys = append(keys, param.Name)
		}
	}
	slices.Sort(keys)
	keys = slices.Compact(keys)
	for _, assignment := range assignments {
		if _, err := suggest.Choose("parameter", assignment.Key, keys); err != nil && !assignment.Optional {
			return nil, fmt.Errorf("--set: %w", err)
		}
	}
	return specs, nil
}

// ParseAssignments reads settings of the form key=value.
func ParseAssignments(settings []string) ([]spec.Assignment, error) {
	var assignments []spec.Assignment
	for _, text := range settings {
		key, value, ok := strings.Cut(text, "=")
		if !ok {
			return nil, invalid.Errorf("--set takes key=value, not %q", text)
		}
		assignments = append(assignments, spec.Assignment{Key: strings.TrimSpace(key), Value: strings.TrimSpace(value)})
	}
	return assignments, nil
}
