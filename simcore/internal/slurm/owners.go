package slurm

import "github.com/gridsweep/gridsweep/simcore/internal/machine"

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
