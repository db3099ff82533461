package slurm

import (
	"cmp"
	"math"
	"slices"
)

// shareOut gives each leaf its factor of fair share.
func (t *tree) shareOut(settings *Settings) {
	t.root.sumUsage()
	if settings.IsClassic {
		t.root.shareClassically(1, 1, t.root.usage, settings.Dampening)
		return
	}
	t.root.setLevels()
	r := ranking{users: float64(len(t.leaves)), next: float64(len(t.leaves))}
	r.visit(t.root.children, false)
}

// sumUsage gives an account, and each below it, the usage of its users, and returns that.
func (b *branch) sumUsage() (sum float64) {
	for _, child := range b.children {
		if child.user == "" {
			child.sumUsage()
		}
		sum += child.usage
	}
	b.usage = sum
	return sum
}

// shareClassically is the formula of PriorityFlags=NO_FAIR_TREE, given b's normalised shares and effective usage.
func (b *branch) shareClassically(shares, effective, rootUsage, dampening float64) {
	if b.user != "" {
		b.fairShare = 0
		if shares > 0 {
			b.fairShare = math.Exp2(-effective / shares / dampening)
		}
	}
	for _, child := range b.children {
		var actual float64
		if rootUsage > 0 {
			actual = child.usage / rootUsage
		}
		switch {
		case child.shares == asParent:
			child.shareClassically(shares, effective, rootUsage, dampening)
		case b.parent == nil:
			child.shareClassically(child.portion, actual, rootUsage, dampening)
		default:
			child.shareClassically(shares*child.portion, actual+(effective-actual)*child.portion, rootUsage, dampening)
		}
	}
}

// setLevels gives all below b their LevelFS, and sorts each list of children by it.
func (b *branch) setLevels() {
	// Levels seldom change places, and seldom tie.
	isFalling, above := true, math.Inf(1)
	for i, child := range b.children {
		switch {
		case child.shares == 0:
			child.level = 0
		case child.shares == asParent, child.usage == 0:
			child.level = math.Inf(1)
		default:
			child.level = child.portion * b.usage / child.usage
		}
		isFalling = isFalling && (child.level < above || i == 0)
		above = child.level
		if len(child.children) > 0 {
			child.setLevels()
		}
	}
	if !isFalling && !slices.IsSortedFunc(b.children, byLevel) {
		slices.SortFunc(b.children, byLevel)
	}
}

// byLevel puts the highest first, and among equals users before accounts.
func byLevel(a, b *branch) int {
	if a.level != b.level {
		return cmp.Compare(b.level, a.level)
	}
	return cmp.Compare(min(len(b.user), 1), min(len(a.user), 1))
}

// A ranking is Fair Tree's walk. Users get falling ranks, from their number down to 1.
type ranking struct {
	users float64
	// next is the rank of the next user, unless it is tied with the last, who has rank.
	next, rank float64
}

// visit walks sorted siblings. The first is tied with the user before it if isTied.
func (r *ranking) visit(siblings []*branch, isTied bool) {
	for i := 0; i < len(siblings); i++ {
		b := siblings[i]
		if i > 0 {
			isTied = b.level == siblings[i-1].level
		}
		if b.user != "" {
			if !isTied {
				r.rank = r.next
			}
			b.fairShare = r.rank / r.users
			r.next--
			continue
		}
		// Equal accounts are walked as one.
		children := b.children
		if i+1 < len(siblings) && siblings[i+1].level == b.level {
			children = slices.Clone(children)
			for ; i+1 < len(siblings) && siblings[i+1].level == b.level; i++ {
				children = append(children, siblings[i+1].children...)
			}
			slices.SortFunc(children, byLevel)
		}
		r.visit(children, isTied)
	}
}
