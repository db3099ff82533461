package figure

import (
	"fmt"
	"math"
	"strings"

	"github.com/gridsweep/gridsweep/analysis/internal/design"
)

// runtimeClasses are named after their upper ends, in seconds.
var runtimeClasses = []struct {
	below float64
	name  string
}{
	{60, "under 1 min"}, {600, "1–10 min"}, {3600, "10–60 min"}, {4 * 3600, "1–4 h"}, {12 * 3600, "4–12 h"},
	{math.Inf(1), "12 h or more"},
}

// sizeClass names the jobs of more than 4^(class-1) processors, up to 4^class.
func sizeClass(class int) string {
	if class == 0 {
		return "1"
	}
	return fmt.Sprintf("%d–%d", 1<<(2*class-2)+1, 1<<(2*class))
}

// classes draws the measure's mean over the jobs of each runtime and size.
func (d *jobDrawing) classes() (*Rendering, error) {
	runtime := "0"
	for _, class := range runtimeClasses[:len(runtimeClasses)-1] {
		runtime += fmt.Sprintf(" + (%s >= %v)::INT", d.overStints("finish - start"), class.below)
	}
	found, err := d.ask(fmt.Sprintf(`SELECT scenario, %s AS runtime, ceil(log2(greatest(1, processors)) / 2)::INT AS size, avg(%s), count(*)
		FROM %s GROUP BY ALL ORDER BY ALL`, runtime, d.measure.sql, d.jobs(pooled)))
	if err != nil {
		return nil, err
	}
	scenarios, runtimes, sizes, means, counts := found[0], found[1], found[2], found[3], found[4]
	table := newTable([]string{"panel", "runtime", "processors", "mean", "jobs"})
	titles := d.panelTitles()
	for row := range found.Len() {
		title := titles[int(scenarios.number(row))]
		runtime := runtimeClasses[int(runtimes.number(row))].name
		size := sizeClass(int(sizes.number(row)))
		table.add([]any{title, runtime, size, means.number(row), counts.number(row)})
	}
	table.find("runtime").ranks = runtimes.numbers
	table.find("processors").ranks = sizes.numbers
	spec := d.spec(KindHeatmap, d.pooledSentence(), "A blank cell has no job; the figure's CSV file has the counts.")
	spec.X, spec.Query.Y = "runtime", "processors"
	p, err := ofTable(table, spec)
	if err == nil {
		p.chart.ValueLabel = design.Titled("mean_"+d.measure.name, "", d.measure.unit) + strings.TrimPrefix(p.chart.ValueLabel, "mean")
	}
	return p, err
}
