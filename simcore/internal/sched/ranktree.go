package sched

import "github.com/gridsweep/gridsweep/simcore/internal/formula"

// A rankTree is the index for ranks that are fixed on arrival. Each lane is a treap: a search
// tree by rank that stays shallow because it is also a heap by a hash of the job's number.
type rankTree struct {
	order         *formula.Formula
	shortestFirst bool

	roots    [laneCount]int32
	occupied laneSet
	// nodes[0] stands for no node. The unused ones are listed in spare.
	nodes []treeNode
	spare []int32
	// nodeOf has the node of each job that was added.
	nodeOf []int32
	// head is the node that comes first of all, or 0 if that must be sought again.
	head int32
}

type treeNode struct {
	rank rank
	// own is the job's demand, and least the least of it and all below.
	own, least  demand
	left, right int32
}

func newRankTree(order *formula.Formula, shortestFirst bool) *rankTree {
	return &rankTree{order: order, shortestFirst: shortestFirst, nodes: []treeNode{{least: nothing}}}
}

func (t *rankTree) add(c *Cluster, id int) {
	values := c.fixedValues(id)
	added := treeNode{rank: rank{priority: t.order.Priority(&values), job: id}, own: c.demand(id)}
	if t.shortestFirst {
		added.rank.length = c.jobs[id].predicted
	}
	n := t.allocate()
	t.nodes[n] = added
	t.nodeOf = lengthened(t.nodeOf, c)
	t.nodeOf[id] = n
	if t.head != 0 && added.rank.before(t.nodes[t.head].rank) {
		t.head = n
	}
	lane := laneOf(added.own.processors)
	t.roots[lane] = t.insert(t.roots[lane], n)
	t.occupied |= 1 << lane
}

func (t *rankTree) allocate() int32 {
	if len(t.spare) == 0 {
		t.nodes = append(t.nodes, treeNode{})
		return int32(len(t.nodes) - 1)
	}
	n := t.spare[len(t.spare)-1]
	t.spare = t.spare[:len(t.spare)-1]
	return n
}

func (t *rankTree) remove(_ *Cluster, id int) {
	n := t.nodeOf[id]
	lane := laneOf(t.nodes[n].own.processors)
	t.roots[lane] = t.delete(t.roots[lane], n)
	if t.roots[lane] == 0 {
		t.occupied &^= 1 << lane
	}
	if n == t.head {
		t.head = 0
	}
	t.spare = append(t.spare, n)
}

func (t *rankTree) first(c *Cluster, w *window) rank {
	wantsHead := w == &everything
	if wantsHead && t.head != 0 {
		return t.nodes[t.head].rank
	}
	var best int32
	for lanes := t.occupied.admittedBy(w); lanes != 0; lanes = lanes.withoutLowest() {
		n := t.search(c, w, t.roots[lanes.lowest()])
		if n != 0 && (best == 0 || t.nodes[n].rank.before(t.nodes[best].rank)) {
			best = n
		}
	}
	if best == 0 {
		return rank{job: none}
	}
	if wantsHead {
		t.head = best
	}
	return t.nodes[best].rank
}

// search returns the first node under root whose job can use the window, or 0.
func (t *rankTree) search(c *Cluster, w *window, root int32) int32 {
	for w.admits(t.nodes[root].least) {
		node := &t.nodes[root]
		found := t.search(c, w, node.left)
		if found != 0 {
			return found
		}
		if w.admits(node.own) && !w.hasPassed(node.rank) && w.confirms(c, node.rank.job) {
			return root
		}
		root = node.right
	}
	return 0
}

// isAbove is the heap's order. The hash is SplitMix64's first round, which no real order of jobs follows.
func (t *rankTree) isAbove(a, b int32) bool {
	hash := func(n int32) uint64 {
		x := uint64(t.nodes[n].rank.job+1) * 0x9e3779b97f4a7c15
		return (x ^ x>>30) * 0xbf58476d1ce4e5b9
	}
	return hash(a) > hash(b)
}

// update sets a node's least demand from its children's, and returns the node.
func (t *rankTree) update(n int32) int32 {
	node := &t.nodes[n]
	node.least = least(node.own, least(t.nodes[node.left].least, t.nodes[node.right].least))
	return n
}

// insert puts node n under root. It returns the new root, as do delete and join.
func (t *rankTree) insert(root, n int32) int32 {
	added := &t.nodes[n]
	if root == 0 || t.isAbove(n, root) {
		added.left, added.right = t.split(root, added.rank)
		return t.update(n)
	}
	node := &t.nodes[root]
	node.least = least(node.least, added.own)
	if added.rank.before(node.rank) {
		node.left = t.insert(node.left, n)
	} else {
		node.right = t.insert(node.right, n)
	}
	return root
}

func (t *rankTree) delete(root, n int32) int32 {
	node := &t.nodes[root]
	switch {
	case root == n:
		return t.join(node.left, node.right)
	case t.nodes[n].rank.before(node.rank):
		node.left = t.delete(node.left, n)
	default:
		node.right = t.delete(node.right, n)
	}
	return t.update(root)
}

// split divides a tree into the nodes before a rank and those after it.
func (t *rankTree) split(root int32, at rank) (earlier, later int32) {
	if root == 0 {
		return 0, 0
	}
	node := &t.nodes[root]
	if node.rank.before(at) {
		node.right, later = t.split(node.right, at)
		return t.update(root), later
	}
	earlier, node.left = t.split(node.left, at)
	return earlier, t.update(root)
}

// join undoes split.
func (t *rankTree) join(earlier, later int32) int32 {
	switch {
	case earlier == 0:
		return later
	case later == 0:
		return earlier
	case t.isAbove(earlier, later):
		t.nodes[earlier].right = t.join(t.nodes[earlier].right, later)
		return t.update(earlier)
	}
	t.nodes[later].left = t.join(earlier, t.nodes[later].left)
	return t.update(later)
}
