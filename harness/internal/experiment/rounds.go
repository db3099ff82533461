package experiment

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"strings"

	"github.com/gridsweep/gridsweep/harness/internal/spec"
	"github.com/gridsweep/gridsweep/results"
	"github.com/gridsweep/gridsweep/simcore"
)

// CatchUp extends the plan through all the rounds that stored runs already decide, and says what the last one found.
func (e *Experiment) CatchUp(ctx context.Context, warehouse *results.Warehouse) (Stage, error) {
	for {
		stage, err := e.Extend(ctx, warehouse)
		if err != nil || !stage.Grew {
			return stage, err
		}
	}
}

// Rebuild is Build from the Origin of an experiment that another process built.
func Rebuild(ctx context.Context, origin spec.Origin, studies []simcore.Study) (*Experiment, error) {
	document, err := spec.Read(origin.Source, strings.NewReader(origin.Text))
	if err != nil {
		return nil, err
	}
	s, err := document.Resolve(studies, origin.Overrides)
	if err != nil {
		return nil, err
	}
	return Build(ctx, s, &simcore.Shared{})
}

// fingerprint hashes all that decides the rounds of a search or of [precision]: the first round's runs, and the goal.
// It is empty for any other spec.
func fingerprint(s *spec.Spec, first *results.Plan) string {
	if s.Search == nil && len(s.Precision.Metrics) == 0 {
		return ""
	}
	hash := sha256.New()
	for _, scenario := range first.Scenarios {
		fmt.Fprintln(hash, scenario.Runs)
	}
	goal := []any{s.Replications, s.Records, s.Precision, s.Analysis.Warmup, s.Analysis.Confidence, s.Analysis.Search}
	fmt.Fprintln(hash, simcore.Data(goal))
	if s.Search != nil {
		fmt.Fprintln(hash, s.Search.Budget, s.Search.Validate, s.Search.Rivals)
	}
	return hex.EncodeToString(hash.Sum(nil)[:16])
}
