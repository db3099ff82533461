package sqlscope

import "testing"

// What the trees of real queries give is held to the whole views by the tests of package results.

func TestWithNoTreeEveryWordCounts(t *testing.T) {
	scope := Of(`PIVOT "Old@2_summary" ON policy`, `{"error": true}`)
	if _, named := scope.Tables["old@2_summary"]; !named || scope.Open || scope.OneSelect {
		t.Errorf("got %+v", scope)
	}
	if !Of("export database 'x'", "").Open {
		t.Error("an export of the database is taken to name its views")
	}
}

func FuzzOf(f *testing.F) {
	f.Add("from a", `{"statements":[{"node":{"type":"SELECT_NODE","from_table":{"type":"BASE_TABLE","table_name":"a"},
		"where_clause":{"type":"COMPARE_IN","children":[{"column_names":["run_id"]},{"literal":{"kind":"STRING","text":"x"}}]}}}]}`)
	f.Fuzz(func(t *testing.T, query, tree string) {
		scope := Of(query, tree)
		for _, name := range scope.Required {
			if _, named := scope.Tables[name]; !named {
				t.Errorf("%q is required and not named", name)
			}
		}
	})
}
