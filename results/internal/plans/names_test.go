package plans

import (
	"errors"
	"slices"
	"testing"

	"github.com/gridsweep/gridsweep/results/invalid"
	"github.com/gridsweep/gridsweep/simcore"
)

func TestNoExperimentOrRecordHasTheNameOfAView(t *testing.T) {
	for _, name := range slices.Concat(SharedViews, []string{"a_steady", "a_summary", "_files", "A", "a@1", ""}) {
		study := simcore.Description{Name: "s", Records: []simcore.Record{{Name: name}}}
		if !errors.Is(CheckName(name), invalid.Err) || !errors.Is(CheckStudy(study), invalid.Err) {
			t.Errorf("%q is accepted", name)
		}
	}
	if CheckName("jobs") == nil || CheckStudy(simcore.Description{Name: "s", Records: []simcore.Record{{Name: "jobs"}}}) != nil {
		t.Error("jobs should be open to a record, and not to an experiment")
	}
}

func TestAColumnThatAPlanAddsTakesItsNameOnlyInThatPlan(t *testing.T) {
	level, metric := PlanName{Levels: map[string]string{"p": "1"}}, PlanName{Metric: "m"}
	for _, c := range []struct {
		params  []PlanParam
		stage   string
		name    PlanName
		refused bool
	}{
		{params: []PlanParam{{Name: "stage"}, {Name: "p_name"}, {Name: "metric_name"}}},
		{params: []PlanParam{{Name: "stage"}}, stage: "stage", name: level},
		{params: []PlanParam{{Name: "stage"}, {Name: "stage"}}, stage: "stage", refused: true},
		{params: []PlanParam{{Name: "p_name"}}, name: level, refused: true},
		{params: []PlanParam{{Name: "metric_name"}}, name: metric, refused: true},
	} {
		if err := CheckColumns(&Plan{Params: c.params, Stage: c.stage, Names: []PlanName{c.name}}); (err != nil) != c.refused {
			t.Errorf("%+v gives %v", c, err)
		}
	}
}
