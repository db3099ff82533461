package site

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/gridsweep/gridsweep/simcore"
	"github.com/gridsweep/gridsweep/simcore/internal/machine"
	"github.com/gridsweep/gridsweep/simcore/internal/slurm"
)

// A groupSpec is an item of the parameter nodes. What it leaves out stays as the file has it.
type groupSpec struct {
	Name      string    `json:"name"`
	Count     *int      `json:"count"`
	Cores     *int      `json:"cores"`
	Memory    *float64  `json:"memory"`
	GPUs      *int      `json:"gpus"`
	Features  *[]string `json:"features"`
	Weight    *int      `json:"weight"`
	IdleWatts *float64  `json:"idle_watts"`
	BusyWatts *float64  `json:"busy_watts"`
	GPUWatts  *float64  `json:"gpu_watts"`
	// Partitions are those of the file that the nodes are in.
	Partitions *[]string `json:"partitions"`
}

func isOutside[T int | float64](x *T, low, high T) bool { return x != nil && (*x < low || *x > high) }

// assign copies a value that the spec gives, and leaves alone one that it does not.
func assign[T any](to, from *T) {
	if from != nil {
		*to = *from
	}
}

func (g *groupSpec) check() error {
	switch {
	case g.Name == "":
		return errors.New("each group needs a name")
	case isOutside(g.Count, 0, machine.MaxNodes):
		return fmt.Errorf("count must be from 0 to %d", machine.MaxNodes)
	case isOutside(g.Cores, 1, slurm.MaxCores):
		return fmt.Errorf("cores must be from 1 to %d", slurm.MaxCores)
	case isOutside(g.GPUs, 0, slurm.MaxGPUs):
		return fmt.Errorf("gpus must be from 0 to %d", slurm.MaxGPUs)
	case isOutside(g.Memory, 1, slurm.MaxMemoryMB):
		return fmt.Errorf("memory is in MB, and must be from 1 to %.0f", slurm.MaxMemoryMB)
	case isOutside(g.IdleWatts, 0, 1e9), isOutside(g.BusyWatts, 0, 1e9), isOutside(g.GPUWatts, 0, 1e9):
		return errors.New("watts must be from 0 to 1e9")
	}
	return nil
}

// itemError blames an item of a parameter that is a list, by its name if it has one.
func itemError(param, name string, err error) error {
	return simcore.Errorf(param, "%s", strings.TrimPrefix(name+": "+err.Error(), ": "))
}

func applyNodes(m *machine.Machine, params simcore.Params) error {
	if !params["nodes"].IsSet() {
		return nil
	}
	var groups []groupSpec
	if err := params.Decode("nodes", &groups); err != nil {
		return err
	}
	for _, g := range groups {
		err := g.check()
		if err == nil {
			err = g.apply(m, params["partitions"].IsSet())
		}
		if err != nil {
			return itemError("nodes", g.Name, err)
		}
	}
	return nil
}

// apply changes the nodes of that name, or adds a group.
func (g *groupSpec) apply(m *machine.Machine, partitionsFollow bool) error {
	nodes, unknown := m.Select(g.Name)
	if unknown != nil {
		switch {
		case g.Cores == nil && len(m.Nodes) > 0:
			return fmt.Errorf("%w; a new group needs cores", unknown)
		case g.Cores == nil:
			return errors.New("a group needs cores")
		case len(m.Partitions) > 0 && g.Partitions == nil && !partitionsFollow:
			return errors.New("a new group needs the partitions that it is in")
		}
		nodes = m.AddGroup(g.Name)
	}
	var partitions []int
	for _, name := range *cmp.Or(g.Partitions, new([]string)) {
		if m.PartitionNamed(name) < 0 {
			return fmt.Errorf("the machine's file has no partition %q; the parameter partitions makes new ones", name)
		}
		partitions = append(partitions, m.PartitionNamed(name))
	}
	for i := range nodes.All() {
		node := &m.Nodes[i]
		g.change(node)
		if g.Partitions != nil {
			node.Partitions = slices.Compact(slices.Sorted(slices.Values(partitions)))
		}
		if node.BusyWatts < node.IdleWatts {
			return errors.New("busy_watts is what a node draws with everything held, and cannot be below idle_watts")
		}
		if node.GPUWatts != nil && (node.Has.GPUs == 0 || node.IdleWatts+*node.GPUWatts*float64(node.Has.GPUs) > node.BusyWatts) {
			return errors.New("gpu_watts is what each held GPU adds, so it needs gpus, and busy_watts must include it for them all")
		}
	}
	if g.Count == nil {
		return nil
	}
	return m.Resize(nodes, *g.Count)
}

