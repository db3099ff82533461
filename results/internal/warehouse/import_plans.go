package warehouse

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/gridsweep/gridsweep/results/internal/plans"
	"github.com/gridsweep/gridsweep/results/internal/store"
)

// A history is the plans that an experiment has had, oldest first.
type history []*plans.Version

func (h history) current() *plans.Version { return h[len(h)-1] }

// originOf names a plan alike in every warehouse that it has been brought to, whatever it is called there.
func originOf(version *plans.Version) string { return cmp.Or(version.Origin, version.Digest) }

func (h history) has(version *plans.Version) bool {
	return slices.ContainsFunc(h, func(v *plans.Version) bool { return originOf(v) == originOf(version) })
}

// A lineage is an experiment of the other warehouse.
type lineage struct {
	Arrival
	history history
	// runs are those of all its plans.
	runs store.RunSet
}

// importPlans stores the plans that are missing here, and returns the other warehouse's experiments.
func (m *importer) importPlans(ctx context.Context) ([]*lineage, error) {
	lineages, err := m.readLineages()
	if err != nil {
		return nil, err
	}
	here := map[string]history{}
	for _, name := range m.experiments {
		versions, err := m.into.History(name)
		if err != nil {
			return nil, err
		}
		if len(versions) > 0 {
			here[name] = versions
		}
	}
	m.chooseNames(lineages, here)
	renamed, remarks := map[string]string{}, map[string]bool{}
	for _, l := range lineages {
		if l.NameHere != l.Name {
			renamed[l.Name] = l.NameHere
		}
	}
	defer m.sayAll(remarks)
	for _, l := range lineages {
		adapt := func(plan *plans.Plan) error {
			plan.Experiment = l.NameHere
			plan.Records = m.renameRecords(plan.Records, remarks)
			return plans.RenameViews(plan, renamed)
		}
		for _, version := range missingVersions(here[l.NameHere], l.history) {
			if err := ctx.Err(); err != nil {
				return lineages, err
			}
			if err := m.add(l, version, here[l.NameHere], adapt); err != nil {
				return lineages, err
			}
		}
	}
	// A removal that began before these plans were stored may take their runs for unused.
	return lineages, m.into.Store.Revoke()
}

// readLineages passes over an experiment with a damaged plan.
func (m *importer) readLineages() (lineages []*lineage, _ error) {
	names, err := m.from.Names()
	for _, name := range names {
		l, err := m.readLineage(name)
		switch {
		case err == nil:
			lineages = append(lineages, l)
		case store.IsDamage(err):
			m.damagedPlans = append(m.damagedPlans, err)
		default:
			return nil, err
		}
	}
	return lineages, err
}

func (m *importer) readLineage(name string) (*lineage, error) {
	// This finds a current plan that is lost, for which the one before must not pass.
	current, err := m.from.Version(name)
	if err != nil {
		return nil, err
	}
	versions, err := m.from.History(name)
	if err != nil {
		return nil, err
	}
	if len(versions) == 0 {
		versions = history{current} // It has just been removed, which the next step finds.
	}
	l := &lineage{Arrival: Arrival{Name: name}, history: versions}
	for _, version := range l.history {
		ids, err := m.from.PlannedRuns(version)
		if err != nil {
			return nil, err
		}
		l.runs = store.Union(l.runs, store.NewRunSet(ids))
	}
	return l, nil
}

// chooseNames gives each lineage an experiment here: one that has its current plan, or else one whose own current plan
// it has gone on from, or else a new one. So no experiment here comes to show a plan that does not follow from its own.
func (m *importer) chooseNames(lineages []*lineage, here map[string]history) {
	claimed := map[string]bool{}
	claim := func(fits func(l *lineage, name string) bool) {
		for _, l := range lineages {
			for _, name := range m.experiments {
				if l.NameHere == "" && !claimed[name] && here[name] != nil && fits(l, name) {
					l.NameHere, claimed[name] = name, true
				}
			}
		}
	}
	hasCurrent := func(l *lineage, name string) bool { return here[name].has(l.history.current()) }
	isBehind := func(l *lineage, name string) bool { return l.history.has(here[name].current()) }
	claim(func(l *lineage, name string) bool { return name == l.Name && hasCurrent(l, name) })
	claim(hasCurrent)
	claim(func(l *lineage, name string) bool { return name == l.Name && isBehind(l, name) })
	claim(isBehind)

	for _, l := range lineages {
		isFree := func(name string) bool {
			isAnothers := slices.ContainsFunc(lineages, func(other *lineage) bool {
				return other != l && (other.Name == name || other.NameHere == name)
			})
			return here[name] == nil && m.records[name] == nil && plans.CheckName(name) == nil && !isAnothers
		}
		for n, name := 2, l.Name; l.NameHere == ""; n++ {
			if isFree(name) {
				l.NameHere = name
			}
			name = fmt.Sprintf("%.56s_%d", l.Name, n)
		}
	}
}

// missingVersions returns the plans to add to a history, in the order in which to store them and with the numbers that
// they get. The one that is to be current comes first, with room below it for the rest, so no other is ever taken for current.
func missingVersions(here, there history) (missing history) {
	for _, version := range slices.Backward(there) {
		if !here.has(version) && !missing.has(version) {
			missing = append(missing, version)
		}
	}
	used := map[int]bool{}
	latest := 0
	for _, version := range here {
		used[version.Number] = true
		latest = version.Number
	}
	var numbered history
	add := func(version plans.Version, number int) {
		version.Number, used[number] = number, true
		numbered = append(numbered, &version)
	}
	switch {
	case !here.has(there.current()):
		latest = max(there.current().Number, latest+len(missing))
		add(*there.current(), latest)
		missing = missing[1:]
	case latest-len(used) < len(missing):
		// The current plan stays so, under a number that leaves room.
		latest += len(missing) + 1
		add(*here.current(), latest)
	}
	for _, version := range missing {
		number := min(version.Number, latest)
		for number < 1 || used[number] {
			number = (number + latest - 1) % latest
		}
		add(*version, number)
	}
	return numbered
}

// add stores one of missingVersions. earlier has the plans that the experiment had here before the import.
func (m *importer) add(l *lineage, version *plans.Version, earlier history, adapt func(*plans.Plan) error) (err error) {
	if earlier.has(version) {
		version.Plan, err = m.into.LoadPlan(version)
		if err != nil {
			return err
		}
		return m.into.WriteVersion(version)
	}
	version.Plan, err = m.from.LoadPlan(version)
	if err != nil {
		return err
	}
	if err := adapt(version.Plan); err != nil {
		return err
	}
	version.Origin, version.Dir = originOf(version), m.into.wayTo(version.Plan)
	version.Digest, err = plans.Digest(version.Plan)
	if err != nil {
		return err
	}
	if earlier != nil && originOf(version) == originOf(l.history.current()) {
		if err := m.into.retireFigures(l.NameHere, earlier.current().Number); err != nil {
			return err
		}
	}
	if err := m.into.WriteVersion(version); err != nil {
		return err
	}
	l.Plans++
	return nil
}
