package query

import (
	"context"
	"path/filepath"
	"runtime/debug"
	"slices"
	"strings"

	"github.com/gridsweep/gridsweep/results/internal/plans"
	"github.com/gridsweep/gridsweep/results/internal/sqlscope"
	"github.com/gridsweep/gridsweep/results/internal/store"
	"github.com/gridsweep/gridsweep/results/internal/warehouse"
)

// A subject is a plan that a query reads.
type subject struct {
	// label is NAME for the current plan of an experiment, and otherwise NAME@N.
	label   string
	version *plans.Version
	// batches are those that hold any of its runs, once located is set.
	batches []*store.Manifest
	located bool

	// whole is the plan with its scenarios and all its metrics, or nil until that is needed.
	whole *plans.Plan
	// summaryDir has a current summary, or is empty until that is needed.
	summaryDir string
}

// subject reads the head of a plan, once.
func (c *catalog) subject(label string) (*subject, error) {
	if s := c.subjects[label]; s != nil {
		return s, nil
	}
	var version *plans.Version
	for _, plan := range c.query.unsaved {
		if plan.Experiment == label {
			version = &plans.Version{Plan: plan}
		}
	}
	if version == nil {
		var err error
		version, err = c.warehouse.Version(label)
		if err != nil {
			return nil, err
		}
	}
	c.subjects[label] = &subject{label: label, version: version}
	return c.subjects[label], nil
}

// subjectsIn returns the plans that pass a filter and a test.
func (c *catalog) subjectsIn(filter sqlscope.Filter, wanted func(*plans.Plan) bool) ([]*subject, error) {
	var subjects []*subject
	for _, label := range c.experiments {
		// An earlier plan adds rows to the views that all share only for a query that has its name as text.
		unasked := strings.Contains(label, "@") && !strings.Contains(c.query.SQL, "'"+label+"'")
		if unasked || filter.Experiments != nil && !slices.Contains(filter.Experiments, label) {
			continue
		}
		s, err := c.subject(label)
		if err != nil {
			return nil, err
		}
		if wanted(s.version.Plan) {
			subjects = append(subjects, s)
		}
	}
	return subjects, nil
}

func anyPlan(*plans.Plan) bool { return true }

// columnsOf returns a subject's plan with every metric that its views have.
func (c *catalog) columnsOf(s *subject) (*plans.Plan, error) {
	if !s.version.Plan.OpenMetrics || c.query.bindOnly {
		return s.version.Plan, nil
	}
	return c.wholePlan(s)
}

func (c *catalog) wholePlan(s *subject) (*plans.Plan, error) {
	if s.whole != nil {
		return s.whole, nil
	}
	plan, err := c.warehouse.LoadPlan(s.version)
	if err != nil {
		return nil, err
	}
	plan, err = c.warehouse.WithStoredMetrics(c.live, plan)
	if err != nil {
		return nil, err
	}
	s.whole = plan
	return plan, nil
}

// refreshSummary finds a current summary of a subject, if the query spells the name of the view that wants it.
// Where none is stored, as during a sweep, it derives one into the scratch folder.
func (c *catalog) refreshSummary(ctx context.Context, s *subject, view string) error {
	wanted := c.scope.Words[view] || c.query.everything
	if !wanted || c.query.bindOnly || s.summaryDir != "" {
		return nil
	}
	plan, err := c.wholePlan(s)
	if err != nil {
		return err
	}
	// DuckDB cannot use the memory that Go's analysis has finished with.
	defer debug.FreeOSMemory()
	return c.warehouse.ReadFrom(c.live, plan, func(outcomes *warehouse.Outcomes) error {
		dir, stored, err := outcomes.DerivedDir(c.query.Version)
		if err != nil {
			return err
		}
		if !stored {
			summary, err := c.query.Analyse(ctx, outcomes)
			if err != nil {
				return err
			}
			dir = filepath.Join(c.scratch, "derived", s.label)
			if err := warehouse.WriteDerived(dir, summary); err != nil {
				return err
			}
		}
		s.summaryDir = dir
		return nil
	})
}
