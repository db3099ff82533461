package machine

import (
	"cmp"
	"errors"
	"iter"
	"math"
	"slices"
	"strings"
)

// An Ask is what a log says of a job's needs.
type Ask struct {
	// Total is for the whole job.
	Total Amount
	// Nodes is 0 if the job's cores may be anywhere.
	Nodes int32
	// Partition may be empty for the default, or a list of which the first that the machine has counts.
	Partition   string
	Constraints string
	GPUType     string
	// WholeNodes makes the job exclusive in any partition.
	WholeNodes bool
}

// A Request is a job's needs in the terms of one machine, on which it fits when that is empty.
type Request struct {
	Total Amount
	// unit is what the job needs units of: its share of a node, or if isSpread one core.
	unit  Amount
	units int32
	// Nodes is how many it needs at least.
	Nodes     int32
	Partition int32
	// isSpread says that its cores may be on any nodes, and isShortOfMemory that it then could not use all those of some idle one.
	isSpread, isShortOfMemory bool
	// needsIdle says that only a node with no other job can take it, and isExclusive that it then holds all of that.
	needsIdle, isExclusive bool
	pool                   *pool
	// draw is the most that it can add to the machine's, under a power cap.
	draw draw
	ask  *Ask
}

// A pool is the nodes that could give a request a unit. Requests share them.
type pool struct {
	nodes     NodeSet
	count     int
	mostCores int32
	// isUniform says that all have that many.
	isUniform bool
	// leastMemory is the least that any has for each of its cores.
	leastMemory int64
}

// partOf is what a job holds of a node that gives it some units, when it still needs the rest, in so many units.
func (r *Request) partOf(node *Node, units int32, rest Amount, unitsLeft int32) Amount {
	switch {
	case r.isExclusive:
		return node.Has
	case r.isSpread:
		return Amount{Cores: units, Memory: min(rest.Memory, int64(units)*r.unit.Memory)}
	}
	return share(rest, unitsLeft)
}

// isOfIdleNodes reports whether each idle node of the request's pool gives it one unit, and no other node gives any.
func (r *Request) isOfIdleNodes() bool { return r.needsIdle && !r.isSpread }

// unitsIn is how many units a node can give when it has that much free.
func (r *Request) unitsIn(free Amount) int32 {
	switch {
	case !r.unit.within(free):
		return 0
	case !r.isSpread:
		return 1
	case r.unit.Memory*int64(free.Cores) <= free.Memory:
		return free.Cores
	}
	return int32(free.Memory / r.unit.Memory)
}

// IsCount reports whether the requests could as well be met from a count of processors: any that are free will do for each.
func (m *Machine) IsCount(requests iter.Seq[*Request]) bool {
	if m.CountsMemory || m.Has.GPUs > 0 || m.PowerCap > 0 ||
		slices.ContainsFunc(m.Outages, func(o Outage) bool { return o.Announced }) {
		return false
	}
	allSpread, allWhole := true, true
	for r := range requests {
		if r.pool.count < len(m.Nodes) {
			return false
		}
		allSpread = allSpread && r.isSpread && !r.isExclusive
		allWhole = allWhole && r.pool.isUniform && r.Total.Cores == r.Nodes*r.pool.mostCores
	}
	return allSpread || allWhole
}

// Why a job can never fit.
var (
	ErrNoPartition = errors.New("in a partition that the machine lacks")
	ErrNoFeatures  = errors.New("with constraints or a type of GPU that no node of their partition meets")
	ErrTooLarge    = errors.New("needing more nodes, cores, memory or GPUs than their partition has")
)

// A Matcher makes requests for one frozen machine. It is not safe for concurrent use.
type Matcher struct {
	m      *Machine
	budget draw
	// kinds are the different amounts that nodes have.
	kinds  []Amount
	suited map[suitKey]NodeSet
	pools  map[poolKey]*pool
	// matched saves work on the many jobs that ask for the same.
	matched map[Ask]match
}

type match struct {
	request *Request
	err     error
}

type suitKey struct {
	partition            int
	constraints, gpuType string
}

type poolKey struct {
	suitKey
	// kinds has a byte for each kind of node, which says whether a unit fits it.
	kinds string
}

// NewMatcher returns a matcher for the machine.
func NewMatcher(m *Machine) *Matcher {
	matcher := &Matcher{m: m, budget: m.budget(), suited: map[suitKey]NodeSet{}, pools: map[poolKey]*pool{}, matched: map[Ask]match{}}
	seen := map[Amount]bool{}
	for i := range m.Nodes {
		if has := m.Nodes[i].Has; !seen[has] {
			seen[has] = true
			matcher.kinds = append(matcher.kinds, has)
		}
	}
	return matcher
}

// Match returns a request that nobody may change, or one of the errors above.
func (t *Matcher) Match(ask Ask) (*Request, error) {
	if !t.m.CountsMemory {
		ask.Total.Memory = 0
	}
	found, ok := t.matched[ask]
	if !ok {
		found.request, found.err = t.match(ask)
		t.matched[ask] = found
	}
	return found.request, found.err
}

