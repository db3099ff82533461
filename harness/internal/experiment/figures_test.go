package experiment

import (
	"strings"
	"testing"

	"github.com/gridsweep/gridsweep/harness/internal/search"
)

func TestAGenerationThatSpendsNoRunAddsNoPointToTheProgress(t *testing.T) {
	steps := []search.Step{{Runs: 2, Champion: 1}, {Runs: 2, Champion: 3}, {Runs: 4}}
	query := progressSQL([]*course{{Result: search.Result{Steps: steps}}})
	if strings.Count(query, "(2, 'champion'") != 1 || !strings.Contains(query, "(2, 'champion', 3.0") {
		t.Errorf("got %s", query)
	}
}
