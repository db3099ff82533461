package results

import (
	"os"
	"path/filepath"
	"testing"
)

func TestAConfinedQueryOnlyReadsTheViews(t *testing.T) {
	w, _ := newWarehouse(t, 1)
	mustCommit(t, w, marked(0, 7, true))
	for sql, want := range map[string]string{
		"select m from e; -- a comment": "[7]", "select value from series": "[7]", "select count(*) from range(3)": "[3]",
		"select column_name from (describe marks) limit 1": "[experiment]",
	} {
		if got, err := ask(w.QueryConfined, sql); err != nil || got != want {
			t.Errorf("%s gave %s (%v), want %s", sql, got, err, want)
		}
	}
	private, made := filepath.Join(t.TempDir(), "private.csv"), filepath.Join(w.Dir(), "made.csv")
	if err := os.WriteFile(private, []byte("a\n1\n"), 0o600); err != nil {
		t.Fatal(err)
	}
	for _, sql := range []string{
		"from " + literal(private), "from read_text(" + literal(private) + ")", "from " + literal(filepath.Join(w.Dir(), "warehouse.json")),
		"copy (select 1) to " + literal(made), "copy (select 1) to " + literal(made) + "; select 1", "set memory_limit = '9GB'",
		"from query('select 1')", "select (from enable_logging(storage_path = " + literal(made) + "))", "drop view e", "",
	} {
		if got, err := ask(w.QueryConfined, sql); err == nil {
			t.Errorf("%q was allowed, and gave %s", sql, got)
		}
	}
	if _, err := os.Stat(made); err == nil {
		t.Error("a query wrote a file")
	}
}
