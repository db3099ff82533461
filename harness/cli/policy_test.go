package cli_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

func TestAUsersModuleGetsTheProgramAndAnEditMakesItsRunsStale(t *testing.T) {
	if testing.Short() {
		t.Skip("links the program twice")
	}
	t.Parallel()
	clone, err := filepath.Abs("../..")
	if err != nil {
		t.Fatal(err)
	}
	files := map[string]string{}
	// The clone's go.sum stands in for go mod tidy, which would need the network.
	for _, path := range []string{"docs/examples/policy/go.mod", "docs/examples/policy/main.go", "docs/examples/policy/fair.toml", "go.sum"} {
		content, err := os.ReadFile(filepath.Join(clone, path))
		if err != nil {
			t.Fatal(err)
		}
		files[filepath.Base(path)] = string(content)
	}
	p := newProject(t, files)
	shell := func(want, program string, args ...string) {
		t.Helper()
		command := exec.Command(program, args...)
		command.Dir = p.dir
		if output, err := command.CombinedOutput(); err != nil || !strings.Contains(string(output), want) {
			t.Fatalf("%s %q: %v; want %q in\n%s", program, args, err, want, output)
		}
	}
	build := func() { shell("", "go", "build", "-mod=mod", "-ldflags=-s -w") }
	sweep := func(want string) { shell(want, "./fairsweep", "run", "fair.toml", "--replications", "2", "--no-plots") }
	const fairWait = "select sum(mean_wait) from fair where policy = 'fair'"

	shell("", "go", "mod", "edit", "-replace", "github.com/gridsweep/gridsweep="+clone)
	build()
	shell("fair", "./fairsweep", "describe", "replay")
	sweep("0 already done, 4 to do")
	sweep("4 already done, 0 to do")
	before := p.number(fairWait)

	edited := strings.Replace(files["main.go"], "24 * 3600", "600", 1)
	if err := os.WriteFile(filepath.Join(p.dir, "main.go"), []byte(edited), 0o666); err != nil {
		t.Fatal(err)
	}
	build()
	sweep("2 already done, 2 to do")
	if after := p.number(fairWait); after == before {
		t.Errorf("the edited policy shows the old waits, %v", after)
	}
}
