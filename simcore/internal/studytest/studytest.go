// Package studytest runs one scenario of a study from a test.
package studytest

import (
	"maps"
	"math"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/gridsweep/gridsweep/simcore"
	"github.com/gridsweep/gridsweep/workloads/datatest"
)

// Params returns the study's defaults under the layers of settings.
func Params(study simcore.Study, layers ...simcore.Params) simcore.Params {
	params := simcore.Params{}
	for _, param := range study.Describe().Params {
		params[param.Name] = param.Default
	}
	for _, layer := range layers {
		maps.Copy(params, layer)
	}
	return params
}

// Prepare prepares the scenario that has those Params.
func Prepare(tb testing.TB, study simcore.Study, layers ...simcore.Params) (simcore.Model, error) {
	tb.Helper()
	params := Params(study, layers...)
	if len(params) > len(study.Describe().Params) {
		tb.Fatalf("a setting is no parameter: %v", layers)
	}
	return study.Prepare(tb.Context(), params, new(simcore.Shared))
}

// Replication is that of seed 1, which asks for all of the study's records.
func Replication(study simcore.Study) simcore.Replication {
	replication := simcore.Replication{Seed: 1}
	for _, record := range study.Describe().Records {
		replication.Records = append(replication.Records, record.Name)
	}
	return replication
}

// Run returns that Replication of the scenario.
func Run(tb testing.TB, study simcore.Study, layers ...simcore.Params) simcore.Result {
	tb.Helper()
	model, err := Prepare(tb, study, layers...)
	if err != nil {
		tb.Fatal(err)
	}
	result, err := model.Run(tb.Context(), Replication(study))
	if err != nil {
		tb.Fatal(err)
	}
	return result
}

// Numbers returns a column of a record by name.
func Numbers(rows *simcore.Rows, name string) []float64 { return rows.Numbers(column(rows, name)) }

// Texts returns a text column of a record by name.
func Texts(rows *simcore.Rows, name string) []string { return rows.Texts(column(rows, name)) }

func column(rows *simcore.Rows, name string) int {
	return slices.IndexFunc(rows.Columns(), func(c simcore.Column) bool { return c.Name == name })
}

// Archive returns a log of the Parallel Workloads Archive as a parameter's value.
func Archive(tb testing.TB, name string) simcore.Value {
	tb.Helper()
	return file(tb, datatest.Path(tb, "swf/"+name+".swf.gz"))
}

// Log returns a log with that text as a parameter's value.
func Log(tb testing.TB, text string) simcore.Value {
	tb.Helper()
	path := filepath.Join(tb.TempDir(), "test.swf")
	if err := os.WriteFile(path, []byte(text), 0o666); err != nil {
		tb.Fatal(err)
	}
	return file(tb, path)
}

func file(tb testing.TB, path string) simcore.Value {
	tb.Helper()
	hashed, err := simcore.HashFile(path)
	if err != nil {
		tb.Fatal(err)
	}
	return simcore.FileValue(filepath.Base(path), hashed)
}

// Expect checks metrics to a relative tolerance. A NaN asks for one that is NULL.
func Expect(tb testing.TB, result simcore.Result, tolerance float64, want map[string]float64) {
	tb.Helper()
	for name, wanted := range want {
		got, ok := result.Metrics[name]
		if !ok {
			got = math.NaN()
		}
		if math.IsNaN(got) != math.IsNaN(wanted) || math.Abs(got-wanted) > tolerance*math.Abs(wanted) {
			tb.Errorf("%s is %v, want %v", name, got, wanted)
		}
	}
}
