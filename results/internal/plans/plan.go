// Package plans has the types of a plan, and the rules for the names in it. It reads and writes nothing.
package plans

import (
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"slices"
	"time"

	"github.com/gridsweep/gridsweep/results/internal/columnar"
	"github.com/gridsweep/gridsweep/results/internal/schema"
	"github.com/gridsweep/gridsweep/simcore"
)

// A Plan is an experiment with everything resolved. Stored runs name no
// experiment, so that several can share them: views join through the plan.
type Plan struct {
	Experiment   string       `json:"experiment"`
	Study        string       `json:"study"`
	ModelVersion string       `json:"model_version"`
	Seed         int64        `json:"seed"`
	Replications int          `json:"replications"`
	Params       []PlanParam  `json:"params"`
	Metrics      []PlanMetric `json:"metrics"`
	Records      []PlanRecord `json:"records,omitempty"`
	// OpenMetrics says that runs name their own metrics. Reading adds to Metrics those that they have stored.
	OpenMetrics bool `json:"open_metrics,omitempty"`
	// Length names the parameter that sets how long a run is, or is empty.
	Length string `json:"length,omitempty"`
	// AskedLengths has, for each scenario whose runs were lengthened, the level of Length that the spec asked for.
	// Values has the one used.
	AskedLengths map[int]string `json:"asked_lengths,omitempty"`
	// Setup is what a study that is made by the spec needs to be made again.
	Setup json.RawMessage `json:"setup,omitempty"`
	// Definitions are the metrics that the spec defines, in the study's terms.
	Definitions json.RawMessage `json:"definitions,omitempty"`
	// Extensions has the versions of the policies and readers that the scenarios use, each once.
	Extensions []string `json:"extensions,omitempty"`
	// Inputs says where the files among the scenarios' values were found.
	Inputs []PlanInput `json:"inputs,omitempty"`
	// Files has every file that the runs read, programs too, in order of path.
	Files []PlanFile `json:"files,omitempty"`
	// Analysis holds the warm-up settings, figures and claims, in the analysis package's terms.
	Analysis json.RawMessage `json:"analysis,omitempty"`
	// HasClaims says that the claims view needs this experiment's analysis.
	HasClaims bool `json:"has_claims,omitempty"`
	// Question says which view of answers needs it too.
	Question Question `json:"question,omitempty"`
	// Stage names the entry of Params that tells a search's trials from its final tests. It is no parameter of the study.
	Stage string `json:"stage,omitempty"`
	// Names are what the spec calls some of its levels and metrics.
	Names []PlanName `json:"names,omitempty"`
	// Warnings are what the study said of its inputs.
	Warnings []string `json:"warnings,omitempty"`
	// Spec is the text of the spec, before any flag changed it.
	Spec string `json:"spec"`

	// Dir is the spec's folder, as an absolute path. The plan's relative paths start there. It is no part of the
	// plan's content. A stored plan has none if its runs read no file, or if an earlier release stored it.
	Dir       string     `json:"-"`
	Scenarios []Scenario `json:"-"`
	// Texts names the columns of text that the runs have stored, where they name their own metrics. Reading fills it in.
	Texts []string `json:"-"`
}

// A Version is one of the plans that an experiment has had. The one with the highest number owns the name.
type Version struct {
	Number    int       `json:"number"`
	Digest    string    `json:"digest"`
	SavedAt   time.Time `json:"saved_at"`
	Scenarios int       `json:"scenarios"`
	Runs      int       `json:"runs"`
	// Checksum is the CRC-32C of the file of its runs.
	Checksum string `json:"crc32c"`
	// Dir is the way from the warehouse to Plan.Dir, so that the two can be moved together.
	Dir string `json:"dir,omitempty"`
	// Origin is set in a plan that came from another warehouse. It is the digest under which the plan was first saved.
	Origin string `json:"origin,omitempty"`
	// Plan has no Scenarios and no Dir: LoadPlan fills them in.
	Plan *Plan `json:"plan"`
}

// A Question is what a plan asks beyond its scenarios' means.
type Question string

// The questions. Each has a view of its answers.
const (
	Search      Question = "search"
	Sensitivity Question = "sensitivity"
)

// A PlanParam is a parameter's column.
type PlanParam struct {
	Name  string       `json:"name"`
	Label string       `json:"label,omitempty"`
	Kind  simcore.Kind `json:"kind"`
	Unit  string       `json:"unit,omitempty"`
	Unset string       `json:"unset,omitempty"`
	// Axis counts the swept parameters from 1, in the spec's order; it is 0 for a fixed one.
	// Parameters that move together share a number.
	Axis int `json:"axis,omitempty"`
}

// A PlanMetric is a metric's column. Its fields are those of simcore.Metric.
type PlanMetric struct {
	Name      string `json:"name"`
	Label     string `json:"label,omitempty"`
	Unit      string `json:"unit,omitempty"`
	Weight    string `json:"weight,omitempty"`
	Count     bool   `json:"count,omitempty"`
	Headline  bool   `json:"headline,omitempty"`
	Reference string `json:"reference,omitempty"`
	Horizon   bool   `json:"horizon,omitempty"`

	Better     simcore.Direction `json:"better,omitempty"`
	ChecksumOf string            `json:"checksum_of,omitempty"`
}

