package server

import (
	"net/http"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promhttp"

	"github.com/gridsweep/gridsweep/harness/internal/executor/sweep"
	"github.com/gridsweep/gridsweep/harness/internal/executor/watch"
)

// metrics stands in for the paper's MonALISA. Tasks are counted and not labelled, since a sweep may have thousands.
func (s *server) metrics() http.Handler {
	registry := prometheus.NewRegistry()
	registry.MustRegister(collector{s.cache})
	return promhttp.HandlerFor(registry, promhttp.HandlerOpts{})
}

type collector struct{ cache *cache }

// Describe sends nothing, which lets the metrics come and go with the sweeps.
func (collector) Describe(chan<- *prometheus.Desc) {}

func (c collector) Collect(out chan<- prometheus.Metric) {
	now := c.cache.get()
	for _, folder := range now.current {
		collect(now.views[folder], func(name, help string, value float64, label ...string) {
			labels := prometheus.Labels{"sweep": folder.Name(), "experiment": folder.Experiment}
			if len(label) == 2 {
				labels[label[0]] = label[1]
			}
			// A name that is not text is left out.
			described := prometheus.NewDesc("gridsweep_"+name, help, nil, labels)
			if metric, err := prometheus.NewConstMetric(described, prometheus.GaugeValue, value); err == nil {
				out <- metric
			}
		})
	}
}

func oneIf(holds bool) float64 {
	if holds {
		return 1
	}
	return 0
}

func collect(view *watch.View, gauge func(name, help string, value float64, label ...string)) {
	row := view.Sweep
	tasks := map[sweep.Phase]float64{}
	for _, task := range view.Tasks {
		tasks[task.State]++
	}
	for _, phase := range sweep.Phases() {
		gauge("sweep_state", "1 for the sweep's state, and 0 for the others.", oneIf(phase == row.State), "state", string(phase))
		gauge("tasks", "Tasks in each state.", tasks[phase], "state", string(phase))
	}
	for state, count := range map[string]int{"finished": row.Finished, "failed": row.Failed, "left": row.Runs - row.Finished - row.Failed} {
		gauge("runs", "Runs that have finished, have failed, or are left.", float64(count), "state", state)
	}
	gauge("elapsed_seconds", "Time since the first task started.", row.Elapsed)
	gauge("cpu_seconds", "CPU time used.", row.CPU)
	gauge("read_bytes", "Bytes read.", float64(row.Read))
	gauge("written_bytes", "Bytes written.", float64(row.Written))
	gauge("memory_bytes", "The most memory that one task has used.", float64(row.Memory))
	if row.Left != nil {
		gauge("left_seconds", "Estimated time until the sweep ends.", *row.Left)
	}
	for _, site := range view.Sites {
		gauge("site_cost", "What the sweep has spent at a site.", site.Cost, "site", site.Site)
		gauge("site_up", "0 while a site can take no work.", oneIf(site.Trouble == ""), "site", site.Site)
	}
}
