package slurm

import (
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"

	"github.com/gridsweep/gridsweep/workloads/sheet"
)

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
	targets, err := a.targets(r["account"].text, r["user"].text, strings.ToLower(r["qos"].text))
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
					"MaxJobsPU, MaxTRESPU, MaxJobsPA, MaxTRESPA, Flags, Preempt and PreemptMode")
			}
		}
	}
	if g.err == nil && g.unmodelled != nil {
		return fmt.Errorf("%s: %s is not modelled, and would have no effect", place, g.unmodelled[0])
	}
	return g.err
}

// targets returns the terms that an override is for. It makes those of a new QOS, and of an account known only by its users.
func (a *Accounts) targets(account, user, qosName string) (targets []*terms, _ error) {
	if (qosName == "") == (account+user == "") {
		return nil, errors.New("give either a qos, or an account, a user or both")
	}
	if qosName != "" {
		i := slices.IndexFunc(a.qos, func(q qos) bool { return q.name == qosName })
		if i < 0 {
			i = len(a.qos)
			a.qos = append(a.qos, qos{qosName, newTerms()})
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
