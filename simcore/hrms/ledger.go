package hrms

// A ledger is what became of the application in one run.
type ledger struct {
	grid             grid
	submit, deadline float64
	entries          []entry
	// heldWaiting is the processor-seconds that a baseline held at some sites while it waited for others.
	heldWaiting float64
	stopped     bool
}

// An entry is an interval at its time.
type entry struct {
	interval
	start float64
	// done is 1, or less for the interval that the horizon cuts.
	done float64
}

// add records an interval that starts before the deadline, and returns its end.
func (l *ledger) add(start float64, i interval) (end float64) {
	end = start + i.duration()
	done := 1.0
	if end > l.deadline {
		done = (l.deadline - start) / i.duration()
	}
	l.entries = append(l.entries, entry{i, start, done})
	return end
}

// start is the time of the first step, or the deadline if there was none.
func (l *ledger) start() float64 {
	if len(l.entries) == 0 {
		return l.deadline
	}
	return l.entries[0].start
}

func (l *ledger) end() float64 {
	if l.stopped {
		return l.deadline
	}
	last := l.entries[len(l.entries)-1]
	return last.start + last.duration()
}

// processorTime is equation 6: ς, the sum over intervals and sites of NC · N · τ.
func (l *ledger) processorTime() (sum float64) {
	for _, e := range l.entries {
		sum += l.grid.capacity(e.held) * e.duration() * e.done
	}
	return sum / l.grid.meanSpeed()
}

// meanProcessors is equation 7. It is NaN for an application that never ran.
// Equation 8 divides one run's ς by another's, so it is a paired ratio in the spec.
func meanProcessors(processorTime, execution float64) float64 { return processorTime / execution }

func (l *ledger) metrics(a *application) map[string]float64 {
	var work, communication, migration, paging, suspended, repartitions, reschedules float64
	previousEnd := l.start()
	for _, e := range l.entries {
		steps := e.steps * e.done
		work += steps * e.cost.Load
		communication += steps * e.cost.Communication
		paging += steps * e.cost.Paging
		migration += e.migration * e.done
		suspended += e.start - previousEnd
		previousEnd = e.start + e.duration()
		switch e.action {
		case rebalanced, repartitioned:
			repartitions++
		case rescheduled:
			reschedules++
		}
	}
	execution := l.end() - l.start()
	processorTime := l.processorTime()
	metrics := map[string]float64{
		"wait":               l.start() - l.submit,
		"execution":          execution,
		"response":           l.end() - l.submit,
		"processor_time":     processorTime,
		"mean_processors":    meanProcessors(processorTime, execution),
		"work":               work,
		"efficiency":         work * a.unitTime / l.grid.meanSpeed() / processorTime,
		"communication_time": communication,
		"migration_time":     migration,
		"paging_time":        paging,
		"suspended_time":     suspended + max(0, l.end()-previousEnd),
		"held_while_waiting": l.heldWaiting,
		"repartitions":       repartitions,
		"reschedules":        reschedules,
		"stopped":            0,
	}
	if l.stopped {
		metrics["stopped"] = 1
	}
	return metrics
}
