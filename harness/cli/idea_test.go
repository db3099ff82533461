package cli_test

import (
	"strings"
	"testing"

	"github.com/gridsweep/gridsweep/workloads/datatest"
)

func TestThePageFromAnIdeaToAComparisonRuns(t *testing.T) {
	t.Parallel()
	specs := blocks(t, "guides/idea.md", "toml")
	log := readFile(t, datatest.Path(t, "swf/KTH-SP2-1996-2.1-cln.swf.gz"))
	p := newProject(t, map[string]string{"log.swf.gz": log, "idea.toml": specs[0], "test.toml": specs[1]})
	quicker := strings.NewReplacer("gridsweep run", "gridsweep run --replications 4 --no-plots", "gridsweep compare", "gridsweep compare --no-plots")
	output := p.shell(quicker.Replace(strings.Join(blocks(t, "guides/idea.md", "sh"), "")))
	if !strings.Contains(output, "worst_user_wait") || p.number("select count(*) from replay_lelong") != 49*4 {
		t.Errorf("the page gives:\n%s", output)
	}
}
