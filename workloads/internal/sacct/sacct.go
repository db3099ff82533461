// Package sacct reads the jobs in the output of Slurm's sacct, as it was written or as another program saved it again.
//
// A row is a job, a step of one, or a repeat of a row above. A job's own row has all but
// its used memory, which comes from its steps. steps.go tells the three apart.
package sacct

import (
	"cmp"
	"fmt"
	"math"
	"strings"

	"github.com/gridsweep/gridsweep/workloads/internal/entry"
	"github.com/gridsweep/gridsweep/workloads/internal/table"
	"github.com/gridsweep/gridsweep/workloads/plural"
)

// Command gives every column that is read.
const Command = "sacct --allusers --duplicates --parsable2 --starttime=now-90days --format=" +
	"JobID,JobIDRaw,Cluster,JobName,User,Group,Account,QOS,Partition,State,Submit,Eligible,Start,End,Elapsed,Timelimit," +
	"AllocCPUS,NNodes,NTasks,ReqMem,MaxRSS,ReqTRES,AllocTRES,Constraints,NodeList > jobs.txt"

// Check names the columns that a replay cannot do without.
func Check(h *table.Header) error {
	if h.Fault() != nil {
		return h.Fault()
	}
	var missing []string
	need := func(name string, present bool) {
		if !present {
			missing = append(missing, name)
		}
	}
	need("Submit", h.Has(table.Submit))
	need("Elapsed", h.HasRuntime())
	need("AllocCPUS", h.Has(table.Processors) || h.Has(table.RequestedProcessors) || h.Has(table.AllocTRES) ||
		h.Has(table.ReqTRES))
	need("JobID", h.Has(table.ID))
	if missing == nil {
		return nil
	}
	return fmt.Errorf("this sacct output has no column %s; run: %s", strings.Join(missing, " or "), Command)
}

type dialect struct {
	log *entry.Log
	// hasBareIDs says that some id has no decimal point, so no program has taken the whole column for real numbers.
	hasBareIDs bool
	clusters   map[string]bool

	// jobs has the last job of each id, and previous the last of all.
	jobs     map[jobKey]*job
	previous *job
	// early has the memory of steps that came before their job.
	early map[jobKey]float64
	// doubtful counts the rows that were taken for jobs and could be steps.
	doubtful int
}

// A jobKey is an id, which is unique only within a cluster.
type jobKey struct{ cluster, id string }

// A job is what later rows need to know of one above.
type job struct {
	key           jobKey
	index         int
	submit, start string // as written
	user, name    string
	// from and until are times at which it was certainly in the system.
	from, until, processors float64
	unfinished              bool
	// earlier is the job before it with the same id, such as its try before a requeue.
	earlier *job
}

// New returns the dialect, for one log.
func New(log *entry.Log) table.Dialect {
	return &dialect{log: log, clusters: map[string]bool{}, jobs: map[jobKey]*job{}, early: map[jobKey]float64{}}
}

func (d *dialect) Observe(row *table.Row) {
	id := row.Text(table.ID)
	d.hasBareIDs = d.hasBareIDs || id != "" && id[0] >= '0' && id[0] <= '9' && !strings.ContainsAny(id, ".,")
	if cluster := row.Text(table.Cluster); cluster != "" {
		d.clusters[cluster] = true
	}
}

func (d *dialect) Take(row *table.Row) error {
	id := d.readID(row)
	if id.isStep {
		return d.takeStep(row, id.key)
	}
	e := d.entry(row)
	if row.Failure != nil {
		return d.log.Reject(row.Line, row.Failure)
	}
	e.ID = id.key.id
	if parent := d.parentOf(row, &e, id); parent != nil {
		return d.takeStep(row, parent.key)
	}
	if original := d.originalOf(row, &e, id); original != nil {
		return d.takeRepeat(row, &e, original)
	}
	return d.takeJob(row, &e, id.key)
}

func (d *dialect) takeJob(row *table.Row, e *entry.Entry, key jobKey) error {
	index, err := d.log.Add(row.Line, e)
	if index < 0 {
		return err
	}
	d.previous = &job{
		key: key, index: index, submit: row.Text(table.Submit), start: row.Text(table.Start),
		user: e.User, name: e.Executable, from: row.Time(table.Submit),
		until:      entry.Positive(e.End, e.Start+e.Runtime, e.Submit+e.Runtime),
		processors: e.Processors, unfinished: e.Unfinished, earlier: d.jobs[key],
	}
	d.jobs[key] = d.previous
	d.log.Store.RaiseMemory(index, d.early[key])
	delete(d.early, key)
	return nil
}

// takeRepeat counts a job once. Of two queries the later may have seen it end.
func (d *dialect) takeRepeat(row *table.Row, e *entry.Entry, original *job) error {
	d.previous = original
	if original.unfinished && !e.Unfinished {
		original.unfinished = false
		return d.log.Conclude(row.Line, original.index, e)
	}
	d.log.Repeats++
	return nil
}

