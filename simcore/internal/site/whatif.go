package site

import (
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/gridsweep/gridsweep/simcore"
	"github.com/gridsweep/gridsweep/simcore/internal/joblog"
	"github.com/gridsweep/gridsweep/simcore/internal/machine"
)

// applyScale multiplies the number of nodes of every kind. What rounding takes from one kind
// goes to the next, so that a machine of many small groups grows by the share that was asked for.
func applyScale(m *machine.Machine, params simcore.Params) error {
	scale := params["machine_scale"].Float()
	if scale == 1 {
		return nil
	}
	counts := map[string]int{}
	var kinds []string
	for i := range m.Nodes {
		kind := kindOf(&m.Nodes[i])
		if counts[kind] == 0 {
			kinds = append(kinds, kind)
		}
		counts[kind]++
	}
	before, after := 0, 0
	for _, kind := range kinds {
		before += counts[kind]
		// A kind keeps a node, so that its jobs can still run.
		count := max(1, int(math.Round(float64(before)*scale))-after)
		after += count
		if count == counts[kind] {
			continue
		}
		nodes := m.NewSet()
		for i := range m.Nodes {
			if kindOf(&m.Nodes[i]) == kind {
				nodes.Add(i)
			}
		}
		if err := m.Resize(nodes, count); err != nil {
			return simcore.Errorf("machine_scale", "%v", err)
		}
	}
	return nil
}

// kindOf is the same for the nodes of a group that can run the same jobs.
func kindOf(node *machine.Node) string {
	return fmt.Sprint(node.Group, node.Has, node.GPUTypes, node.Features, slices.Sorted(slices.Values(node.Partitions)))
}

// A reassignment is an item of the parameter reassign. What it leaves out holds for every job.
type reassignment struct {
	To            string   `json:"to"`
	From          string   `json:"from"`
	User          string   `json:"user"`
	Account       string   `json:"account"`
	QOS           string   `json:"qos"`
	MinProcessors int      `json:"min_processors"`
	MaxProcessors *int     `json:"max_processors"`
	MaxTime       *float64 `json:"max_time"`
	Share         *float64 `json:"share"`

	// These count the jobs that it describes, those of them that its share takes, and those that then fit.
	described, taken, moved int
}

func (r *reassignment) check(m *machine.Machine) error {
	switch {
	case m.TakesAnyPartition:
		return errors.New("the machine has no partitions; give machine or partitions")
	case r.To == "":
		return errors.New("each item needs the partition that its jobs go to")
	case m.PartitionNamed(r.To) < 0:
		return fmt.Errorf("the machine has no partition %q", r.To)
	case isOutside(r.Share, 0, 1):
		return errors.New("share must be from 0 to 1")
	}
	return nil
}

// describes reports whether a job, which is in a partition, meets all the item's conditions.
func (r *reassignment) describes(log joblog.Log, i int, partition string) bool {
	is := func(wanted, name string) bool { return wanted == "" || wanted == name }
	job, detail := &log.Jobs[i], detailOf(log, i)
	hasNames := is(r.From, partition) && is(r.User, detail.User) && is(r.Account, detail.Account) && is(r.QOS, detail.QOS)
	hasSize := job.Size >= r.MinProcessors && (r.MaxProcessors == nil || job.Size <= *r.MaxProcessors)
	return partition != r.To && hasNames && hasSize && (r.MaxTime == nil || job.Estimate <= *r.MaxTime)
}

// takesNext counts a job that the item describes, and spreads its share evenly over them.
func (r *reassignment) takesNext() bool {
	r.described++
	if r.Share != nil && float64(r.taken+1) > *r.Share*float64(r.described)+1e-9 {
		return false
	}
	r.taken++
	return true
}

// reassign makes some jobs ask for another partition than the log's. A job that could never run there stays.
func (f *Fitting) reassign(params simcore.Params) error {
	if !params["reassign"].IsSet() {
		return nil
	}
	var items []reassignment
	if err := params.Decode("reassign", &items); err != nil {
		return err
	}
	for i := range items {
		if err := items[i].check(f.Machine); err != nil {
			return simcore.Errorf("reassign", "item %d: %v", i+1, err)
		}
	}
	logged, matcher := f.ask, machine.NewMatcher(f.Machine)
	targets := map[int]string{}
	for job := range f.log.Jobs {
		ask := logged(f.log, job, f.Machine)
		partition := ask.Partition
		if request, err := matcher.Match(ask); err == nil {
			partition = f.Machine.Partitions[request.Partition].Name
		}
		i := slices.IndexFunc(items, func(r reassignment) bool { return r.describes(f.log, job, partition) })
		if i < 0 || !items[i].takesNext() {
			continue
		}
		ask.Partition = items[i].To
		if _, err := matcher.Match(ask); err == nil {
			targets[job] = ask.Partition
			items[i].moved++
		}
	}
	for i, item := range items {
		if item.described == 0 {
			return simcore.Errorf("reassign", "item %d describes no job of %s outside the partition %s", i+1, params["trace"], item.To)
		}
		note := fmt.Sprintf("reassign moves %d of %d jobs to %s", item.moved, len(f.log.Jobs), item.To)
		if item.moved < item.taken {
			note += fmt.Sprintf(", and leaves %d that could never run there", item.taken-item.moved)
		}
		f.Notes = append(f.Notes, note)
	}
	f.ask = func(log joblog.Log, job int, m *machine.Machine) machine.Ask {
		ask := logged(log, job, m)
		if target, isMoved := targets[job]; isMoved {
			ask.Partition = target
		}
		return ask
	}
	return nil
}
