package replay

import (
	"math"
	"slices"

	"github.com/gridsweep/gridsweep/simcore"
	"github.com/gridsweep/gridsweep/simcore/internal/joblog"
	"github.com/gridsweep/gridsweep/workloads"
)

// loggedMetrics say what really happened, and how far a simulation is from it.
func loggedMetrics() []simcore.Metric {
	const whole, asItStands = "Where the log has starts: ", "For a log replayed as it stands: "
	return []simcore.Metric{
		{Name: "logged_mean_wait", Unit: "s", Doc: whole + "the mean wait that its jobs really had."},
		{Name: "logged_median_wait", Unit: "s", Doc: whole + "their median wait."},
		{
			Name: "logged_p95_wait", Label: "logged 95th percentile wait", Unit: "s",
			Doc: whole + "the 95th percentile of their waits.",
		},
		{
			Name: "wait_rank_correlation", Better: simcore.Higher,
			Doc: asItStands + "Spearman's correlation of each job's simulated and logged wait.",
		},
		{
			Name: "logged_queue_length", Unit: "jobs", Weight: "seconds", Aside: true,
			Doc: asItStands + "the jobs that really waited, between the first and last arrival.",
		},
		{
			Name: "ranked_wait", Better: simcore.Lower, Unit: "s", Weight: "jobs", Aside: true,
			Doc: asItStands + "the mean wait of the jobs with a logged start. Its series has their percentile in place of time.",
		},
		{Name: "logged_ranked_wait", Unit: "s", Weight: "jobs", Aside: true, Doc: "The same of their logged waits."},
	}
}

// logged is what a log's own starts tell.
type logged struct {
	// metrics is nil if the log has no starts.
	metrics map[string]float64
	// asItStands says that each job arrives as it did, so that its simulated start can be held against its logged one.
	asItStands bool
	// ranks has for each job its place among the logged waits. ranked is those waits by percentile.
	ranks  []float64
	ranked *simcore.Tally
}

// newLogged measures a log once in a sweep.
func newLogged(log joblog.Log, params simcore.Params, shared *simcore.Shared) (logged, error) {
	// Machines of several sizes may share the jobs.
	type key struct {
		first      *workloads.Job
		jobs       int
		asItStands bool
	}
	if _, isFile := params["trace"].File(); !isFile {
		return logged{}, nil
	}
	a := newAdjustments(params)
	asItStands := params["resample"].String() == "none" && !params["load"].IsSet() && !a.shakes() && !a.dependencies
	return simcore.Share(shared, key{&log.Jobs[0], len(log.Jobs), asItStands}, func() (logged, error) {
		return measureLog(log, asItStands), nil
	})
}

func measureLog(log joblog.Log, asItStands bool) logged {
	all := make([]float64, len(log.Jobs))
	waits := make([]float64, 0, len(log.Jobs))
	var wait mean
	for i := range log.Jobs {
		all[i] = log.Record(i).Wait
		if all[i] >= 0 {
			waits = append(waits, all[i])
			wait.add(all[i])
		}
	}
	if len(waits) == 0 {
		return logged{}
	}
	tails := map[string]float64{}
	addTails(tails, "wait", waits, len(waits), 0)
	l := logged{asItStands: asItStands, metrics: map[string]float64{
		"logged_mean_wait": wait.value(), "logged_median_wait": tails["median_wait"], "logged_p95_wait": tails["p95_wait"],
	}}
	if asItStands {
		l.ranks, l.ranked = rankWaits(all)
	}
	return l
}

// compare adds the log's own figures to a run's.
func (s *scenario) compare(result *simcore.Result, drawn sample, starts []float64) {
	for name, value := range s.logged.metrics {
		result.Metrics[name] = value
	}
	if !s.logged.asItStands {
		return
	}
	jobs := drawn.jobs
	first, last := jobs[0].Submit, jobs[len(jobs)-1].Submit
	queue := simcore.NewTally(s.start, s.end, s.bins)
	queue.Spread(first, last, 0, 1)
	waits := make([]float64, len(jobs))
	for i, job := range jobs {
		waits[i] = -1
		if logged := drawn.records[job.Record].Wait; logged >= 0 {
			waits[i] = starts[i] - job.Submit
			queue.Spread(job.Submit, min(job.Submit+logged, last), 1, 0)
		}
	}
	ranks, ranked := rankWaits(waits)
	result.Metrics["wait_rank_correlation"] = correlation(ranks, s.logged.ranks)
	result.AddSeries("logged_queue_length", queue)
	result.AddSeries("ranked_wait", ranked)
	result.AddSeries("logged_ranked_wait", s.logged.ranked)
}

// rankWaits gives each wait its rank, centred on 0, with equal waits sharing the mean of theirs. A negative
// wait is unknown, and gets 0, so that it adds nothing to a correlation. The tally has the waits by percentile.
func rankWaits(waits []float64) (ranks []float64, ranked *simcore.Tally) {
	order := orderOf(waits)
	n := float64(len(order))
	ranks = make([]float64, len(waits))
	ranked = simcore.NewTally(0, 100, 100)
	for from := 0; from < len(order); {
		wait, to := waits[order[from]], from+1
		for to < len(order) && waits[order[to]] == wait {
			to++
		}
		for _, job := range order[from:to] {
			ranks[job] = (float64(from+to) - n) / 2
		}
		ranked.Spread(100*float64(from)/n, 100*float64(to)/n, wait*n/100, n/100)
		from = to
	}
	return ranks, ranked
}

// orderOf lists the places of the numbers that are not negative, from the least. It sorts by radix,
// since a sort by comparison would take as long as the simulation. Such numbers are in the order of their bits.
func orderOf(values []float64) []int32 {
	const digitBits, digits = 11, 1 << 11
	order := make([]int32, 0, len(values))
	var used uint64
	for i, x := range values {
		if x >= 0 {
			order = append(order, int32(i))
			used |= math.Float64bits(x)
		}
	}
	spare := slices.Clone(order)
	for shift := 0; shift < 64; shift += digitBits {
		if used>>shift%digits == 0 {
			continue // as are the low digits of whole seconds
		}
		var starts [digits + 1]int32
		for _, i := range order {
			starts[1+math.Float64bits(math.Abs(values[i]))>>shift%digits]++
		}
		for digit := range digits {
			starts[digit+1] += starts[digit]
		}
		for _, i := range order {
			start := &starts[math.Float64bits(math.Abs(values[i]))>>shift%digits]
			spare[*start] = i
			*start++
		}
		order, spare = spare, order
	}
	return order
}

// correlation is Pearson's of numbers whose means are 0. It is NaN if either kind are all equal.
func correlation(x, y []float64) float64 {
	var xy, xx, yy float64
	for i := range x {
		xy += x[i] * y[i]
		xx += x[i] * x[i]
		yy += y[i] * y[i]
	}
	return xy / math.Sqrt(xx*yy)
}
