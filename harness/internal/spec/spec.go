// Package spec reads an experiment's TOML file and checks it against its study.
// docs/reference/spec.md describes the keys. Every error names a file and line, or a flag.
//
// Read parses the text into a Document, and Resolve makes a Spec of that in steps, about one for each table.
// They share a reader, which keeps the first error and gives a zero value for whatever it cannot read.
// So a step looks for an error only where it could not go on with such a value.
package spec

import (
	"io"
	"path/filepath"
	"slices"
	"strings"

	"github.com/gridsweep/gridsweep/analysis"
	"github.com/gridsweep/gridsweep/harness/internal/command"
	"github.com/gridsweep/gridsweep/harness/internal/outside"
	"github.com/gridsweep/gridsweep/harness/internal/tomltree"
	"github.com/gridsweep/gridsweep/simcore"
	"github.com/gridsweep/gridsweep/simcore/replay"
	"github.com/gridsweep/gridsweep/workloads/lazy"
	"github.com/gridsweep/gridsweep/workloads/textfile"
)

const (
	maxBytes = 1 << 20
	// MaxRuns bounds a plan, so that a slip in a spec is refused before it fills memory.
	MaxRuns      = 5_000_000
	maxScenarios = 200_000
)

// A Spec is an experiment as the user stated it, with the flags applied.
type Spec struct {
	Origin
	// Snapshot has the files of the spec's programs.
	Snapshot *command.Snapshot

	Name         string
	Study        simcore.Study
	Description  simcore.Description
	Seed         int64
	Replications int
	Records      []string
	// Fixed has a value for every parameter that is on no axis.
	Fixed     simcore.Params
	Axes      []Axis
	Exclude   []analysis.Selector
	Analysis  analysis.Settings
	Precision Precision
	// At most one of these is set. The parameters that it chooses are neither fixed nor on an axis.
	Search      *Search
	Sensitivity *Sensitivity
	// Places has, for each parameter that was set, where.
	Places map[string]string
	// HasReplications says that the spec or a flag gave their number.
	HasReplications bool
	// Programs are the policies that the spec names. Study has them already.
	Programs outside.Programs
	// Metrics are those that the spec defines for the study replay. Study has them already.
	Metrics []replay.Metric
	// Others are the parameters that only the spec names. Description has them already.
	Others []string
	// Optional are the parameters that an optional assignment has set.
	Optional []string
	Warnings []string
}

// An Origin is all that a Spec was made from. A sweep stores it, so that another process can plan the sweep's later rounds.
type Origin struct {
	Source    string // the file, for messages
	Text      string
	Overrides Overrides
}

// flagPlace is the place of whatever an Assignment sets.
const flagPlace = "--set"

// SetByFlag reports whether an assignment has fixed a parameter.
func (s *Spec) SetByFlag(param string) bool { return s.Places[param] == flagPlace }

// An Axis is one dimension of a sweep: a parameter, or several that move together.
type Axis struct {
	Params []string
	Levels [][]simcore.Value // by level, then in the order of Params
}

// Overrides are the flags that change a spec.
type Overrides struct {
	Name         string
	Seed         *int64
	Replications int
	Confidence   float64
	Set          []Assignment
	// SkipFiles leaves input files unread, for a spec that is wanted only for its analysis.
	SkipFiles bool
	// SnapshotDir, if not empty, is where a sweep has saved the files of the spec's programs.
	SnapshotDir string
}

// An Assignment fixes a parameter.
type Assignment struct {
	Key, Value string
	// Optional skips it for a study that has no such parameter.
	Optional bool
}

// node is the assignment as if the spec had it.
func (a Assignment) node() *tomltree.Node {
	return &tomltree.Node{Kind: tomltree.Text, Place: flagPlace, Key: a.Key, Text: a.Value}
}

// A Document is a spec that is valid TOML and is not yet checked.
type Document struct {
	source, text string
	root         *tomltree.Node
}

