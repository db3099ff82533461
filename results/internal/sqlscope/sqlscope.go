// Package sqlscope tells which views a query reads, and which of their rows, so that the rest need not be opened.
//
// It errs in one direction only: a scope may hold more than the query reads, never less. A SELECT is judged by
// DuckDB's own syntax tree. DuckDB gives none for other statements, and every word of those counts as a view.
package sqlscope

import (
	"encoding/json"
	"slices"
	"strings"

	"github.com/gridsweep/gridsweep/workloads/lazy"
)

// A Scope is what a query may read. Names are in lower case.
type Scope struct {
	// Tables has each name that may be a view, with the rows that are wanted of it.
	Tables map[string]Filter
	// Words has every word of the text, also those inside quotes.
	Words map[string]bool
	// Required has the names in Tables that must be views for the query to run, as far as that is known.
	Required []string
	// OneSelect says that the query is a single SELECT, which can be run again with no effect.
	OneSelect bool
	// Open says that the query may reach views that it does not name, through the catalogue or SQL in a string.
	Open bool
	// ListsTables says that it has a SHOW TABLES, which needs only the views' names.
	ListsTables bool
}

// A Filter has the only values of the columns experiment, run_id and metric that can reach the result. Nil allows any.
type Filter struct{ Experiments, Runs, Metrics []string }

var (
	word = lazy.Regexp(`[a-z0-9_]+(@[0-9]+[a-z_]*)?`)
	// openingWord matches the names through which a statement can reach any view.
	openingWord = lazy.Regexp(`^(show|pragma|database|query|query_table|information_schema|(duckdb|sqlite|pg|pragma|json_execute)_.*)$`)
	// closedFunction matches the table functions that read no view.
	closedFunction = lazy.Regexp(`^(range|generate_series|unnest|json_each|json_tree|glob|read_.*|parquet_.*)$`)
)

// Of returns the scope of a query, given the result of DuckDB's json_serialize_sql for it.
func Of(query, serialised string) Scope {
	scope := Scope{Tables: map[string]Filter{}, Words: map[string]bool{}}
	for _, found := range word().FindAllString(strings.ToLower(query), -1) {
		scope.Words[found] = true
	}
	var tree struct {
		Statements []any `json:"statements"`
	}
	if json.Unmarshal([]byte(serialised), &tree) != nil || len(tree.Statements) == 0 {
		scope.addWords()
		return scope
	}
	scope.OneSelect = len(tree.Statements) == 1
	w := walker{scope: &scope, ctes: map[string]bool{}}
	w.walk(tree.Statements, nil)
	for name := range scope.Tables {
		// A name with a dot is a file's.
		if !w.ctes[name] && !strings.Contains(name, ".") {
			scope.Required = append(scope.Required, name)
		}
	}
	if scope.Open {
		scope.addWords()
	}
	return scope
}

func (s *Scope) addWords() {
	for found := range s.Words {
		s.Tables[found] = Filter{}
		s.Open = s.Open || openingWord().MatchString(found)
	}
}

// add notes one more reading of a table. Rows are wanted if any reading wants them.
func (s *Scope) add(table string, filter Filter) {
	if earlier, seen := s.Tables[table]; seen {
		filter = Filter{
			Experiments: either(earlier.Experiments, filter.Experiments),
			Runs:        either(earlier.Runs, filter.Runs),
			Metrics:     either(earlier.Metrics, filter.Metrics),
		}
	}
	s.Tables[table] = filter
	s.Open = s.Open || openingWord().MatchString(table)
}

func either(a, b []string) []string {
	if a == nil || b == nil {
		return nil
	}
	return slices.Concat(a, b)
}