// takeStep takes only memory from a step. MaxRSS is that of its largest task.
func (d *dialect) takeStep(row *table.Row, of jobKey) error {
	kb, tasks := largestTask(row), row.Amount(table.Tasks)
	if row.Failure != nil {
		return d.log.Reject(row.Line, row.Failure)
	}
	d.log.Steps++
	if tasks > 1 {
		kb *= tasks
	}
	if parent := d.jobs[of]; parent != nil {
		d.log.Store.RaiseMemory(parent.index, kb)
	} else if !math.IsNaN(kb) {
		d.early[of] = max(d.early[of], kb)
	}
	return nil
}

func (d *dialect) Finish(*table.Header) error {
	if len(d.clusters) > 1 {
		d.log.Warn("the log holds %d clusters, whose jobs are all given to one machine; sacct --clusters picks one",
			len(d.clusters))
	}
	if d.doubtful > 0 {
		d.log.Warn("%s an id that was cut short; such a row is taken for a job though it could be a step; "+
			"use sacct --parsable2", plural.Phrase(d.doubtful, "row has", "rows have"))
	}
	return nil
}

// entry reads a job's own row.
func (d *dialect) entry(row *table.Row) entry.Entry {
	e := row.Entry()
	held, asked := row.Resources(table.AllocTRES), row.Resources(table.ReqTRES)
	if math.IsNaN(e.Processors) {
		e.Processors = entry.Positive(held.CPUs)
	}
	if math.IsNaN(e.Processors) && !(e.RequestedProcessors > 0) {
		e.Processors = entry.Positive(asked.CPUs)
	}
	if requested := entry.Positive(e.RequestedProcessors, asked.CPUs); requested < e.Processors {
		e.AskedProcessors = requested
	}
	// A job's size is what it held, which on exclusive nodes is far more than it asked for.
	if e.Processors > 0 && e.RequestedProcessors > 0 && e.RequestedProcessors != e.Processors &&
		!row.IsChosen(table.RequestedProcessors) {
		e.RequestedProcessors = math.NaN()
	}
	size := entry.Positive(e.RequestedProcessors, e.Processors)
	e.Nodes = entry.Positive(e.Nodes, held.Nodes, asked.Nodes)
	nodes := entry.Positive(e.Nodes, 1)
	e.HeldMemory = entry.Positive(e.HeldMemory, held.Memory, asked.Memory)
	e.UsedMemory = row.Memory(table.UsedMemory)
	if row.Is(table.UsedMemory, "maxrss") {
		e.UsedMemory = largestTask(row) / size
	}
	if row.Is(table.RequestedMemory, "reqmem") {
		e.RequestedMemory = reqMem(row, size, nodes)
		e.AsksAllMemory = row.Text(table.RequestedMemory) == "0n"
	} else {
		e.RequestedMemory = row.Memory(table.RequestedMemory)
	}
	if memory := entry.Positive(asked.Memory, e.HeldMemory); memory > 0 && math.IsNaN(e.RequestedMemory) {
		e.RequestedMemory = memory / size
	}

	// AllocGRES counts for the whole job, and ReqGRES for each node unless it says otherwise.
	heldGRES, askedGRES := row.GenericResources(table.AllocGRES), row.GenericResources(table.ReqGRES)
	if !strings.HasPrefix(row.Text(table.ReqGRES), "PER_JOB:") {
		askedGRES.GPUs *= nodes
	}
	e.GPUs = entry.Positive(e.GPUs, held.GPUs, heldGRES.GPUs, asked.GPUs, askedGRES.GPUs)
	e.GPUType = cmp.Or(asked.GPUType, askedGRES.GPUType)
	e.Unfinished = e.Unfinished || strings.EqualFold(row.Text(table.End), "unknown")
	return e
}

// largestTask reads MaxRSS, which is in bytes if it has no suffix.
func largestTask(row *table.Row) float64 {
	if !row.Is(table.UsedMemory, "maxrss") {
		return row.Memory(table.UsedMemory)
	}
	return row.Parse(table.UsedMemory, func(text string) (float64, error) { return row.Kilobytes(text, 1.0/1024) })
}

// reqMem reads Slurm's two styles as KB for each processor: up to version 20.11 a
// suffix says per CPU or per node, and later it is the job's total.
func reqMem(row *table.Row, processors, nodes float64) float64 {
	return row.Parse(table.RequestedMemory, func(text string) (float64, error) {
		// Some versions leak the flag for "per CPU", 2^31, into a count of MB.
		const perCPUFlag = 1 << 31 * 1024
		kb, err := row.Kilobytes(strings.TrimRight(text, "cn?"), 1024)
		switch last := text[len(text)-1]; {
		case !(kb > 0):
			return math.NaN(), err
		case kb >= perCPUFlag && kb < 2*perCPUFlag:
			return kb - perCPUFlag, nil
		case last == 'c':
			return kb, nil
		case last == 'n':
			return kb * nodes / processors, nil
		}
		return kb / processors, nil
	})
}
