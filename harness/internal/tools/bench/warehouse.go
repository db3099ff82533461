package main

import (
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
)

// warehouseCosts measures whether cost follows the question, each at a size and at ten times it.
func (b *bench) warehouseCosts() error {
	for _, part := range []func() error{b.seriesCosts, b.jobCosts, b.grownCosts, b.manyExperiments, b.compareCosts} {
		if err := part(); err != nil {
			return err
		}
	}
	return nil
}

// withSeries has runs of 200 bins each.
func withSeries(replications int, sweep string) string {
	return fmt.Sprintf("study = 'mm1'\nreplications = %d\n%s", replications, sweep)
}

const fewCustomers = "[fixed]\ncustomers = 200\n"

// peak returns the most memory that any of the queries, or an export, takes.
func (b *bench) peak(queries ...string) (memory float64, err error) {
	for _, query := range queries {
		c, err := b.sql(query)
		if err != nil {
			return 0, err
		}
		memory = max(memory, c.memory)
	}
	export, err := measure(b.gridsweep, "export", "-w", b.warehouse())
	return max(memory, export.memory), err
}

func (b *bench) seriesCosts() error {
	var sweeps [2]cost
	var memory [2]float64
	for i, runs := range []int{10_000, 100_000} {
		var err error
		sweeps[i], err = b.sweep(withSeries(runs, fewCustomers))
		if err != nil {
			return err
		}
		memory[i], err = b.peak(
			"select count(*) from series", "select avg(mean_wait) from b_steady",
			"select run_id, sum(value * weight) / sum(weight) from series join b using (run_id) where value > mean_wait group by all",
			"from series order by value limit 1 offset 1000000", "select median(value) from series",
			"select max(place) from (select row_number() over (order by value, time) as place from series)")
		if err != nil {
			return err
		}
	}
	b.row("10,000 and 100,000 runs with series", "%.1f and %.1f CPU-s, %.1f times",
		sweeps[0].cpu, sweeps[1].cpu, sweeps[1].cpu/sweeps[0].cpu)
	b.row("Their `series`, `NAME_steady` and `export`", "%.0f and %.0f MB", memory[0], memory[1])
	run, err := b.sql("select run_id from b limit 1")
	if err != nil {
		return err
	}
	var filtered [3]cost
	for i, filter := range []string{"true", "run_id = '" + strings.Fields(run.output)[1] + "'", "metric = 'none'"} {
		filtered[i], err = b.sql("select avg(value) from series where " + filter)
		if err != nil {
			return err
		}
	}
	b.row("All their series; one run's; a metric that has none", "%.2f; %.2f; %.2f CPU-s",
		filtered[0].cpu, filtered[1].cpu, filtered[2].cpu)
	return nil
}

func (b *bench) jobCosts() error {
	var memory [2]float64
	for i, runs := range []int{10_000, 100_000} {
		_, err := b.sweep(fmt.Sprintf("study = 'replay'\nreplications = %d\nrecord = ['jobs']\n[fixed]\njobs = 20", runs))
		if err != nil {
			return err
		}
		memory[i], err = b.peak("select policy, median(start - submit) from jobs join b using (run_id) group by all")
		if err != nil {
			return err
		}
	}
	b.row("`jobs` and `export` at 10,000 and 100,000 runs", "%.0f and %.0f MB", memory[0], memory[1])
	var filtered [2]cost
	for i, filter := range []string{"true", "metric = 'mean_wait'"} {
		var err error
		filtered[i], err = b.sql("select avg(value) from series where " + filter)
		if err != nil {
			return err
		}
	}
	b.row("All four metrics of their series; one", "%.2f; %.2f CPU-s", filtered[0].cpu, filtered[1].cpu)
	return nil
}

