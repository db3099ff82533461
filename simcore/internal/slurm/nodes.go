package slurm

import (
	"cmp"
	"maps"
	"math"
	"slices"
	"strings"

	"github.com/gridsweep/gridsweep/simcore/internal/machine"
	"github.com/gridsweep/gridsweep/workloads/lazy"
)

// Bounds of one node, which keep the sums over a machine from overflowing.
const (
	MaxCores    = 10_000
	MaxGPUs     = 1_000
	MaxMemoryMB = 1e9
)

// These bound the work that a short file can ask for, since each line can name every node.
const (
	maxPartitions = 10_000
	maxMentions   = 10_000_000
)

// A builder makes a machine of a configuration's entities.
type builder struct {
	reading
	conf    *Conf
	m       *machine.Machine
	indexes map[string]int
	// sets are the NodeSet lines by name, and down the nodes that take no jobs.
	sets map[string]record
	down map[string]bool
	// mentions counts the nodes that all lines have named so far.
	mentions int
}

// Machine returns the nodes and partitions, not yet frozen. It has no nodes if the configuration names none.
func (c *Conf) Machine() (*machine.Machine, error) {
	b := &builder{conf: c, m: &machine.Machine{}, indexes: map[string]int{}, sets: map[string]record{}, down: map[string]bool{}}
	b.m.DefaultMemory = b.defaultMemory(c.settings)
	c.each("nodename", b.addNodes)
	c.each("nodeset", func(r record) { b.sets[r["nodeset"].text] = r })
	c.each("downnodes", func(r record) {
		for _, name := range b.hosts(r["downnodes"]) {
			b.down[name] = b.down[name] || !r["state"].is("unknown")
		}
	})
	c.each("partitionname", b.addPartition)
	b.m.Nodes = slices.DeleteFunc(b.m.Nodes, func(n machine.Node) bool { return b.down[n.Name] })
	return b.m, b.err
}

// each visits the entities of a kind, each with the values that the DEFAULT lines above it give.
func (c *Conf) each(kind string, visit func(record)) {
	defaults := record{}
	for _, e := range c.entities {
		switch {
		case e.kind != kind:
		case e.record[kind].is("default"):
			maps.Copy(defaults, e.record)
		default:
			whole := maps.Clone(defaults)
			maps.Copy(whole, e.record)
			visit(whole)
		}
	}
}

func (b *builder) hosts(v value) []string {
	if b.err != nil {
		return nil
	}
	names, err := machine.ExpandHosts(v.text)
	if err != nil {
		b.fail(v, "%v", err)
	}
	b.mention(v, len(names))
	return names
}

func (b *builder) mention(v value, nodes int) {
	b.mentions += nodes
	if b.mentions > maxMentions {
		b.fail(v, "the lines name more than the limit of %d nodes in all", maxMentions)
	}
}

var coresOnly = lazy.Regexp(`cr_(cpu|core|socket)(,|$)`)

// countsMemory is false where Slurm hands out only cores. Its default now includes memory.
func (c *Conf) countsMemory() bool {
	parameters := strings.ToLower(c.settings["selecttypeparameters"].text)
	return strings.Contains(parameters, "memory") || !coresOnly().MatchString(parameters)
}

func (b *builder) addNodes(r record) {
	count := func(key string) float64 { return b.number(r[key], 1, MaxCores) }
	threads := count("threadspercore")
	sockets := b.number(r["sockets"], count("boards")*count("socketsperboard"), MaxCores)
	cores := sockets * count("corespersocket")
	cpus := b.number(cmp.Or(r["cpus"], r["procs"]), cores*threads, MaxCores)
	if cpus <= cores {
		threads = 1 // CPUs counts cores.
	}
	cpus -= b.number(r["corespeccount"], 0, MaxCores) * threads
	if cpus < 1 || cpus > MaxCores {
		b.fail(r["nodename"], "a node must have from 1 to %d CPUs for jobs", MaxCores)
	}
	node := machine.Node{Has: machine.Amount{Cores: int32(cpus)}, Weight: int(b.number(r["weight"], 1, math.MaxUint32))}
	if memory := b.number(r["realmemory"], 0, MaxMemoryMB); memory > 1 && b.conf.countsMemory() {
		node.Has.Memory = int64(max(1, memory-b.number(r["memspeclimit"], 0, MaxMemoryMB)) * 1024)
	}
	if features := cmp.Or(r["features"], r["feature"]).text; features != "" {
		node.Features = strings.Split(features, ",")
	}
	b.readGPUs(&node, r["gres"])
	for _, name := range b.hosts(r["nodename"]) {
		if _, isKnown := b.indexes[name]; isKnown {
			b.fail(r["nodename"], "the node %s is defined twice", name)
		}
		if len(b.m.Nodes) == machine.MaxNodes {
			b.fail(r["nodename"], "there are more than the limit of %d nodes", machine.MaxNodes)
		}
		node.Name, node.Group = name, machine.GroupOf(name)
		b.indexes[name] = len(b.m.Nodes)
		b.m.Nodes = append(b.m.Nodes, node)
		b.down[name] = r["state"].is("down", "drain", "fail", "failing", "future")
	}
}

var socketBinding = lazy.Regexp(`\([^)]*\)`)

