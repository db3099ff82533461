package fit

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"

	"github.com/gridsweep/gridsweep/simcore/internal/joblog"
	"github.com/gridsweep/gridsweep/simcore/internal/machine"
	"github.com/gridsweep/gridsweep/workloads"
)

// A group is an item of replay's parameter nodes, and a partition one of partitions.
type group struct {
	Name     string   `json:"name"`
	Count    int      `json:"count"`
	Cores    int      `json:"cores"`
	Memory   int      `json:"memory,omitempty"`
	GPUs     int      `json:"gpus,omitempty"`
	Features []string `json:"features,omitempty"`
	Weight   int      `json:"weight,omitempty"`
}

type partition struct {
	Name    string   `json:"name"`
	Nodes   []string `json:"nodes"`
	Default bool     `json:"default,omitempty"`
}

// An amount has a number for each resource.
type amount [3]float64

const (
	cores = iota
	gpus
	memory // MB
)

// A node is what the log shows of one.
type node struct {
	// held has what its running jobs hold, and peak the most that they ever did, if a job's nodes all have equal parts of it.
	held, peak amount
	// peakAlone is the most that one job on this node alone had, which is certain.
	peakAlone            amount
	partitions, features map[string]bool
}

// inferNodes describes the machine that the jobs' lists of nodes show. It returns no group unless nine in ten jobs that ran have a list.
func inferNodes(log joblog.Log) ([]group, []partition, error) {
	if log.Trace.Details == nil {
		return nil, nil, nil
	}
	nodes, err := surveyNodes(log)
	if err != nil || nodes == nil {
		return nil, nil, err
	}
	byStem := map[string][]*node{}
	for _, name := range slices.Sorted(maps.Keys(nodes)) {
		stem := machine.GroupOf(name)
		byStem[stem] = append(byStem[stem], nodes[name])
	}
	var groups []group
	members := map[string][]string{}
	for _, stem := range slices.Sorted(maps.Keys(byStem)) {
		for i, alike := range kindsOf(byStem[stem]) {
			first := alike[0]
			g := group{
				Name: stem, Count: len(alike), Cores: int(first.peak[cores]), GPUs: int(first.peak[gpus]),
				Memory: int(first.peak[memory]), Features: slices.Sorted(maps.Keys(first.features)),
			}
			if i > 0 {
				g.Name = fmt.Sprintf("%s_%d", stem, i+1)
			}
			groups = append(groups, g)
			for name := range first.partitions {
				members[name] = append(members[name], g.Name)
			}
		}
	}
	// Memory is a resource on all nodes or on none.
	if slices.ContainsFunc(groups, func(g group) bool { return g.Memory == 0 }) {
		for i := range groups {
			groups[i].Memory = 0
		}
	}
	return groups, partitionsOf(members), nil
}

// weighted ranks groups by their GPUs, then their cores, and then their memory to the nearest power of two, since that is known only roughly.
func weighted(groups []group) []group {
	magnitude := func(g group) float64 { return math.Round(math.Log2(float64(g.Memory) + 1)) }
	bySize := func(a, b group) int {
		return cmp.Or(a.GPUs-b.GPUs, a.Cores-b.Cores, cmp.Compare(magnitude(a), magnitude(b)))
	}
	sizes := slices.SortedFunc(slices.Values(groups), bySize)
	sizes = slices.CompactFunc(sizes, func(a, b group) bool { return bySize(a, b) == 0 })
	groups = slices.Clone(groups)
	for i := range groups {
		rank, _ := slices.BinarySearchFunc(sizes, groups[i], bySize)
		groups[i].Weight = 1 + rank
	}
	return groups
}

// partitionsOf makes the default of the partition with the most groups.
func partitionsOf(members map[string][]string) (partitions []partition) {
	widest := 0
	for i, name := range slices.Sorted(maps.Keys(members)) {
		partitions = append(partitions, partition{Name: name, Nodes: members[name]})
		if len(members[name]) > len(partitions[widest].Nodes) {
			widest = i
		}
	}
	if partitions != nil {
		partitions[widest].Default = true
	}
	return partitions
}

// surveyNodes plays the log's own schedule on the nodes that it names.
func surveyNodes(log joblog.Log) (map[string]*node, error) {
	type event struct {
		time float64
		sign float64 // 1 for a start, and -1 for an end
		job  int
	}
	var events []event
	started := 0
	for i, job := range log.Jobs {
		if wait := log.Record(i).Wait; wait >= 0 {
			started++
			if log.Trace.Details[job.Record].NodeList != "" {
				events = append(events, event{job.Submit + wait, 1, i}, event{job.Submit + wait + job.Runtime, -1, i})
			}
		}
	}
	if listed := len(events) / 2; 10*listed < 9*started {
		return nil, nil
	}
	slices.SortFunc(events, func(a, b event) int { return cmp.Or(cmp.Compare(a.time, b.time), cmp.Compare(a.sign, b.sign)) })
	nodes, running := map[string]*node{}, map[int][]*node{}
	for _, e := range events {
		detail := &log.Trace.Details[log.Jobs[e.job].Record]
		if e.sign > 0 {
			hosts, err := lookUp(nodes, detail.NodeList)
			if err != nil {
				return nil, fmt.Errorf("job %d: %w", log.Record(e.job).ID, err)
			}
			running[e.job] = hosts
		}
		hosts := running[e.job]
		total := amount{cores: float64(log.Jobs[e.job].Size), gpus: float64(detail.GPUs), memory: detail.Memory / 1024}
		for _, n := range hosts {
			n.hold(total, len(hosts), e.sign)
			if e.sign > 0 {
				n.learn(detail)
			}
		}
		if e.sign < 0 {
			delete(running, e.job)
		}
	}
	return nodes, nil
}

