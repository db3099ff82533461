package slurm

import (
	"math"
	"slices"
	"strings"

	"github.com/gridsweep/gridsweep/simcore/internal/machine"
)

// The measures that a limit can bound.
const (
	jobs = iota
	cpus
	nodes
	gpus
	memoryMB
	// seconds is a job's time limit, and is bounded only for each job.
	seconds
	measureCount
)

// bounds has an amount of each measure. As a limit, +Inf is none.
type bounds [measureCount]float64

var noBounds = bounds{math.Inf(1), math.Inf(1), math.Inf(1), math.Inf(1), math.Inf(1), math.Inf(1)}

func measure(r *machine.Request, limit float64) bounds {
	return bounds{1, float64(r.Total.Cores), float64(r.Nodes), float64(r.Total.GPUs), float64(r.Total.Memory) / 1024, limit}
}

// orElse fills in from other the measures that b does not bound.
func (b bounds) orElse(other bounds) bounds {
	for i := range b {
		if math.IsInf(b[i], 1) {
			b[i] = other[i]
		}
	}
	return b
}

// except lifts the measures that earlier bounds.
func (b bounds) except(earlier bounds) bounds {
	for i := range b {
		if !math.IsInf(earlier[i], 1) {
			b[i] = math.Inf(1)
		}
	}
	return b
}

// A total adds up some running jobs. A node counts once, however many of them share it.
type total struct {
	bounds
	// jobsOn counts them on each node that has any. It is kept only where some limit bounds nodes.
	jobsOn map[int32]int
}

// A gate is one limit on a total of running jobs.
type gate struct {
	used    *total
	measure int
	most    float64
}

// A standing is all that follows from a job's owner.
type standing struct {
	leaf *branch
	// user numbers the users from 0.
	user int
	qos  qos
	// totals are those that the job counts in.
	totals []*total
	// nodeGates are the limits on nodes, and gates all others.
	gates, nodeGates []gate
	perJob           bounds
}

// A totalKey names the jobs of a QOS, or those among them of one user or account, or with no QOS those of a user.
type totalKey struct{ qos, user, account string }

// standingOf works out which limits hold. Of each kind the first that is defined wins: the partition's QOS, the job's,
// the user's association, and the accounts above it. Only the limits on groups of those last hold at every level.
func (t *tree) standingOf(owner *Owner) *standing {
	if known := t.standings[owner]; known != nil {
		return known
	}
	partition := &t.m.Partitions[owner.Partition]
	s := &standing{leaf: t.branches[t.index.find(owner, partition.Name)], perJob: noBounds, qos: qos{terms: newTerms()}}
	t.standings[owner] = s
	if _, isKnown := t.users[owner.User]; !isKnown {
		t.users[owner.User] = len(t.users)
	}
	s.user = t.users[owner.User]

	group, perUser, perAccount := noBounds, noBounds, noBounds
	for _, q := range t.qosOf(owner, s) {
		s.watch(t.total(totalKey{qos: q.name}), q.group.except(group))
		s.watch(t.total(totalKey{qos: q.name, user: owner.User}), q.perUser.except(perUser))
		s.watch(t.total(totalKey{qos: q.name, account: s.leaf.account}), q.perAccount.except(perAccount))
		group = group.orElse(q.group)
		perUser = perUser.orElse(q.perUser)
		perAccount = perAccount.orElse(q.perAccount)
		s.perJob = s.perJob.orElse(q.perJob)
	}
	own := noBounds
	for b := s.leaf; b != nil; b = b.parent {
		s.watch(&b.running, b.group.except(group))
		own = own.orElse(b.perUser)
		s.perJob = s.perJob.orElse(b.perJob)
	}
	s.watch(&s.leaf.running, own.except(perUser).except(perAccount))
	if t.accounts.everyUser != nil {
		s.watch(t.total(totalKey{user: owner.User}), *t.accounts.everyUser)
	}
	return s
}