// gresItems cuts "gpu:a100:4(S:0-1),nvme:1T" into the parts of each item.
func gresItems(v value) (items [][]string) {
	for item := range strings.SplitSeq(socketBinding().ReplaceAllString(v.text, ""), ",") {
		if item != "" {
			items = append(items, strings.Split(item, ":"))
		}
	}
	return items
}

func (b *builder) readGPUs(node *machine.Node, v value) {
	var gpus float64
	for _, parts := range gresItems(v) {
		if !strings.EqualFold(parts[0], "gpu") {
			continue
		}
		parts = parts[1:]
		count := 1.0
		if last := len(parts) - 1; last >= 0 {
			if x, power, ok := splitSuffix(parts[last]); ok && power == 0 {
				count = x
				parts = parts[:last]
			}
		}
		gpus += count
		if len(parts) > 0 && parts[0] != "no_consume" {
			node.GPUTypes = append(node.GPUTypes, parts[0])
		}
	}
	if gpus > MaxGPUs {
		b.fail(v, "a node may have at most %d GPUs", MaxGPUs)
	}
	node.Has.GPUs = int32(gpus)
}

func (b *builder) addPartition(r record) {
	settings := b.conf.settings
	name := r["partitionname"]
	if len(b.m.Partitions) == maxPartitions {
		b.fail(name, "there are more than the limit of %d partitions", maxPartitions)
		return
	}
	if b.m.PartitionNamed(name.text) >= 0 {
		b.fail(name, "the partition is defined twice")
	}
	priority := b.number(r["priority"], 1, math.MaxUint16)
	p := machine.Partition{
		Name: name.text, IsDefault: r["default"].isYes(), QOS: r["qos"].text,
		Exclusive: cmp.Or(r["oversubscribe"], r["shared"]).is("exclusive") || r["exclusive"].is("node", "topo") ||
			settings["selecttype"].is("select/linear"),
		LeastLoaded:    r["lln"].isYes() || settings["selecttypeparameters"].items().has("cr_lln"),
		MaxTime:        b.duration(r["maxtime"], 0),
		DefaultTime:    b.duration(r["defaulttime"], 0),
		DefaultMemory:  b.defaultMemory(r),
		PreemptMode:    b.preemptMode(r["preemptmode"]),
		Tier:           int(b.number(r["prioritytier"], priority, math.MaxUint16)),
		PriorityFactor: int(b.number(r["priorityjobfactor"], priority, math.MaxUint16)),
	}
	if r["tresbillingweights"].text != "" {
		p.Billing = new(b.weights(r["tresbillingweights"]))
	}
	if p.IsDefault {
		for i := range b.m.Partitions {
			b.m.Partitions[i].IsDefault = false
		}
	}
	index := len(b.m.Partitions)
	b.m.Partitions = append(b.m.Partitions, p)
	for _, i := range b.members(r["nodes"], true) {
		if node := &b.m.Nodes[i]; len(node.Partitions) == 0 || node.Partitions[len(node.Partitions)-1] != index {
			node.Partitions = append(node.Partitions, index)
		}
	}
}

func (g *reading) defaultMemory(r record) machine.DefaultMemory {
	mb := func(key string) float64 {
		if r[key].text == "" || r[key].is("unlimited", "infinite") {
			return 0
		}
		return g.scaled(r[key], megabytes)
	}
	return machine.DefaultMemory{PerCore: mb("defmempercpu"), PerGPU: mb("defmempergpu"), PerNode: mb("defmempernode")}
}

// members returns the nodes of a host list, which may have ALL and, if hasSets, the names of node sets.
func (b *builder) members(v value, hasSets bool) (nodes []int) {
	where := func(passes func(*machine.Node) bool) {
		b.mention(v, len(b.m.Nodes))
		for i := range b.m.Nodes {
			if passes(&b.m.Nodes[i]) {
				nodes = append(nodes, i)
			}
		}
	}
	for _, name := range b.hosts(v) {
		index, isNode := b.indexes[name]
		set := b.sets[name]
		switch {
		case b.err != nil:
			return nil
		case isNode:
			nodes = append(nodes, index)
		case strings.EqualFold(name, "all"):
			where(func(*machine.Node) bool { return true })
		case set != nil && hasSets:
			nodes = append(nodes, b.members(set["nodes"], false)...)
			where(func(n *machine.Node) bool { return slices.Contains(n.Features, set["feature"].text) })
		default:
			b.fail(v, "no NodeName line defines %s", name)
		}
	}
	return nodes
}

// weights reads a list such as "CPU=1.0,Mem=0.25G,GRES/gpu=2", in which memory is
// priced by the MB unless a suffix says otherwise.
func (g *reading) weights(v value) (w machine.Weights) {
	items := v.items()
	for _, key := range slices.Sorted(maps.Keys(items)) {
		x, power, ok := splitSuffix(items[key].text)
		if !ok {
			g.fail(v, "the weight of %s must be a number", key)
		}
		switch {
		case key == "cpu":
			w.Core = x
		case key == "node":
			w.Node = x
		case key == "mem":
			w.MB = x / math.Pow(1024, float64(cmp.Or(power, megabytes)-megabytes))
		case key == "gres/gpu", strings.HasPrefix(key, "gres/gpu:") && w.GPU == 0:
			w.GPU = x
		}
	}
	return w
}
