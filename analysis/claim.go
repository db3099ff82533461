package analysis

import (
	"cmp"
	"context"

	"github.com/gridsweep/gridsweep/analysis/internal/claims"
	"github.com/gridsweep/gridsweep/analysis/internal/summaries"
	"github.com/gridsweep/gridsweep/analysis/internal/window"
)

// readings has one that changes nothing if the spec declares none.
func (s Settings) readings() []Reading {
	if len(s.Readings) == 0 {
		return []Reading{{Name: "default"}}
	}
	return s.Readings
}

// verdicts judges every claim under every reading.
func (s Settings) verdicts(ctx context.Context, e *window.Experiment) (verdicts []summaries.Verdict, err error) {
	for _, claim := range s.Claims {
		for _, reading := range s.readings() {
			outcome, evidence, err := claims.Judge(e, reading.Apply(claim), s.confidence())
			if err := cmp.Or(err, ctx.Err()); err != nil {
				return nil, err
			}
			verdicts = append(verdicts, summaries.Verdict{
				Claim: claim.Name, Reading: reading.Name, Statement: claim.Statement, Verdict: outcome.String(), Evidence: evidence,
			})
		}
	}
	return verdicts, nil
}