func (g *groupSpec) change(node *machine.Node) {
	if g.Cores != nil {
		node.Has.Cores = int32(*g.Cores)
	}
	if g.GPUs != nil {
		node.Has.GPUs = int32(*g.GPUs)
	}
	if g.Memory != nil {
		node.Has.Memory = int64(*g.Memory * 1024)
	}
	assign(&node.Features, g.Features)
	assign(&node.Weight, g.Weight)
	assign(&node.IdleWatts, g.IdleWatts)
	assign(&node.BusyWatts, g.BusyWatts)
	node.GPUWatts = cmp.Or(g.GPUWatts, node.GPUWatts)
}

// A partitionSpec is an item of the parameter partitions.
type partitionSpec struct {
	Name           string    `json:"name"`
	Nodes          *[]string `json:"nodes"`
	Default        *bool     `json:"default"`
	Exclusive      *bool     `json:"exclusive"`
	MaxTime        *float64  `json:"max_time"`
	Tier           *int      `json:"priority_tier"`
	PriorityFactor *int      `json:"priority_factor"`
	QOS            *string   `json:"qos"`
}

func applyPartitions(m *machine.Machine, params simcore.Params) error {
	if !params["partitions"].IsSet() {
		return nil
	}
	var partitions []partitionSpec
	if err := params.Decode("partitions", &partitions); err != nil {
		return err
	}
	for _, p := range partitions {
		if err := p.apply(m); err != nil {
			return itemError("partitions", p.Name, err)
		}
	}
	return nil
}

func (p *partitionSpec) apply(m *machine.Machine) error {
	index := m.PartitionNamed(p.Name)
	switch {
	case p.Name == "":
		return errors.New("each partition needs a name")
	case len(m.Nodes) == 0:
		return errors.New("there are no nodes to put in it; give machine or nodes")
	case isOutside(p.Tier, 0, 65535), isOutside(p.PriorityFactor, 0, 65535), isOutside(p.MaxTime, 0, 1e12):
		return errors.New("priority_tier and priority_factor must be from 0 to 65535, and max_time from 0 to 1e12 s")
	case index < 0 && p.Nodes == nil:
		return errors.New("the machine has no such partition, and a new one needs nodes")
	case index < 0:
		index = len(m.Partitions)
		m.Partitions = append(m.Partitions, machine.Partition{Name: p.Name, Tier: 1, PriorityFactor: 1})
	}
	if p.Default != nil && *p.Default {
		for i := range m.Partitions {
			m.Partitions[i].IsDefault = false
		}
	}
	partition := &m.Partitions[index]
	assign(&partition.IsDefault, p.Default)
	assign(&partition.Exclusive, p.Exclusive)
	assign(&partition.MaxTime, p.MaxTime)
	assign(&partition.Tier, p.Tier)
	assign(&partition.PriorityFactor, p.PriorityFactor)
	assign(&partition.QOS, p.QOS)
	if p.Nodes == nil {
		return nil
	}
	members, err := m.Select(strings.Join(*p.Nodes, ","))
	if err == nil {
		m.SetMembers(index, members)
	}
	return err
}

func applyNodeCount(m *machine.Machine, params simcore.Params) error {
	count, group := params["node_count"], params["node_group"]
	if !count.IsSet() {
		return nil
	}
	groups := m.Groups()
	switch {
	case len(groups) == 0:
		return simcore.Errorf("node_count", "there are no nodes to count; give machine or nodes")
	case !group.IsSet() && len(groups) > 1:
		return simcore.Errorf("node_count", "set node_group to say which nodes it counts; the groups are %.200s",
			strings.Join(groups, ", "))
	}
	nodes, err := m.Select(cmp.Or(group.String(), "all"))
	if err != nil {
		return simcore.Errorf("node_group", "%v", err)
	}
	if err := m.Resize(nodes, count.Int()); err != nil {
		return simcore.Errorf("node_count", "%v", err)
	}
	return nil
}
