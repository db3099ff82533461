package spec

import (
	"fmt"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/gridsweep/gridsweep/harness/internal/builtin"
	"github.com/gridsweep/gridsweep/harness/internal/command"
	"github.com/gridsweep/gridsweep/simcore/studies"
)

func resolve(text string, set ...Assignment) (*Spec, error) {
	document, err := Read("My Spec.toml", strings.NewReader(text))
	if err != nil {
		return nil, err
	}
	return document.Resolve(append(studies.Builtin(), command.Study{}), Overrides{Set: set, SkipFiles: true})
}

func mustResolve(t *testing.T, text string, set ...Assignment) *Spec {
	t.Helper()
	s, err := resolve(text, set...)
	if err != nil {
		t.Fatal(err)
	}
	return s
}

const plain = "study = \"replay\"\nreplications = 20\n[fixed]\njobs = 1000\n[sweep]\npolicy = [\"fcfs\", \"easy\"]\nload = [0.5, 1]\n"

func TestASpecMeansTheSameHoweverItIsTyped(t *testing.T) {
	want := mustResolve(t, plain)
	if want.Name != "my_spec" || fmt.Sprint(want.Axes) != "[{[policy] [[fcfs] [easy]]} {[load] [[0.5] [1]]}]" {
		t.Fatalf("got %s and %v", want.Name, want.Axes)
	}
	for _, text := range []string{
		"\ufeff" + strings.ReplaceAll(plain, "\n", " \t\r\n"), strings.ReplaceAll(plain, `"`, "'"),
		"study = 'Replay'\nreplications = '20'\nfixed.jobs = 1_000\nsweep = {policy = ['FCFS', ' Easy'], load = ['0.50', 1.0]}",
		strings.NewReplacer("1000", "1e3", "[0.5, 1]", "{from = 0.5, to = 1, step = 0.5}").Replace(plain),
	} {
		got := mustResolve(t, text)
		if !reflect.DeepEqual(got.Axes, want.Axes) || !reflect.DeepEqual(got.Fixed, want.Fixed) || got.Replications != 20 {
			t.Errorf("%q gives %v and %v", text, got.Axes, got.Fixed)
		}
	}
}

func TestABadSpecIsRefusedByLineAndCause(t *testing.T) {
	edit := func(old, with string) string { return strings.Replace(plain, old, with, 1) }
	for _, c := range [][2]string{
		{edit("replications", "replicas"), `:2: unknown key "replicas"; did you mean "replications"?`},
		{edit("replay", "reply"), `:1: unknown study "reply"; did you mean "replay"?`},
		{edit("policy", "polcy"), `:6: unknown parameter "polcy"; did you mean "policy"?`},
		{edit(`"easy"`, "\n\"eazy\""), `:7: unknown policy "eazy"; did you mean "easy"?`},
		{edit("0.5", "-0.5"), ":7: load must be from 0.001 to 10, not -0.5"},
		{edit("0.5", "nan"), ":7: load must be a number"},
		{edit("0.5", "1.0"), `:7: load has the value "1" twice`},
		{edit("1000", "10.5"), ":4: jobs must be a whole number"},
		{edit("1000", "[5, 6]"), ":4: jobs has a list of values; put it under [sweep]"},
		{edit("[0.5, 1]", "[]"), ":7: load has no values"},
		{edit("jobs", "load = 1\njobs"), ":8: load is already set at My Spec.toml:4"},
		{edit("jobs", "jobs = 3\njobs"), ":5: jobs is given twice"},
		{edit("[fixed]\n", ""), ":3: jobs is a parameter; put it under [fixed] or [sweep]"},
		{plain + "seed = 4", ":8: seed is no parameter; it belongs at the top"},
		{edit(`"replay"`, "“replay”"), "use straight quotes"},
		{edit(`"replay"`, "replay"), "put text in quotes"},
		{"name = 'runs'\n" + plain, `:1: the experiment name "runs" is taken`},
		{"name = 'a; drop'\n" + plain, ":1: the experiment name"},
		{edit("20", "5000000"), "the plan has 20000000 runs (4 scenarios of 5000000 replications), past the limit"},
		{edit("[0.5, 1]", "{from = 0.1, to = 1, step = 1e-12}"), ":7: the range of load has more than the limit"},
		{plain + "x = " + strings.Repeat("[", 17) + strings.Repeat("]", 17), ":8: nested deeper than the limit"},
		{plain + strings.Repeat("# filler\n", 200_000), "longer than the limit of 1 MiB"},
		{plain + "[[pair]]\nbins = [1, 2]\nprocessors = [3]", ":10: processors has 1 value and bins has 2"},
		{plain + "[[exclude]]\nload = 0.6", `:9: unknown level of load "0.6"`},
		{plain + "[[figure]]\nname = '../x'\nmetric = 'mean_wait'", ":9: the figure name"},
		{plain + "[[figure]]\nmetric = 'wait_mean'", `:9: unknown metric "wait_mean"`},
		{plain + "[[claim]]\nstatement = 's'\nmetric = 'mean_wait'\nratio = {below = 1}", ":8: a ratio needs a baseline"},
		{plain + "[warmup]\nmethod = 'fixed'", ":8: the fixed method needs a time"},
		{"", ": the spec names no study"},
	} {
		if _, err := resolve(c[0]); err == nil || !strings.HasPrefix(err.Error(), "My Spec.toml:") || !strings.Contains(err.Error(), c[1]) {
			t.Errorf("got %v\nwant %s", err, c[1])
		}
	}
}