func (t *Matcher) match(ask Ask) (*Request, error) {
	key := suitKey{t.partitionOf(ask.Partition), ask.Constraints, ask.GPUType}
	if key.partition < 0 {
		return nil, ErrNoPartition
	}
	suited := t.suitedTo(key)
	if suited.Len() == 0 && t.m.Partitions[key.partition].Nodes.Len() > 0 {
		return nil, ErrNoFeatures
	}
	// A log can have more nodes than cores for a job, as where it counts whole nodes as processors.
	nodes := min(ask.Nodes, ask.Total.Cores)
	var request *Request
	if nodes > 0 {
		request = t.try(key, ask.Total, nodes)
	}
	// Slurm may give a job unequal parts of unequal nodes. Such a job is left free to choose its number of nodes.
	if request == nil && (nodes == 0 || nodes > 1 && ask.Total.within(t.largest(suited, nodes))) {
		request = t.tryAnyLayout(key, ask.Total, max(1, nodes))
	}
	if request == nil {
		return nil, ErrTooLarge
	}
	if ask.WholeNodes {
		request.isExclusive, request.needsIdle = true, true
	}
	request.draw = t.m.mostDraw(request)
	if request.draw > t.budget {
		return nil, ErrOverCap
	}
	request.ask = &ask
	return request, nil
}

func (t *Matcher) partitionOf(list string) int {
	if list == "" || t.m.TakesAnyPartition {
		return max(0, slices.IndexFunc(t.m.Partitions, func(p Partition) bool { return p.IsDefault }))
	}
	for name := range strings.SplitSeq(list, ",") {
		if p := t.m.PartitionNamed(name); p >= 0 {
			return p
		}
	}
	return -1
}

func (t *Matcher) suitedTo(key suitKey) NodeSet {
	suited, ok := t.suited[key]
	if ok {
		return suited
	}
	suited = t.m.NewSet()
	isAsked := func(gpuType string) bool { return strings.EqualFold(gpuType, key.gpuType) }
	for i := range t.m.Partitions[key.partition].Nodes.All() {
		node := &t.m.Nodes[i]
		hasType := key.gpuType == "" || len(node.GPUTypes) == 0 || slices.ContainsFunc(node.GPUTypes, isAsked)
		suited.put(i, hasType && meets(node.Features, key.constraints))
	}
	t.suited[key] = suited
	return suited
}

// largest adds up that many of the nodes with most cores. It is nothing if there are fewer.
func (t *Matcher) largest(nodes NodeSet, count int32) (sum Amount) {
	var amounts []Amount
	for i := range nodes.All() {
		amounts = append(amounts, t.m.Nodes[i].Has)
	}
	if len(amounts) < int(count) {
		return sum
	}
	slices.SortFunc(amounts, func(a, b Amount) int {
		return cmp.Or(cmp.Compare(b.Cores, a.Cores), cmp.Compare(b.Memory, a.Memory))
	})
	for _, has := range amounts[:count] {
		sum = sum.Plus(has)
	}
	return sum
}

// tryAnyLayout spreads a job's cores, or if it has GPUs takes the fewest nodes that will do.
func (t *Matcher) tryAnyLayout(key suitKey, total Amount, fewest int32) *Request {
	if total.GPUs == 0 {
		return t.try(key, total, 0)
	}
	for nodes := fewest; nodes <= min(total.Cores, int32(len(t.m.Nodes))); nodes++ {
		if request := t.try(key, total, nodes); request != nil {
			return request
		}
	}
	return nil
}

// try returns the request for equal shares of that many nodes, or with 0 for cores anywhere, if it fits the empty machine.
func (t *Matcher) try(key suitKey, total Amount, nodes int32) *Request {
	r := &Request{Total: total, Nodes: nodes, units: nodes, Partition: int32(key.partition), isSpread: nodes == 0}
	if r.isSpread {
		r.units = total.Cores
	}
	r.unit = share(total, r.units)
	r.pool = t.poolFor(key, r.unit)
	if r.pool.count == 0 || !r.isSpread && r.pool.count < int(nodes) {
		return nil
	}
	r.isExclusive = t.m.Partitions[key.partition].Exclusive
	r.needsIdle = r.isExclusive || r.unit.Cores == r.pool.mostCores
	if !r.isSpread {
		return r
	}
	r.Nodes = divideUp(total.Cores, r.pool.mostCores)
	r.isShortOfMemory = r.unit.Memory > r.pool.leastMemory
	var units int32
	for i := range r.pool.nodes.All() {
		units += r.unitsIn(t.m.Nodes[i].Has)
		if units >= r.units {
			return r
		}
	}
	return nil
}

func divideUp[T int32 | int64](a, b T) T { return T((int64(a) + int64(b) - 1) / int64(b)) }

// share is the largest of that many parts of a total, which are as equal as whole numbers allow.
func share(total Amount, parts int32) Amount {
	return Amount{divideUp(total.Cores, parts), divideUp(total.GPUs, parts), divideUp(total.Memory, int64(parts))}
}

func (t *Matcher) poolFor(suit suitKey, unit Amount) *pool {
	kinds := make([]byte, len(t.kinds))
	for i, has := range t.kinds {
		if unit.within(has) {
			kinds[i] = 1
		}
	}
	key := poolKey{suit, string(kinds)}
	p := t.pools[key]
	if p != nil {
		return p
	}
	p = &pool{nodes: t.m.NewSet(), isUniform: true, leastMemory: math.MaxInt64}
	for i := range t.suitedTo(suit).All() {
		if has := t.m.Nodes[i].Has; unit.within(has) {
			p.nodes.Add(i)
			p.isUniform = p.isUniform && (p.count == 0 || has.Cores == p.mostCores)
			p.leastMemory = min(p.leastMemory, has.Memory/int64(has.Cores))
			p.count++
			p.mostCores = max(p.mostCores, has.Cores)
		}
	}
	t.pools[key] = p
	return p
}