// qosOf returns those that apply, the stronger first, and gives the standing the job's own.
func (t *tree) qosOf(owner *Owner, s *standing) (list []*qos) {
	name := strings.ToLower(owner.QOS)
	for b := s.leaf; b != nil && name == ""; b = b.parent {
		name = b.defaultQOS
	}
	if name == "" {
		name = "normal"
	}
	ofPartition, ofJob := t.qos[strings.ToLower(t.m.Partitions[owner.Partition].QOS)], t.qos[name]
	if ofPartition != nil && ofPartition != ofJob {
		list = append(list, ofPartition)
	}
	if ofJob != nil {
		s.qos = *ofJob
		list = append(list, ofJob)
		if ofJob.overridesPartition {
			slices.Reverse(list)
		}
	}
	return list
}

func (t *tree) total(key totalKey) *total {
	if t.totals[key] == nil {
		t.totals[key] = new(total)
	}
	return t.totals[key]
}

// watch counts the owner's jobs in a total, which other owners' limits may bound even where these do not.
func (s *standing) watch(used *total, limit bounds) {
	if !slices.Contains(s.totals, used) {
		s.totals = append(s.totals, used)
	}
	for measure, most := range limit {
		switch {
		case math.IsInf(most, 1):
		case measure == nodes:
			s.nodeGates = append(s.nodeGates, gate{used, measure, most})
		default:
			s.gates = append(s.gates, gate{used, measure, most})
		}
	}
}

// allows reports whether a job would keep within the limits on running jobs, but for those on nodes.
func (s *standing) allows(job *bounds) bool {
	for _, g := range s.gates {
		if g.used.bounds[g.measure]+job[g.measure] > g.most+roundingMB {
			return false
		}
	}
	return true
}

// roundingMB is below any amount that a job can have, and above the error of adding and taking away such amounts.
const roundingMB = 1e-4

// count adds a job to the totals, or with sign -1 takes it out.
func (s *standing) count(j *job, sign int) {
	for _, used := range s.totals {
		for measure := range seconds {
			used.bounds[measure] += float64(sign) * j.size[measure]
		}
		if len(j.nodes) > 0 && used.jobsOn == nil {
			used.jobsOn = map[int32]int{}
		}
		for _, node := range j.nodes {
			used.jobsOn[node] += sign
			if used.jobsOn[node] == 0 {
				delete(used.jobsOn, node)
			}
		}
	}
}

// allowsNodes reports whether a job with those shares would keep within the limits on nodes.
// One that is spread over more nodes than it needs is not charged for those, or it might never start.
func (s *standing) allowsNodes(j *job, shares []machine.Share) bool {
	for _, g := range s.nodeGates {
		var added int32
		for _, share := range shares {
			if g.used.jobsOn[share.Node] == 0 {
				added++
			}
		}
		if added > 0 && float64(len(g.used.jobsOn))+float64(min(added, j.Nodes)) > g.most {
			return false
		}
	}
	return true
}

// A Gatekeeper tells the jobs that limits would hold back for ever.
type Gatekeeper struct{ tree *tree }

// NewGatekeeper takes accounts that Include every owner it will be asked about.
func NewGatekeeper(m *machine.Machine, accounts *Accounts) Gatekeeper {
	return Gatekeeper{newTree(m, accounts)}
}

// Admits reports whether a job could start if no other ran. Longest is the time limit that it may have at most, or +Inf.
func (g Gatekeeper) Admits(owner *Owner, r *machine.Request) (longest float64, ok bool) {
	s := g.tree.standingOf(owner)
	job := measure(r, 1)
	for i := range job {
		if job[i] > s.perJob[i] {
			return 0, false
		}
	}
	exceeds := func(g gate) bool { return job[nodes] > g.most }
	return s.perJob[seconds], s.allows(&job) && !slices.ContainsFunc(s.nodeGates, exceeds)
}
