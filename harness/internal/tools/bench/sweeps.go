package main

import "fmt"

func (b *bench) workers() error {
	for _, sweep := range []struct{ name, spec string }{
		{"mm1", "study = 'mm1'\nreplications = 400\n[fixed]\ncustomers = 200_000"},
		{"KTH-SP2", resampled(b.logPath("KTH-SP2-1996-2"), 1000)},
	} {
		var walls [2]float64
		for i := range walls {
			c, err := best(2, func() (cost, error) { return b.sweep(sweep.spec, "--workers", fmt.Sprint(i+1)) })
			walls[i] = c.wall
			if err != nil {
				return err
			}
		}
		b.row("Two workers against one, "+sweep.name, "%.2f times", walls[0]/walls[1])
	}
	return nil
}

// hundredLoads has 100 scenarios.
func hundredLoads(runs, customers int) string {
	const loads = "[sweep]\nutilization = {from = 0.005, to = 0.5, count = 100}"
	return fmt.Sprintf("study = 'mm1'\nreplications = %d\n[fixed]\ncustomers = %d\n%s", runs/100, customers, loads)
}

// trivial has runs that do next to nothing.
func trivial(runs int) string { return hundredLoads(runs, 1) }

func (b *bench) harness() error {
	million, err := b.sweep(trivial(1_000_000))
	if err != nil {
		return err
	}
	b.row("Harness and storage, a million trivial runs", "%.0f µs of CPU, %.0f MB", million.cpu, million.memory)
	tenth, err := b.sweep(trivial(100_000))
	if err != nil {
		return err
	}
	b.row("Ten times the runs", "%.1f times", million.cpu/tenth.cpu)
	// These runs have full series.
	if _, err := b.sweep(hundredLoads(100_000, 200)); err != nil {
		return err
	}
	idle, err := best(3, func() (cost, error) { return b.again() })
	if err != nil {
		return err
	}
	query, err := best(3, func() (cost, error) { return b.sql("select utilization, avg(mean_wait) from b group by utilization") })
	if err == nil {
		b.row("A finished sweep of 100,000 runs: run again; GROUP BY", "%.2f s; %.2f s", idle.wall, query.wall)
	}
	return err
}

func (b *bench) scale() error {
	var costs [2]cost
	for i, jobs := range []string{"500000", "5000000"} {
		path := b.scratch + "/long.swf"
		if _, err := measure(b.gridsweep, "trace", "generate", "--jobs", jobs, "--load", "0.8", "--output", path); err != nil {
			return err
		}
		var err error
		costs[i], err = best(2, func() (cost, error) { return b.sweep(fmt.Sprintf("study = 'replay'\n[fixed]\ntrace = %q\n", path)) })
		if err != nil {
			return err
		}
	}
	b.row("Ten times the jobs, to 5 million", "%.1f times, %.1f CPU-s; %.0f MB against %.0f",
		costs[1].cpu/costs[0].cpu, costs[1].cpu, costs[1].memory, costs[0].memory)
	return nil
}
