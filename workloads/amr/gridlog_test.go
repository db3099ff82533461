package amr

import (
	"bytes"
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"
)

const (
	base = "  Level 0   1 grids  64 cells  100 % of domain\n 0: ((0,0) (7,7) (0,0))   8 8 :: 0\n"
	// halfBase is the same grid, cut anew.
	halfBase = "  Level 0   2 grids  64 cells  100 % of domain\n 0: ((0,0) (3,7) (0,0))   4 8 :: 0\n 0: ((4,0) (7,7) (0,0))   4 8 :: 1\n"
	small    = "  Level 1   1 grids  16 cells  6.25 % of domain\n 1: ((0,0) (3,3) (0,0))   4 4 :: 0\n"
	large    = "  Level 1   1 grids  64 cells  25 % of domain\n 1: ((0,0) (7,7) (0,0))   8 8 :: 0\n"
	// finest has a ratio of 4 to level 1.
	finest  = "  Level 2   1 grids  64 cells  1.5625 % of domain\n 2: ((0,0) (7,7) (0,0))   8 8 :: 0\n"
	initial = "INITIAL GRIDS \n" + base + small + "\n"
)

func regrid(step int, levels string) string {
	return fmt.Sprintf("STEP = %d TIME = %d : REGRID  with lbase = 0\n%s\n", step, step, levels)
}

func partial(time float64) string {
	return fmt.Sprintf("TIME = %v : REGRID  with lbase = 1\n%s\n", time, finest)
}

func columns(trace *Trace) (loads, steps []float64) {
	for _, regrid := range trace.Regrids {
		loads, steps = append(loads, regrid.Load), append(steps, regrid.Steps)
	}
	return loads, steps
}

func TestRM3DHasTheRecordedLoadAndTheSolversOwnCount(t *testing.T) {
	trace, err := RM3D()
	if err != nil {
		t.Fatal(err)
	}
	text, err := os.ReadFile("testdata/rm3d.load.csv")
	if err != nil {
		t.Fatal(err)
	}
	series, err := Read(t.Context(), "rm3d.load.csv", bytes.NewReader(text))
	if err != nil {
		t.Fatal(err)
	}
	got, _ := columns(trace)
	if want, _ := columns(series); len(want) != 284 || !slices.Equal(got, want) {
		t.Errorf("loads are %v, want %v", got, want)
	}
	if trace.Work() != 223_756_544 || trace.Domain != (Box{High: [3]int{63, 15, 15}}) {
		t.Errorf("work %v on %v", trace.Work(), trace.Domain)
	}
}

func TestALogBecomesLoadsAndSteps(t *testing.T) {
	for _, c := range []struct {
		name, log    string
		loads, steps []float64
		superseded   int
	}{
		{"set-up is no work", regrid(0, large) + initial + regrid(4, large), []float64{192, 96, 192}, []float64{0, 4, 4}, 0},
		{"a partial regrid keeps the coarser levels", initial + partial(1) + regrid(2, large), []float64{96, 608, 192}, []float64{1, 1, 1}, 0},
		{"a regrid can list nothing", initial + regrid(1, ""), []float64{96, 64}, []float64{1, 1}, 0},
		{"a regrid can list the base grid", initial + regrid(1, halfBase+large), []float64{96, 192}, []float64{1, 1}, 0},
		{"the last empty line can be missing", initial + strings.TrimSpace(regrid(1, large)), []float64{96, 192}, []float64{1, 1}, 0},
		{
			"a restart supersedes what it does again", initial + regrid(2, large) + regrid(4, large) + regrid(6, large) + regrid(4, small),
			[]float64{96, 192, 96}, []float64{2, 2, 2}, 2,
		},
		{"so does one from the last regrid", initial + regrid(2, large) + regrid(2, small), []float64{96, 96}, []float64{2, 2}, 1},
		{
			"a restart can list its grids with no heading", initial + regrid(2, "") + halfBase + large + "\n" + partial(1),
			[]float64{96, 704}, []float64{1, 1}, 1,
		},
		{"a new run supersedes the old", initial + regrid(2, large) + regrid(0, small) + initial, []float64{96, 96}, []float64{0, 1}, 2},
		{
			"a domain need not start at 0", "INITIAL GRIDS\nLevel 0 1 grids 8 cells 100 % of domain\n0: ((-4) (3) (0)) 8 :: 0\n" +
				"Level 1 1 grids 4 cells 25 % of domain\n1: ((-8) (-5) (0)) 4 :: 0\n\n", []float64{16}, []float64{1}, 0,
		},
	} {
		trace, err := Read(t.Context(), "log", strings.NewReader(c.log))
		if err != nil {
			t.Errorf("%s: %v", c.name, err)
			continue
		}
		loads, steps := columns(trace)
		if !slices.Equal(loads, c.loads) || !slices.Equal(steps, c.steps) || trace.Superseded != c.superseded {
			t.Errorf("%s: loads %v, steps %v, %d superseded", c.name, loads, steps, trace.Superseded)
		}
	}
}