// lookUp returns the nodes of a host list, and adds those that are new.
func lookUp(nodes map[string]*node, list string) (hosts []*node, _ error) {
	names, err := machine.ExpandHosts(list)
	for _, name := range names {
		if nodes[name] == nil {
			nodes[name] = &node{partitions: map[string]bool{}, features: map[string]bool{}}
		}
		hosts = append(hosts, nodes[name])
	}
	if len(nodes) > machine.MaxNodes {
		return nil, fmt.Errorf("the log names more than the limit of %d nodes", machine.MaxNodes)
	}
	return hosts, err
}

// hold adds or, with a negative sign, removes the node's part of a job on that many nodes.
func (n *node) hold(total amount, hosts int, sign float64) {
	for r := range total {
		n.held[r] += sign * total[r] / float64(hosts)
		// The margin is for the rounding of a sum of fractions.
		n.peak[r] = max(n.peak[r], math.Ceil(n.held[r]-1e-3))
		if hosts == 1 {
			n.peakAlone[r] = max(n.peakAlone[r], math.Ceil(total[r]))
		}
	}
}

// learn notes a job's partition, and the features that the node must have had to run it.
func (n *node) learn(detail *workloads.Detail) {
	if name, _, _ := strings.Cut(detail.Partition, ","); name != "" {
		n.partitions[name] = true
	}
	var features []string
	for _, term := range strings.FieldsFunc(detail.Constraints, func(r rune) bool { return strings.ContainsRune("&|,[]() ", r) }) {
		feature, _, _ := strings.Cut(term, "*")
		features = append(features, feature)
	}
	// Of a choice of features one is enough. The log does not say which, unless another job has shown it.
	if strings.ContainsAny(detail.Constraints, "|*") && slices.ContainsFunc(features, func(f string) bool { return n.features[f] }) {
		return
	}
	for _, feature := range features {
		n.features[feature] = true
	}
}

// kindsOf evens out what the log shows of nodes with one stem in their names, and divides them into those that are then alike.
func kindsOf(nodes []*node) (kinds [][]*node) {
	snapToCommon(nodes, cores)
	snapToCommon(nodes, gpus)
	for _, sized := range divide(nodes, func(n *node) string { return fmt.Sprint(n.peak[cores], n.peak[gpus]) }) {
		shareCommon(sized, func(n *node) map[string]bool { return n.partitions })
		shareCommon(sized, func(n *node) map[string]bool { return n.features })
		for _, alike := range divide(sized, func(n *node) string { return fmt.Sprint(n.partitions, n.features) }) {
			// Jobs seldom fill a node's memory, so the most that any of them gave stands for all.
			for _, n := range alike {
				alike[0].peak[memory] = max(alike[0].peak[memory], n.peak[memory])
			}
			kinds = append(kinds, alike)
		}
	}
	return kinds
}

// snapToCommon gives each node the next size up that is common: the peak of several nodes, and of at least a tenth of them.
// A lower peak is of a node that was never full. A higher one comes from a job with unequal parts, unless a job on that node alone bears it out.
func snapToCommon(nodes []*node, resource int) {
	counts := map[float64]int{}
	for _, n := range nodes {
		counts[n.peak[resource]]++
	}
	sizes := slices.Sorted(maps.Keys(counts))
	common := slices.DeleteFunc(slices.Clone(sizes), func(size float64) bool { return counts[size] < 2 || 10*counts[size] < len(nodes) })
	if len(common) == 0 {
		common = sizes[len(sizes)-1:]
	}
	for _, n := range nodes {
		next, _ := slices.BinarySearch(common, n.peak[resource])
		n.peak[resource] = max(common[min(next, len(common)-1)], n.peakAlone[resource])
	}
}

// shareCommon gives all of some nodes each partition or feature that more than half of them were seen with.
func shareCommon(nodes []*node, namesOf func(*node) map[string]bool) {
	counts := map[string]int{}
	for _, n := range nodes {
		for name := range namesOf(n) {
			counts[name]++
		}
	}
	for name, count := range counts {
		if 2*count > len(nodes) {
			for _, n := range nodes {
				namesOf(n)[name] = true
			}
		}
	}
}

// divide puts together the nodes with equal keys, in order of first appearance.
func divide(nodes []*node, keyOf func(*node) string) (parts [][]*node) {
	places := map[string]int{}
	for _, n := range nodes {
		key := keyOf(n)
		if _, ok := places[key]; !ok {
			places[key] = len(parts)
			parts = append(parts, nil)
		}
		parts[places[key]] = append(parts[places[key]], n)
	}
	return parts
}