// grownCosts compares the analysis of a sweep in one piece with that of the same runs in other orders.
func (b *bench) grownCosts() error {
	for _, levels := range []int{33, 330} {
		loads := fmt.Sprintf("utilization = {from = 0.1, to = 0.9, count = %d}\n", levels)
		sizes := func(count int) string { return fmt.Sprintf("customers = {from = 200, to = %d, step = 1}\n", 199+count) }
		whole := withSeries(8, "[sweep]\n"+loads+sizes(8))
		var byLevel, byReplication []string
		for step := 1; step <= 8; step++ {
			byLevel = append(byLevel, withSeries(8, "[sweep]\n"+loads+sizes(step)))
			byReplication = append(byReplication, withSeries(step, "[sweep]\n"+loads+sizes(8)))
		}
		var seconds []float64
		for _, specs := range [][]string{{whole}, byLevel, byReplication, {withSeries(8, "[sweep]\n"+sizes(8)+loads), whole}} {
			c, err := b.analysisAfter(specs)
			if err != nil {
				return err
			}
			seconds = append(seconds, c.cpu)
		}
		b.row(fmt.Sprintf("Analysis of %d runs grown by levels; by replications; with axes swapped", 64*levels),
			"%.1f; %.1f; %.1f times its %.1f CPU-s", seconds[1]/seconds[0], seconds[2]/seconds[0], seconds[3]/seconds[0], seconds[0])
	}
	return nil
}

// analysisAfter runs specs in turn in one warehouse, and measures deriving the last one's summary anew.
func (b *bench) analysisAfter(specs []string) (cost, error) {
	_, err := b.sweep(specs[0])
	for _, spec := range specs[1:] {
		if err == nil {
			err = os.WriteFile(filepath.Join(b.scratch, "b.toml"), []byte(spec), 0o666)
		}
		if err == nil {
			_, err = b.again()
		}
	}
	if err == nil {
		err = os.RemoveAll(filepath.Join(b.warehouse(), "derived"))
	}
	if err != nil {
		return cost{}, err
	}
	return b.again()
}

func (b *bench) manyExperiments() error {
	const spec = "study = 'replay'\nseed = %d\nreplications = 2\n[fixed]\njobs = 100\n[sweep]\npolicy = ['fcfs', 'easy']"
	if _, err := b.sweep(fmt.Sprintf(spec, 1)); err != nil {
		return err
	}
	var seconds []float64
	made := 1
	for _, experiments := range []int{1, 20, 200} {
		arguments := []string{}
		for ; made < experiments; made++ {
			path := filepath.Join(b.scratch, "e"+strconv.Itoa(made)+".toml")
			if err := os.WriteFile(path, fmt.Appendf(nil, spec, made+1), 0o666); err != nil {
				return err
			}
			arguments = append(arguments, path)
		}
		if _, err := b.again(arguments...); err != nil {
			return err
		}
		c, err := best(3, func() (cost, error) { return b.sql("select policy, avg(mean_wait) from b group by all") })
		if err != nil {
			return err
		}
		seconds = append(seconds, c.cpu)
	}
	tables, err := b.sql("show tables")
	b.row("A query of one experiment among 1, 20 and 200; `show tables`", "%.2f, %.2f and %.2f; %.2f CPU-s",
		seconds[0], seconds[1], seconds[2], tables.cpu)
	return err
}

func (b *bench) compareCosts() error {
	var seconds [2]float64
	for i, levels := range []int{200, 2000} {
		_, err := b.sweep(withSeries(4, fmt.Sprintf("[sweep]\ncustomers = {from = 200, to = %d, step = 1}", 199+levels)))
		if err != nil {
			return err
		}
		c, err := measure(b.gridsweep, "compare", "b", "--baseline", "customers=200", "--no-plots", "-w", b.warehouse())
		if err != nil {
			return err
		}
		seconds[i] = c.cpu
	}
	b.row("`compare` of 200 and 2,000 levels", "%.2f and %.2f CPU-s", seconds[0], seconds[1])
	return nil
}
