package command

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/gridsweep/gridsweep/simcore"
)

// writeProject makes a folder of files, all executable.
func writeProject(t *testing.T, files map[string]string) string {
	t.Helper()
	dir := t.TempDir()
	for name, content := range files {
		path := filepath.Join(dir, name)
		if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(path, []byte(content), 0o777); err != nil {
			t.Fatal(err)
		}
	}
	return dir
}

func prepare(t *testing.T, config Config) simcore.Model {
	t.Helper()
	model, err := Study{Config: config}.Prepare(t.Context(), nil, nil)
	if err != nil {
		t.Fatal(err)
	}
	return model
}

func TestOnlyTheCodeThatAScriptLoadsCountsInItsID(t *testing.T) {
	bystanders := map[string]string{
		"notes.md": "see main", "other.toml": "", "plot.py": "import main", "out/result.csv": "", "old/model.py": "",
		"__pycache__/model.cpython-311.pyc": "", ".git/model.py": "", "warehouse/warehouse.json": "{}", "warehouse/model.py": "",
		"venv/pyvenv.cfg": "", "venv/lib/model.py": "",
	}
	for name, c := range map[string]struct {
		script string
		// Each of these must count, the script among them.
		files map[string]string
	}{
		"an import of an import": {"main.py", map[string]string{"main.py": "import os, model", "model.py": "from rates import R", "rates.py": ""}},
		"a package": {"main.py", map[string]string{
			"main.py": "from sim.queue import Q", "sim/__init__.py": "", "sim/queue.py": "from . import event", "sim/event.py": "",
		}},
		"names over several lines": {"main.py", map[string]string{"main.py": "from lib import (\n  a,\n  b)", "lib/a.py": "", "lib/b.py": ""}},
		"a folder added to the path": {"main.py", map[string]string{
			"main.py": "import sys\nsys.path.insert(0, 'src')\nimport core", "src/core.py": "",
		}},
		"a comment":      {"main.py", map[string]string{"main.py": "# import plot\n\"\"\"\nimport plot\n\"\"\"\n"}},
		"a cycle":        {"main.py", map[string]string{"main.py": "import a", "a.py": "import b", "b.py": "import a"}},
		"a sourced file": {"run.sh", map[string]string{"run.sh": ". \"$(dirname \"$0\")/conf/rates\"", "conf/rates": "source ./more.env", "more.env": ""}},
		"a helper":       {"run.sh", map[string]string{"run.sh": "./bin/solve 3 | awk -f sum.awk", "bin/solve": "#!/bin/sh", "sum.awk": ""}},
		"R":              {"main.R", map[string]string{"main.R": `source("R/queue model.R")`, "R/queue model.R": ""}},
		"Julia":          {"main.jl", map[string]string{"main.jl": `include("src/Grid.jl")`, "src/Grid.jl": `include("site.jl")`, "src/site.jl": ""}},
		"JavaScript":     {"main.js", map[string]string{"main.js": `const q = require("./queue")`, "queue.js": ""}},
		"data beside the script": {"main.py", map[string]string{
			"main.py": "here = Path(__file__).parent\nrates = (here / 'rates.json').read_text()", "rates.json": "",
		}},
	} {
		t.Run(name, func(t *testing.T) {
			var want []string
			for path := range c.files {
				want = append(want, path)
			}
			for path, content := range bystanders {
				c.files[path] = content
			}
			dir := writeProject(t, c.files)
			var got []string
			// The first input is the interpreter.
			for _, file := range prepare(t, Config{Argv: []string{"sh", c.script}, Dir: dir}).Inputs[1:] {
				got = append(got, strings.TrimPrefix(file.Path, dir+"/"))
			}
			slices.Sort(got)
			slices.Sort(want)
			if !slices.Equal(got, want) {
				t.Errorf("the id counts %q, want %q", got, want)
			}
		})
	}
}

func TestAMovedProjectKeepsItsID(t *testing.T) {
	files := map[string]string{"run.sh": ". lib/rates.sh", "lib/rates.sh": "R=1"}
	first := prepare(t, Config{Argv: []string{"sh", "run.sh"}, Dir: writeProject(t, files)})
	second := prepare(t, Config{Argv: []string{"sh", "run.sh"}, Dir: writeProject(t, files)})
	sameContent := func(a, b simcore.File) bool { return a.SHA256 == b.SHA256 }
	if !slices.Equal(first.Extensions, second.Extensions) || !slices.EqualFunc(first.Inputs, second.Inputs, sameContent) {
		t.Errorf("%q and %v became %q and %v", first.Extensions, first.Inputs, second.Extensions, second.Inputs)
	}
}

func TestARunSeesOnlyTheFilesThatItsIDCounts(t *testing.T) {
	dir := writeProject(t, map[string]string{
		// No reading of this script finds the name of the second file.
		"run.sh":   ". ./known.sh\nh=hid\necho \"{\\\"known\\\": $KNOWN, \\\"found\\\": $(ls \"$(dirname \"$(readlink -f \"$0\")\")\" | grep -c ${h}den)}\"",
		"known.sh": "KNOWN=1", "hidden.txt": "",
	})
	snapshot := OpenSnapshot("")
	model := prepare(t, Config{Argv: []string{"sh", "run.sh"}, Dir: dir, Timeout: 1 << 40, Snapshot: snapshot})
	// An edit between the launch and the copy must not reach the runs either.
	if err := os.WriteFile(filepath.Join(dir, "known.sh"), []byte("KNOWN=2"), 0o666); err != nil {
		t.Fatal(err)
	}
	if err := snapshot.Save(t.TempDir()); err != nil {
		t.Fatal(err)
	}
	result, err := model.Run(t.Context(), simcore.Replication{Seed: 1})
	if err != nil || result.Metrics["known"] != 1 || result.Metrics["found"] != 0 {
		t.Errorf("the run gave %v, %v", result.Metrics, err)
	}
}

func FuzzMentions(f *testing.F) {
	f.Add("import a, b\nsource \"$HERE/x y.sh\"\n. ./c # d\n'''e'''")
	f.Fuzz(func(t *testing.T, code string) {
		m := newMentions()
		m.scan("script", code)
		for name := range m.names {
			if strings.Contains(name, "/") {
				t.Errorf("%q is taken for the name of a file", name)
			}
		}
	})
}
