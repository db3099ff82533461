package chart

import (
	"fmt"
	"math"
	"regexp"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/plot/vg"
	"pgregory.net/rapid"
)

// anyText is from nothing to a sentence, of words that may be long, wide or missing from the font.
var anyText = rapid.Custom(func(t *rapid.T) string {
	word := rapid.SampledFrom([]string{
		"a", "0.7", "EASY++", "easy-sjbf", "conservative", "KTH-SP2-1996-2.1-cln.swf.gz", "待ち時間", strings.Repeat("W", 30),
		"load = 0.9,",
	})
	return strings.Join(rapid.SliceOfN(word, 0, rapid.SampledFrom([]int{1, 1, 2, 8}).Draw(t, "most words")).Draw(t, "words"), " ")
})

func drawChart(t *rapid.T) *Chart {
	texts := func(most int) []string { return rapid.SliceOfN(anyText, 1, most).Draw(t, "texts") }
	c := &Chart{
		Kind: Kind(rapid.IntRange(int(Bars), int(Forest)).Draw(t, "kind")), Groups: texts(6),
		Title: anyText.Draw(t, "title"), Note: anyText.Draw(t, "note"), GroupTitle: anyText.Draw(t, "legend"),
		XLabel: anyText.Draw(t, "x"), ValueLabel: anyText.Draw(t, "value"),
		Columns: rapid.IntRange(1, 5).Draw(t, "columns"), Width: rapid.SampledFrom([]float64{0, 3.3, 7}).Draw(t, "width"),
	}
	unit := rapid.SampledFrom([]float64{1, 1e-7, 1e5, 1e12}).Draw(t, "unit")
	places := rapid.SampledFrom([]int{1, 3, 5, 12, 40}).Draw(t, "places")
	if c.Kind != Series && c.Kind != Rectangles && (c.Kind != Lines || rapid.Bool().Draw(t, "named")) {
		c.Categories = rapid.SliceOfN(anyText, places, places).Draw(t, "categories")
	}
	if c.Kind == Heat {
		c.YCategories, c.Groups = texts(4), []string{""}
	}
	log, shared, label := rapid.Bool().Draw(t, "log"), rapid.IntRange(0, 1).Draw(t, "scale"), anyText.Draw(t, "y")
	for _, title := range texts(5) {
		panel := Panel{Title: title, YLabel: label, Log: log, Scale: shared}
		spread := rapid.SampledFrom([]float64{0, 0.01, 1, 300}).Draw(t, "spread")
		for group := range c.Groups {
			trace := Trace{Group: group}
			for i := range places {
				y := unit * (1 + spread*float64(i+group))
				point := Point{X: float64(i), Y: y, Low: y / 2, High: y, Q1: y, Q3: y, Value: y, YEnd: 2 * y, Reference: math.NaN()}
				if c.Categories == nil {
					point.X *= unit
				}
				if c.Kind == Heat {
					point.Y = float64(i % len(c.YCategories))
				}
				trace.Points = append(trace.Points, point)
			}
			panel.Traces = append(panel.Traces, trace)
		}
		c.Panels = append(c.Panels, panel)
	}
	return c
}

func squeezed(lines ...string) string { return strings.ReplaceAll(strings.Join(lines, ""), " ", "") }

func TestTextNeverOverlapsOrIsCutAndTheDataGetMostOfTheArea(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		c := drawChart(t)
		p := c.LayOut()
		shown := map[string]bool{"": true}
		for _, l := range p.labels {
			shown[squeezed(l.lines...)] = true
		}
		checkBoxes(t, p)
		wanted := []string{c.Title, c.XLabel}
		for _, panel := range c.Panels {
			wanted = append(wanted, panel.Title, panel.YLabel)
		}
		if len(c.Categories) <= 12 {
			wanted = slices.Concat(wanted, c.Categories, c.YCategories, c.Groups)
		}
		for _, text := range wanted {
			if !shown[squeezed(text)] {
				t.Fatalf("%q is not shown whole", text)
			}
		}
		if share := shareOfData(p); share <= 0.5 {
			t.Fatalf("the data have %.2f of a page of %v", share, p.size)
		}
	})
}

func checkBoxes(t *rapid.T, p *Page) {
	for i, l := range p.labels {
		// Boxes may touch, give or take rounding.
		box := vg.Rectangle{Min: l.box.Min.Add(vg.Point{X: 1e-6, Y: 1e-6}), Max: l.box.Max.Sub(vg.Point{X: 1e-6, Y: 1e-6})}
		if box.Min.X < 0 || box.Max.X > p.size.X || box.Max.Y > 0 || box.Min.Y < -p.size.Y {
			t.Fatalf("%q at %v leaves the page of %v", l.lines, l.box, p.size)
		}
		for _, other := range p.labels[:i] {
			if overlap(box, other.box) {
				t.Fatalf("%q at %v overlaps %q at %v", l.lines, l.box, other.lines, other.box)
			}
		}
		for _, f := range p.frames {
			if overlap(box, f.area) && p.chart.Kind != Heat && f.nameHeight == 0 {
				t.Fatalf("%q covers data", l.lines)
			}
		}
	}
}