// Read parses the spec at path, against which the files that it names are found.
func Read(path string, r io.Reader) (*Document, error) {
	text, err := textfile.ReadAll(path, r, maxBytes)
	if err != nil {
		return nil, err
	}
	root, err := tomltree.Parse(path, text)
	return &Document{source: path, text: text, root: root}, err
}

// Summary is the spec's description, or "".
func (d *Document) Summary() string { return new(reader).text(d.root.Get("description")) }

// StudyName is the study that the spec names, or "".
func (d *Document) StudyName() string { return new(reader).text(d.root.Get("study")) }

var topKeys = []string{
	"name", "description", "study", "seed", "replications", "record", "fixed", "sweep", "pair",
	"samples", "sample", "exclude", "precision", "confidence", "warmup", "figure", "claim", "readings", "policies",
	"search", "sensitivity", "names", "table", "metrics",
}

// Resolve checks the document against its study, and hashes the files that it names.
func (d *Document) Resolve(studies []simcore.Study, overrides Overrides) (*Spec, error) {
	r := &resolver{
		Spec: &Spec{
			Origin: Origin{d.source, d.text, overrides}, Snapshot: command.OpenSnapshot(overrides.SnapshotDir),
			Fixed: simcore.Params{}, Places: map[string]string{},
		},
		root: d.root, dir: filepath.Dir(d.source), files: map[string]simcore.File{}, overridden: map[string]bool{},
		skipFiles: overrides.SkipFiles,
	}
	r.HasReplications = overrides.Replications > 0 || d.root.Get("replications") != nil
	r.readStudy(studies)
	if r.err != nil {
		return nil, r.err
	}
	// Each step may rely on all before it having succeeded.
	for _, step := range []func(){
		// The study's parameters, and the keys at the top.
		func() { r.readCommand(overrides.Set) },
		r.checkTopKeys,
		func() { r.readSettings(overrides) },
		func() { r.readOwnMetrics(overrides.Set) },
		r.readPrograms,
		func() { r.readOthers(overrides.Set) },
		// Their values. The flags come first, since they win.
		func() { r.readAssignments(overrides.Set) },
		r.readFixed, r.readAxes, r.readSearch, r.readSensitivity, r.fillDefaults, r.checkProgramsAreUsed,
		// The plan's size, and all that refers to its levels and metrics.
		r.readPrecision, r.checkSize, r.readNames, r.readExclusions, r.readWarmup, r.readFigures, r.readTables, r.readClaims,
	} {
		step()
		if r.err != nil {
			return nil, r.err
		}
	}
	return r.Spec, nil
}

// A resolver fills in a Spec.
type resolver struct {
	*Spec
	reader
	root       *tomltree.Node
	topKeys    []string
	dir        string
	files      map[string]simcore.File // by path
	overridden map[string]bool
	skipFiles  bool
}

func (r *resolver) warn(n *tomltree.Node, format string, args ...any) {
	r.Warnings = append(r.Warnings, n.Errorf(format, args...).Error())
}

var notPlain = lazy.Regexp(`[^a-z0-9]+`)

// plainName converts text to the letters that the name of an experiment or a parameter may have.
func plainName(text string) string {
	return strings.Trim(notPlain().ReplaceAllString(strings.ToLower(text), "_"), "_")
}

// defaultName turns a file's name into one that SQL needs no quotes for.
func defaultName(path string) string {
	name := strings.TrimSuffix(filepath.Base(path), ".gz")
	name = plainName(strings.TrimSuffix(name, filepath.Ext(name)))
	if name == "" || name[0] <= '9' {
		name = strings.TrimSuffix("experiment_"+name, "_")
	}
	return name[:min(len(name), 64)]
}

// levels returns every value that a parameter takes.
func (s *Spec) levels(param string) []simcore.Value {
	for _, axis := range s.Axes {
		if i := slices.Index(axis.Params, param); i >= 0 {
			values := make([]simcore.Value, len(axis.Levels))
			for l, level := range axis.Levels {
				values[l] = level[i]
			}
			return values
		}
	}
	if dimension, ok := s.dimensionOf(param); ok {
		return dimension.Choices
	}
	return []simcore.Value{s.Fixed[param]}
}
