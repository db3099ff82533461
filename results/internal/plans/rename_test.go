package plans

import (
	"strings"
	"testing"
)

func TestAQueryFollowsARenamedExperiment(t *testing.T) {
	// The experiment is called load, as a column is. A "#" marks each name that must change.
	for _, query := range []string{
		`select load, avg(wait) from load# group by load, policy order by policy, load`,
		`from load#_summary a join "load#@2_steady" b using (policy, load) where a.metric = 'load'`,
		`select load#.wait, load from jobs, load# where experiment in ('other', 'load#') and kind = 'load'`,
		`pivot load# on policy using avg(load) -- from load`,
		`select (select max(load) from load#), load from loaded`,
	} {
		got := renameInSQL(strings.ReplaceAll(query, "#", ""), map[string]string{"load": "load_2"})
		if want := strings.ReplaceAll(query, "#", "_2"); got != want {
			t.Errorf("got  %s\nwant %s", got, want)
		}
	}
}

func FuzzRenamingToTheSameNameChangesNothing(f *testing.F) {
	f.Add(`from e join "e@1" where experiment = 'e' ))`)
	f.Fuzz(func(t *testing.T, query string) {
		if got := renameInSQL(query, map[string]string{"e": "e"}); strings.ReplaceAll(got, "E", "e") != strings.ReplaceAll(query, "E", "e") {
			t.Errorf("%q became %q", query, got)
		}
	})
}