// shareOfData counts an empty place in the last row as a panel, and leaves the title and note out of the page.
func shareOfData(p *Page) float64 {
	lefts, tops := map[vg.Length]bool{}, map[vg.Length]bool{}
	for _, f := range p.frames {
		lefts[f.area.Min.X], tops[f.area.Max.Y] = true, true
	}
	size := p.frames[0].area.Size()
	return float64(len(lefts)*len(tops)) * float64(size.X*size.Y/p.size.X/(p.size.Y-p.prose))
}

func TestAPageHasTheHeightAskedForOrSaysWhyNot(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		c := drawChart(t)
		c.Height = rapid.SampledFrom([]float64{1, 2.3, 9}).Draw(t, "height")
		c.Legend = rapid.SampledFrom([]LegendPlace{Top, Bottom, Right, NoLegend}).Draw(t, "place")
		c.Style = rapid.SampledFrom([]Style{Colour, Greyscale}).Draw(t, "style")
		c.NoNote = rapid.Bool().Draw(t, "no note")
		p := c.LayOut()
		checkBoxes(t, p)
		warned := strings.Contains(strings.Join(p.Warnings(), ""), "does not fit")
		if fits := p.size.Y == vg.Length(c.Height)*vg.Inch; fits == warned {
			t.Fatalf("the page is %v, with the warnings %q", p.size, p.Warnings())
		}
	})
}

// risingLines has panels of three lines, which are higher in each panel than in the one before.
func risingLines(kind Kind, panels int) *Chart {
	c := &Chart{Kind: kind, Groups: []string{"a", "b", "c"}, Note: "The note.", Columns: 6}
	for i := range panels {
		panel := Panel{Scale: 1}
		for group := range c.Groups {
			y := float64(1 + i + group)
			panel.Traces = append(panel.Traces, Trace{Group: group, Points: []Point{{X: 1, Y: y}, {X: 2, Y: 2 * y}}})
		}
		c.Panels = append(c.Panels, panel)
	}
	return c
}

func TestGreyscaleHasOnlyGreysAndADashForEachLine(t *testing.T) {
	for _, kind := range []Kind{Lines, Series} {
		c := risingLines(kind, 1)
		c.Style = Greyscale
		c.Panels[0].Band = []float64{1, 2}
		svg, _ := c.LayOut().SVG()
		for _, colour := range regexp.MustCompile(`(?:fill|stroke):#(..)(..)(..)`).FindAllStringSubmatch(string(svg), -1) {
			if colour[1] != colour[2] || colour[2] != colour[3] {
				t.Fatalf("%s is no grey", colour[0])
			}
		}
		dashes := regexp.MustCompile(`dasharray:[\d.,]+`).FindAllString(string(svg), -1)
		if slices.Sort(dashes); len(slices.Compact(dashes)) != 2 {
			t.Errorf("beside the solid line there are %q", dashes)
		}
	}
}

func TestSheetsHaveEveryPanelOnOneScaleAndFitThePaper(t *testing.T) {
	whole := risingLines(Series, 62).LayOut()
	sheets := whole.Sheets(7, 9)
	panels := 0
	for i, sheet := range sheets {
		panels += len(sheet.frames)
		if sheet.size.X != 7*vg.Inch || sheet.size.Y > 9*vg.Inch || sheet.frames[0].y != whole.frames[0].y {
			t.Errorf("sheet %d is %v, with the range %v", i, sheet.size, sheet.frames[0].y)
		}
		if hasNote := sheet.prose > 0; hasNote != (i == len(sheets)-1) {
			t.Errorf("sheet %d of %d has a note: %v", i, len(sheets), hasNote)
		}
	}
	if panels != 62 {
		t.Errorf("the sheets have %d panels", panels)
	}
}

func TestAHeatMapKeepsItsNumbersInOneColumn(t *testing.T) {
	c := &Chart{Kind: Heat, Width: 3.3, Groups: []string{""}, YCategories: []string{"only"}, Panels: []Panel{{Traces: []Trace{{}}}}}
	for i := range 14 {
		c.Categories = append(c.Categories, fmt.Sprint(i))
		c.Panels[0].Traces[0].Points = append(c.Panels[0].Traces[0].Points, Point{X: float64(i), Value: 123_450 + float64(i)})
	}
	svg, err := c.LayOut().SVG()
	if err != nil {
		t.Fatal(err)
	}
	for i := range 14 {
		if number := fmt.Sprintf(">123,%d<", 450+i); !strings.Contains(string(svg), number) {
			t.Errorf("%s is missing", number)
		}
	}
}

func TestAnIntervalThatPassesZeroOnALogAxisIsOpenAndNoted(t *testing.T) {
	for low, open := range map[float64]bool{-3: true, 1: false} {
		point := Point{X: 1, Y: 2, Low: low, High: 7, Reference: math.NaN()}
		c := &Chart{Kind: Lines, Groups: []string{""}, Panels: []Panel{{Log: true, Traces: []Trace{{Points: []Point{point}}}}}}
		svg, _ := c.LayOut().SVG()
		if strings.Contains(string(svg), "An arrow marks") != open {
			t.Errorf("from %v, the note's arrow is not %v", low, open)
		}
	}
}

func TestMissingGlyphsAreNamed(t *testing.T) {
	c := &Chart{Title: "γ ± 待ち", Groups: []string{""}, Panels: []Panel{{}}}
	if got := c.LayOut().Warnings(); len(got) != 1 || !strings.Contains(got[0], "no glyph for 待ち,") || !hasGlyph(standIn) {
		t.Errorf("got %q", got)
	}
}