func TestSetTakesAParameterOffItsAxis(t *testing.T) {
	s := mustResolve(t, plain+"[[exclude]]\nload = 1", Assignment{Key: "load", Value: "0.7"}, Assignment{Key: "absent", Optional: true})
	if len(s.Axes) != 1 || s.Fixed["load"].Float() != 0.7 {
		t.Errorf("got %v and %v", s.Axes, s.Fixed)
	}
}

func TestRangesHoldBothEndsAndNoRoundingError(t *testing.T) {
	for text, want := range map[string]string{
		"load = {from = 0.1, to = 0.4, step = 0.1}":               "[[0.1] [0.2] [0.3] [0.4]]",
		"load = {from = 0.9, to = 0.5, step = 0.3}":               "[[0.9] [0.6]]",
		"jobs = {from = 10, to = 1000, count = 3, scale = 'log'}": "[[10] [100] [1000]]",
	} {
		if got := fmt.Sprint(mustResolve(t, "study = 'replay'\n[sweep]\n"+text).Axes[0].Levels); got != want {
			t.Errorf("%s gives %s", text, got)
		}
	}
}

func TestALatinHypercubeUsesEachPartOfEachRangeOnce(t *testing.T) {
	s := mustResolve(t, "study = 'replay'\nsamples = 10\n[sample]\n"+
		"load = {from = 1, to = 2}\nbins = {from = 1, to = 10}\npolicy = ['fcfs', 'easy']")
	var loads, bins []int
	easy := 0
	for _, level := range s.Axes[0].Levels {
		loads = append(loads, int(10*level[0].Float())-9)
		bins = append(bins, level[1].Int())
		easy += strings.Count(level[2].String(), "easy")
	}
	each := []int{1, 2, 3, 4, 5, 6, 7, 8, 9, 10}
	hasEach := func(parts []int) bool { return slices.Equal(slices.Sorted(slices.Values(parts)), each) }
	if slices.Equal(loads, bins) || !hasEach(loads) || !hasEach(bins) || easy != 5 {
		t.Errorf("the samples are %v", s.Axes[0].Levels)
	}
}

func TestEveryBuiltInExperimentIsAValidSpecOfItsName(t *testing.T) {
	for _, name := range builtin.Names() {
		text, _ := builtin.Text(name)
		if s, err := resolve(text); err != nil || s.Name != name {
			t.Errorf("%s: %v", name, err)
		}
	}
}

func FuzzResolve(f *testing.F) {
	f.Add(plain + "[[pair]]\nbins = [1, 2]\n[precision]\nmetric = 'mean_wait'\nrelative = 0.1\n[readings]\na = {mean_wait = 'max_wait'}")
	f.Add("study = 'command'\ncommand = ['a', '{b}']\nsamples = 3\n[sample]\nb = {from = 1, to = 2}")
	for _, name := range builtin.Names() {
		text, _ := builtin.Text(name)
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		if _, err := resolve(text); err != nil && !strings.HasPrefix(err.Error(), "My Spec.toml") {
			t.Fatalf("the error does not name the file: %v", err)
		}
	})
}
