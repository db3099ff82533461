package slurm

import (
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"

	"github.com/gridsweep/gridsweep/simcore/internal/machine"
	"github.com/gridsweep/gridsweep/workloads/sheet"
)

// An Owner is who a job is charged to. Jobs share them.
type Owner struct {
	User, Account, QOS string
	Partition          int
}

// Include gives an association to each owner that has none, with one share. It returns how many it added for users.
func (a *Accounts) Include(owners []*Owner, m *machine.Machine) (added int) {
	index := newIndex(a)
	for _, owner := range owners {
		if index.find(owner, m.Partitions[owner.Partition].Name) >= 0 {
			continue
		}
		one := association{account: owner.Account, user: owner.User, terms: newTerms()}
		if one.account == "" {
			one.account = root
		}
		a.associations = append(a.associations, one)
		index.add(len(a.associations)-1, &one)
		added++
	}
	return added
}

// An index finds users' associations.
type index struct {
	exact map[[3]string]int
	// loose has the first association of each user in each account, and under no account the user's first of all.
	loose map[[2]string]int
}

func newIndex(a *Accounts) index {
	x := index{map[[3]string]int{}, map[[2]string]int{}}
	for i := range a.associations {
		if one := &a.associations[i]; one.user != "" {
			x.add(i, one)
		}
	}
	return x
}

func (x index) add(i int, one *association) {
	x.exact[[3]string{one.account, one.user, one.partition}] = i
	for _, key := range [][2]string{{one.account, one.user}, {"", one.user}} {
		if _, isTaken := x.loose[key]; !isTaken {
			x.loose[key] = i
		}
	}
}

// find returns -1 for an owner with no association.
func (x index) find(owner *Owner, partition string) int {
	for _, partition := range []string{partition, ""} {
		if i, ok := x.exact[[3]string{owner.Account, owner.User, partition}]; ok {
			return i
		}
	}
	if i, ok := x.loose[[2]string{owner.Account, owner.User}]; ok {
		return i
	}
	return -1
}

// eachTerms visits those of every association and QOS.
func (a *Accounts) eachTerms(visit func(*terms)) {
	for i := range a.associations {
		visit(&a.associations[i].terms)
	}
	for i := range a.qos {
		visit(&a.qos[i].terms)
	}
}

// LiftLimits removes all limits, and reports whether there were any.
func (a *Accounts) LiftLimits() (hadAny bool) {
	a.eachTerms(func(t *terms) {
		for _, b := range []*bounds{&t.group, &t.perUser, &t.perAccount, &t.perJob} {
			hadAny = hadAny || *b != noBounds
			*b = noBounds
		}
	})
	return hadAny
}

// A UserLimit is something that each user's running jobs may have only so much of.
type UserLimit int

// The limits that LimitUsers can set.
const (
	UserJobs UserLimit = jobs
	UserCPUs UserLimit = cpus
	UserGPUs UserLimit = gpus
)

// LimitUsers bounds each user over all accounts and QOS, in place of the limits of that kind that users have.
func (a *Accounts) LimitUsers(limit UserLimit, most float64) {
	a.eachTerms(func(t *terms) { t.perUser[limit] = math.Inf(1) })
	for i := range a.associations {
		if one := &a.associations[i]; one.user != "" {
			one.group[limit] = math.Inf(1)
		}
	}
	if a.everyUser == nil {
		a.everyUser = new(noBounds)
	}
	a.everyUser[limit] = most
}

// Override changes what sacctmgr would list. The keys account, user and qos say of what, and the others are its columns.
func (a *Accounts) Override(place string, changes map[string]string) error {
	r := record{}
	for key, text := range changes {
		r[sheet.Fold(key)] = value{key, text, place}
	}
	targets, err := a.targets(r["account"].text, r["user"].text, r["qos"].text)
	if err != nil {
		return fmt.Errorf("%s: %w", place, err)
	}
	var g reading
	for _, column := range slices.Sorted(maps.Keys(r)) {
		if column == "account" || column == "user" || column == "qos" {
			continue
		}
		for _, t := range targets {
			if !t.set(&g, column, r[column]) {
				g.fail(r[column], "the keys are Share, Priority, UsageFactor, GrpJobs, GrpTRES, MaxJobs, MaxTRES, MaxWall, "+
					"MaxJobsPU, MaxTRESPU, MaxJobsPA and MaxTRESPA")
			}
		}
	}
	return g.err
}

func (a *Accounts) targets(account, user, qosName string) (targets []*terms, _ error) {
	if (qosName == "") == (account+user == "") {
		return nil, errors.New("give either a qos, or an account, a user or both")
	}
	if qosName != "" {
		i := slices.IndexFunc(a.qos, func(q qos) bool { return q.name == qosName })
		if i < 0 {
			i, a.qos = len(a.qos), append(a.qos, qos{qosName, newTerms()})
		}
		return []*terms{&a.qos[i].terms}, nil
	}
	hasMembers := account == root
	for i := range a.associations {
		one := &a.associations[i]
		hasMembers = hasMembers || one.account == account
		if one.user == user && (account == "" || one.account == account) {
			targets = append(targets, &one.terms)
		}
	}
	if targets == nil && user == "" && hasMembers {
		a.associations = append(a.associations, association{account: account, terms: newTerms()})
		targets = append(targets, &a.associations[len(a.associations)-1].terms)
	}
	if targets == nil {
		return nil, fmt.Errorf("neither the accounts nor the log has account %q with user %q", account, user)
	}
	return targets, nil
}
