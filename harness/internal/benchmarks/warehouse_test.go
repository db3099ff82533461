package benchmarks

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"
)

// withSeries has runs of 200 bins each.
func withSeries(replications int, sweep string) string {
	return fmt.Sprintf("study = 'mm1'\nreplications = %d\n%s", replications, sweep)
}

// reportPeak reports the most memory that any of the queries, or an export, takes.
func (p program) reportPeak(queries ...string) {
	memory := p.call("export").memory
	for _, query := range queries {
		memory = max(memory, p.sql(query).memory)
	}
	p.ReportMetric(memory, "query-MB")
}

// reportSeries reports the time to read the series that pass a filter, and to do so for a CSV, which sorts them.
func (p program) reportSeries(name, filter string) {
	query := "select avg(value) from series where " + filter
	p.ReportMetric(p.call("sql", query).cpu, name+"-cpu-s")
	p.ReportMetric(p.sql(query).cpu, name+"-csv-cpu-s")
}

func BenchmarkWarehouseSeries(b *testing.B) {
	atTwoSizes(b, 10_000, func(p program, runs int) {
		p.ReportMetric(p.sweep(withSeries(runs, "[fixed]\ncustomers = 200\n")).cpu, "sweep-cpu-s")
		p.reportPeak(
			"select count(*) from series", "select avg(mean_wait) from b_steady",
			"select run_id, sum(value * weight) / sum(weight) from series join b using (run_id) where value > mean_wait group by all",
			"from series order by value limit 1 offset 1000000", "select median(value) from series",
			"select max(place) from (select row_number() over (order by value, time) as place from series)")
		id := strings.Fields(p.sql("select run_id from b limit 1").output)[1]
		p.reportSeries("all", "true")
		p.reportSeries("one-run", "run_id = '"+id+"'")
	})
}

func BenchmarkWarehouseJobs(b *testing.B) {
	atTwoSizes(b, 10_000, func(p program, runs int) {
		p.sweep(fmt.Sprintf("study = 'replay'\nreplications = %d\nrecord = ['jobs']\n[fixed]\njobs = 20", runs))
		p.reportPeak("select policy, median(start - submit) from jobs join b using (run_id) group by all")
		p.reportSeries("all", "true")
		p.reportSeries("one-metric", "metric = 'mean_wait'")
	})
}

// BenchmarkWarehouseGrown compares the analysis of a sweep made in one piece with that of the same runs made in other orders.
func BenchmarkWarehouseGrown(b *testing.B) {
	atTwoSizes(b, 33, func(p program, levels int) {
		loads := fmt.Sprintf("utilization = {from = 0.1, to = 0.9, count = %d}\n", levels)
		sizes := func(count int) string { return fmt.Sprintf("customers = {from = 200, to = %d, step = 1}\n", 199+count) }
		whole := withSeries(8, "[sweep]\n"+loads+sizes(8))
		var byLevel, byReplication []string
		for step := 1; step <= 8; step++ {
			byLevel = append(byLevel, withSeries(8, "[sweep]\n"+loads+sizes(step)))
			byReplication = append(byReplication, withSeries(step, "[sweep]\n"+loads+sizes(8)))
		}
		p.ReportMetric(p.analysisAfter(whole), "whole-cpu-s")
		p.ReportMetric(p.analysisAfter(byLevel...), "by-level-cpu-s")
		p.ReportMetric(p.analysisAfter(byReplication...), "by-replication-cpu-s")
		p.ReportMetric(p.analysisAfter(withSeries(8, "[sweep]\n"+sizes(8)+loads), whole), "swapped-cpu-s")
	})
}

// analysisAfter runs specs in turn in one warehouse, and returns the CPU time to derive the last one's summary anew.
func (p program) analysisAfter(specs ...string) float64 {
	p.remove(p.warehouse())
	for _, spec := range specs {
		p.run(spec)
	}
	p.remove(filepath.Join(p.warehouse(), "derived"))
	return p.run(specs[len(specs)-1]).cpu
}

func BenchmarkWarehouseOfManyExperiments(b *testing.B) {
	const spec = "study = 'replay'\nseed = %d\nreplications = 2\n[fixed]\njobs = 100\n[sweep]\npolicy = ['fcfs', 'easy']"
	atTwoSizes(b, 20, func(p program, experiments int) {
		var others []string
		for seed := 2; seed <= experiments; seed++ {
			others = append(others, p.write(fmt.Sprintf("e%d.toml", seed), fmt.Sprintf(spec, seed)))
		}
		p.sweep(fmt.Sprintf(spec, 1), others...)
		p.ReportMetric(fastest(3, func() cost { return p.sql("select policy, avg(mean_wait) from b group by all") }).cpu, "query-cpu-s")
		p.ReportMetric(p.sql("show tables").cpu, "show-tables-cpu-s")
	})
}

func BenchmarkCompare(b *testing.B) {
	atTwoSizes(b, 200, func(p program, levels int) {
		p.sweep(withSeries(4, fmt.Sprintf("[sweep]\ncustomers = {from = 200, to = %d, step = 1}", 199+levels)))
		p.report(p.call("compare", "b", "--baseline", "customers=200", "--no-plots"))
	})
}
