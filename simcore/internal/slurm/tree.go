package slurm

import (
	"math"

	"github.com/gridsweep/gridsweep/simcore/internal/machine"
)

// A tree is the associations of one run, with their usage.
type tree struct {
	m        *machine.Machine
	accounts *Accounts
	index    index
	root     *branch
	// branches has one for each of the accounts' associations, in their order. leaves are those of users.
	branches, leaves []*branch
	qos              map[string]*qos
	// The largest priorities, by which the factors are divided.
	topAssociation, topQOS float64
	// boundsNodes says that some limit is on the nodes of several jobs together.
	boundsNodes bool

	standings map[*Owner]*standing
	totals    map[totalKey]*total
	users     map[string]int
}

// A branch is an association in a tree.
type branch struct {
	association
	parent *branch
	// children compete for its share. They include those of a child account with fairshare=parent.
	children []*branch
	// portion is its part of the shares of it and its siblings.
	portion float64
	// running totals the jobs in it and below.
	running total

	// usage is as of the last period's end. The jobs that ran all the time since add rate
	// to it for each second, and the others charged.
	usage, rate, charged float64
	// level is Fair Tree's shares over usage, and fairShare the factor of a leaf.
	level, fairShare float64
}

func newTree(m *machine.Machine, accounts *Accounts) *tree {
	t := &tree{
		m: m, accounts: accounts, index: newIndex(accounts), qos: map[string]*qos{},
		standings: map[*Owner]*standing{}, totals: map[totalKey]*total{}, users: map[string]int{},
	}
	t.root = &branch{association: association{account: root, terms: newTerms()}, portion: 1}
	byName := map[string]*branch{root: t.root}
	// others are all but the root, in an order that the accounts alone decide.
	var others []*branch
	accountNamed := func(name string) *branch {
		if byName[name] == nil {
			byName[name] = &branch{association: association{account: name, terms: newTerms()}}
			others = append(others, byName[name])
		}
		return byName[name]
	}
	for _, one := range accounts.associations {
		b := accountNamed(one.account)
		if one.user != "" {
			b = &branch{parent: b}
			t.leaves = append(t.leaves, b)
			others = append(others, b)
		}
		b.association = one
		t.branches = append(t.branches, b)
		t.topAssociation = max(t.topAssociation, one.priority)
	}
	for _, b := range others {
		if b.user == "" {
			b.parent = t.root
			if above := byName[b.association.parent]; above != nil && !above.isWithin(b) {
				b.parent = above
			}
		}
	}
	t.adopt(others)
	accounts.eachTerms(func(limits *terms) {
		t.boundsNodes = t.boundsNodes || !math.IsInf(min(limits.group[nodes], limits.perUser[nodes], limits.perAccount[nodes]), 1)
	})
	for i := range accounts.qos {
		q := &accounts.qos[i]
		t.qos[q.name] = q
		t.topQOS = max(t.topQOS, q.priority)
	}
	return t
}

func (b *branch) isWithin(other *branch) bool {
	for ; b != nil; b = b.parent {
		if b == other {
			return true
		}
	}
	return false
}

// adopt lists each branch among the children of the account whose share it competes for.
func (t *tree) adopt(branches []*branch) {
	for _, b := range branches {
		if b.shares == asParent && b.user == "" {
			continue
		}
		above := b.parent
		for above.shares == asParent && above != t.root {
			above = above.parent
		}
		above.children = append(above.children, b)
	}
	for _, above := range append(branches, t.root) {
		var sum float64
		for _, child := range above.children {
			sum += max(0, child.shares)
		}
		for _, child := range above.children {
			if child.shares > 0 {
				child.portion = child.shares / sum
			}
		}
	}
}