// A PlanInput is the file behind a level of a parameter.
type PlanInput struct {
	Param  string `json:"param"`
	Level  string `json:"level"`
	Path   string `json:"path"`
	SHA256 string `json:"sha256"`
}

// A PlanFile is a file that runs read.
type PlanFile struct {
	// Path starts from the spec's folder, unless the file is far from that. An installed program has only its name.
	Path   string `json:"path"`
	SHA256 string `json:"sha256"`
	Role   Role   `json:"role"`
	// Alias is the level by which a program's parameter names the file, if that was an absolute path when the runs were made.
	// The path is part of their ids, so a plan in which Alias is relative no longer gives those.
	Alias string `json:"alias,omitempty"`
}

// A Role says who reads a file.
type Role string

const (
	// StudyFile is read by a study in Go, as a log is.
	StudyFile Role = "input"
	// ProgramFile is a user's program, or one of its modules or files of data.
	ProgramFile Role = "program"
	// InstalledFile is a program that belongs to the machine, such as an interpreter.
	InstalledFile Role = "installed"
)

// A PlanRecord is a kind of optional row that the experiment asks for.
type PlanRecord struct {
	Name    string       `json:"name"`
	Columns []PlanColumn `json:"columns"`
}

// A PlanColumn is a column of a record.
type PlanColumn struct {
	Name string       `json:"name"`
	Kind simcore.Kind `json:"kind"`
}

// A Scenario is one combination of parameters.
type Scenario struct {
	Values      []simcore.Value // in the order of Plan.Params
	SteadyState bool
	Runs        []PlannedRun // replication 1 first
}

// A PlannedRun is one replication of a scenario.
type PlannedRun struct {
	ID   string
	Seed uint64 // 0 where the scenario has no randomness
}

// Deterministic reports whether the scenario has no randomness, and so one run and no interval.
func (s *Scenario) Deterministic() bool { return len(s.Runs) == 1 && s.Runs[0].Seed == 0 }

// RunCount is the number of runs planned.
func (p *Plan) RunCount() (count int) {
	for i := range p.Scenarios {
		count += len(p.Scenarios[i].Runs)
	}
	return count
}

// RunIDs lists the run of each slot in order, and so a run that several scenarios share more than once.
func RunIDs(p *Plan) []string {
	ids := make([]string, 0, p.RunCount())
	for i := range p.Scenarios {
		for _, run := range p.Scenarios[i].Runs {
			ids = append(ids, run.ID)
		}
	}
	return ids
}

// Swept returns the indexes in Params of the swept parameters, in the spec's order.
func (p *Plan) Swept() []int {
	var swept []int
	for i, param := range p.Params {
		if param.Axis > 0 {
			swept = append(swept, i)
		}
	}
	slices.SortStableFunc(swept, func(a, b int) int { return p.Params[a].Axis - p.Params[b].Axis })
	return swept
}

// ParamIndex is the place of a parameter in Params, or -1.
func (p *Plan) ParamIndex(name string) int {
	return slices.IndexFunc(p.Params, func(param PlanParam) bool { return param.Name == name })
}

// MetricIndex is the place of a metric in Metrics, or -1.
func (p *Plan) MetricIndex(name string) int {
	return slices.IndexFunc(p.Metrics, func(metric PlanMetric) bool { return metric.Name == name })
}

// Level is a value of the parameter as a user would type it.
func (p PlanParam) Level(value simcore.Value) string {
	if value.IsSet() {
		return value.String()
	}
	return p.Unset
}

// Digest names a plan by its content.
func Digest(p *Plan) (string, error) {
	hash := sha256.New()
	if err := json.NewEncoder(hash).Encode(p); err != nil {
		return "", err
	}
	var line []byte
	for i := range p.Scenarios {
		scenario := &p.Scenarios[i]
		line = fmt.Appendf(line[:0], "%t %q", scenario.SteadyState, scenario.Values)
		for _, run := range scenario.Runs {
			line = append(line, run.ID...)
		}
		hash.Write(line)
	}
	return hex.EncodeToString(hash.Sum(nil)[:12]), nil
}

// SlotFields are the columns of the file of a plan's runs.
func SlotFields(p *Plan) []columnar.Field {
	fields := slices.Clone(schema.SlotFields)
	for _, param := range p.Params {
		fields = append(fields, schema.Of(schema.ParamPrefix+param.Name, param.Kind))
	}
	return fields
}

// MetricFields are the stored columns of a plan's metrics.
func MetricFields(p *Plan) []columnar.Field {
	fields := make([]columnar.Field, len(p.Metrics))
	for i, metric := range p.Metrics {
		fields[i] = schema.Real(schema.MetricPrefix + metric.Name)
	}
	return fields
}

// RecordFields are the stored columns of a record, without the keys.
func RecordFields(r PlanRecord) []columnar.Field {
	fields := make([]columnar.Field, len(r.Columns))
	for i, column := range r.Columns {
		fields[i] = schema.Of(column.Name, column.Kind)
	}
	return fields
}
