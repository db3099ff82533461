package site

import (
	"cmp"
	"fmt"
	"io"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/gridsweep/gridsweep/simcore"
	"github.com/gridsweep/gridsweep/simcore/internal/machine"
	"github.com/gridsweep/gridsweep/simcore/internal/slurm"
	"github.com/gridsweep/gridsweep/workloads/plural"
)

// addOwners gives each job that fits its association and the cap on its runtime, and marks as unfit those that a limit would hold back for ever.
func (s *Site) addOwners(f *Fitting, unfit []error) (err error) {
	log := f.log
	known := map[slurm.Owner]*slurm.Owner{}
	for i, job := range log.Jobs {
		if unfit[i] != nil {
			continue
		}
		need, record, detail := &f.Needs[job.Record], log.Record(i), detailOf(log, i)
		owner := slurm.Owner{User: detail.User, Account: detail.Account, QOS: detail.QOS, Partition: int(need.Request.Partition)}
		// SWF has only numbers, and groups for accounts.
		if owner.User == "" {
			owner.User = strconv.Itoa(int(record.User))
			if record.Group >= 0 {
				owner.Account = cmp.Or(owner.Account, strconv.Itoa(int(record.Group)))
			}
		}
		if known[owner] == nil {
			known[owner] = new(owner)
			f.owners = append(f.owners, known[owner])
		}
		need.Owner = known[owner]
		need.RequestedCPUs = cmp.Or(detail.RequestedProcessors, int32(job.Size))
		need.Array = detail.Array
	}
	f.Accounts, err = s.readAccounts(f, f.owners)
	if err != nil {
		return err
	}
	f.Notes = append(f.Notes, s.Settings.Preemption.Doubts(f.Machine, f.Accounts, f.owners)...)
	gatekeeper := slurm.NewGatekeeper(f.Machine, f.Accounts)
	for i, job := range log.Jobs {
		need := &f.Needs[job.Record]
		if unfit[i] != nil {
			continue
		}
		longest, isAdmitted := gatekeeper.Admits(need.Owner, need.Request)
		if !isAdmitted {
			unfit[i] = errOverLimit
		} else if longest < cmp.Or(need.MaxRuntime, math.Inf(1)) {
			need.MaxRuntime = longest
		}
	}
	return nil
}

// readAccounts reads the files, adds the owners that they lack, and applies the parameters that override them.
func (s *Site) readAccounts(f *Fitting, owners []*slurm.Owner) (*slurm.Accounts, error) {
	accounts := &slurm.Accounts{}
	if file, isFile := s.params["accounts"].File(); isFile {
		err := file.Read(func(r io.Reader) error { return accounts.ReadAssociations(file.Path, r, s.cluster) })
		if err != nil {
			return nil, err
		}
	}
	if file, isFile := s.params["qos"].File(); isFile {
		err := file.Read(func(r io.Reader) error { return accounts.ReadQOS(file.Path, r) })
		if err != nil {
			return nil, err
		}
	}
	f.Notes = append(f.Notes, accounts.Notes...)
	if !s.Settings.EnforcesLimits {
		hadLimits := accounts.LiftLimits()
		if hadLimits {
			const form = "%s does not have limits in AccountingStorageEnforce, so those that sacctmgr lists do not hold"
			f.Notes = append(f.Notes, fmt.Sprintf(form, s.params["machine"]))
		}
	}
	added := accounts.Include(owners, f.Machine)
	if added > 0 && s.params["accounts"].IsSet() {
		const form = "%s lacks %s of user and account; each such pair gets one share"
		f.Notes = append(f.Notes, fmt.Sprintf(form, s.params["accounts"], plural.Count(added, "pair")))
	}
	for _, l := range userLimits {
		if most := s.params[l.name]; most.IsSet() {
			accounts.LimitUsers(l.limit, most.Float())
		}
	}
	if err := overrideAccounts(accounts, s.params); err != nil {
		return nil, err
	}
	hasSeveralQOS := slices.ContainsFunc(owners, func(o *slurm.Owner) bool { return o.QOS != owners[0].QOS })
	if hasSeveralQOS && !accounts.HasQOS() {
		f.Notes = append(f.Notes,
			"the jobs have several QOS, whose priorities and limits are unknown; give qos the output of sacctmgr -P show qos")
	}
	if unknown := unknownQOS(accounts, owners, f.Machine); unknown != nil && s.params["qos"].IsSet() {
		const form = "%s lacks the QOS %.200s, whose jobs get no priority and no limits from it"
		f.Notes = append(f.Notes, fmt.Sprintf(form, s.params["qos"], strings.Join(unknown, ", ")))
	}
	return accounts, nil
}

// unknownQOS lists those that jobs or partitions name and the accounts lack.
func unknownQOS(accounts *slurm.Accounts, owners []*slurm.Owner, m *machine.Machine) (unknown []string) {
	for _, owner := range owners {
		for _, name := range []string{owner.QOS, m.Partitions[owner.Partition].QOS} {
			if name != "" && !slices.Contains(unknown, name) && !accounts.DefinesQOS(name) {
				unknown = append(unknown, name)
			}
		}
	}
	return unknown
}

func overrideAccounts(accounts *slurm.Accounts, params simcore.Params) error {
	if !params["limits"].IsSet() {
		return nil
	}
	var items []map[string]any
	if err := params.Decode("limits", &items); err != nil {
		return err
	}
	for i, item := range items {
		changes := map[string]string{}
		for key, value := range item {
			changes[key] = fmt.Sprint(value)
			if number, isNumber := value.(float64); isNumber {
				changes[key] = simcore.Float(number).String()
			}
		}
		if err := accounts.Override(fmt.Sprintf("item %d", i+1), changes); err != nil {
			return simcore.Errorf("limits", "%v", err)
		}
	}
	return nil
}