func TestBadInputIsRefusedWithItsLine(t *testing.T) {
	edited := func(old, with string) string { return initial + strings.Replace(regrid(2, large), old, with, 1) }
	twice := "Level 1 2 grids 32 cells 12.5 % of domain\n" + strings.Repeat("1: ((0,0) (3,3) (0,0)) 4 4 :: 0\n", 2)
	for _, c := range []struct{ text, want string }{
		{edited("1 grids", "2 grids"), "f:10: the log is truncated: line 8 declares 2 boxes, and only 1 follow"},
		{edited(" :: 0\n\n", ""), "f:9: \"1: ((0,0) (7,7) (0,0))   8 8\" is truncated"},
		{edited(large+"\n", ""), "f:7: the log is truncated: this block stops after level 0"},
		{edited("64 cells", "65 cells"), "f:9: line 8 declares 65 cells, and its boxes hold 64"},
		{edited("8 8 ::", "8 9 ::"), "f:9: the box runs from 0 to 7, but its length is given as 9"},
		{edited("25 %", "30 %"), "f:8: 64 cells are not 30% of the domain"},
		{edited("Level 1", "Level 2"), "f:8: level 2 stands where the block of line 7 needs level 1"},
		{edited(" 1: ", " 2: "), "f:9: a box of level 2 stands under level 1"},
		{edited("(0,0) (7,7)", "(10,0) (17,7)"), "f:9: this box of level 1 reaches outside the level below"},
		{edited("(0,0))", "(1,0))"), "f:9: the box has the type 1"},
		{edited("((0,0) (7,7) (0,0))   8 8", "((0,0,0) (3,3,3) (0,0,0)) 4 4 4"), "f:8: level 1 is 3-D"},
		{edited("TIME = 2", "TIME = nan"), "f:7: the time \"nan\""},
		{edited("1 grids", "99999999 grids"), "f:8: more boxes than the limit"},
		{initial + regrid(2, twice), "f:9: this box of level 1 overlaps another"},
		{initial + regrid(2, "") + partial(3), "f:9: the regrid starts from level 1, and the finest so far is level 0"},
		{strings.Replace(initial, "6.25", "12.5", 1), "f:4: 16 cells as 12.5% of the domain give a refinement ratio of 1.414"},
		{regrid(2, large), "f:1: the log has no base grid"},
		{initial + "Segfault\n", "f:7: \"Segfault\" is not a heading"},
		{initial + strings.Repeat(regrid(1, ""), maxRegrids), "more blocks than the limit"},
		{"", "f:1: this is neither"},
		{"time,load\n", "f:1: there is no row"},
		{"time,load\n0,5\n1,-2\n", "f:3: a load must be above 0"},
		{"time,load\n0,5\n1,\n", "f:3: load: \"\" is not a finite number"},
		{"load\n" + strings.Repeat("1\n", maxRegrids+1), "more rows than the limit"},
	} {
		if _, err := Read(t.Context(), "f", strings.NewReader(c.text)); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("got %v, want %s", err, c.want)
		}
	}
}

func TestASeriesIsReadAsASpreadsheetSavesIt(t *testing.T) {
	trace, err := Read(t.Context(), "f", strings.NewReader("\ufeffMy run\r\n\r\nStep;Load\r\n1;1,5\r\n2;2.000,5\r\nTotal;2002\r\n"))
	if err != nil {
		t.Fatal(err)
	}
	if loads, _ := columns(trace); !slices.Equal(loads, []float64{1.5, 2000.5}) {
		t.Errorf("loads are %v", loads)
	}
}

func FuzzRead(f *testing.F) {
	f.Add(regrid(0, large) + initial + partial(1) + regrid(2, "") + halfBase + large + "\n" + regrid(2, halfBase+small))
	f.Add("step,load\n1,2.5\n2,3\n")
	f.Fuzz(func(t *testing.T, text string) {
		trace, err := Read(t.Context(), "f", strings.NewReader(text))
		if err != nil {
			if !strings.HasPrefix(err.Error(), "f:") {
				t.Errorf("%q does not name the file", err)
			}
			return
		}
		if !(trace.Work() > 0) {
			t.Errorf("work is %v", trace.Work())
		}
		checkNesting(t, trace)
	})
}
