package slurm

import (
	"fmt"
	"io"
	"maps"
	"math"
	"slices"
	"strings"

	"github.com/gridsweep/gridsweep/simcore/internal/machine"
)

// Accounts are what Slurm's accounting database holds of associations and QOS. The zero value has none.
type Accounts struct {
	associations []association
	qos          []qos
	// everyUser, unless it is nil, bounds each user's running jobs over all accounts.
	everyUser *bounds
	// Notes are for the user.
	Notes []string
}

// An association is an account, or a user within one.
type association struct {
	account, user, partition string
	// parent is the account above an account. It is empty for the root, and where the listing does not say.
	parent string
	terms
}

type qos struct {
	// name is in lower case, as are all names of QOS here. Slurm compares them without regard to case.
	name string
	terms
}

// terms are what sacctmgr lists of an association or a QOS.
type terms struct {
	// shares is asParent for fairshare=parent.
	shares, priority, usageFactor float64
	defaultQOS                    string
	overridesPartition            bool
	// preempts names the QOS that a QOS may pre-empt, and preemptMode is what becomes of its own jobs.
	preempts    []string
	preemptMode machine.PreemptMode
	// group bounds all running jobs together. perUser is an association's MaxJobs, or a QOS's limits for each user.
	group, perUser, perAccount, perJob bounds
}

const (
	asParent = -1
	root     = "root"
)

func newTerms() terms {
	return terms{shares: 1, usageFactor: 1, group: noBounds, perUser: noBounds, perAccount: noBounds, perJob: noBounds}
}

// set reads one column of sacctmgr, by its folded name. It reports whether the model has such a column.
func (t *terms) set(g *reading, column string, v value) (isKnown bool) {
	count := func() float64 {
		if v.text == "-1" {
			return math.Inf(1)
		}
		return g.number(v, 0, math.MaxUint32)
	}
	switch column {
	case "share", "shares", "fairshare":
		t.shares = asParent
		if !v.is("parent") {
			t.shares = g.number(v, 1, math.MaxUint32)
		}
	case "priority":
		t.priority = g.number(v, 0, math.MaxUint32)
	case "usagefactor":
		t.usageFactor = g.number(v, 1, 1e9)
	case "defqos", "defaultqos":
		t.defaultQOS = strings.ToLower(v.text)
	case "flags":
		t.overridesPartition = v.items().has("overpartqos")
		g.unmodelled = append(g.unmodelled, otherItems(v, "overpartqos denyonlimit partitionmaxnodes partitionminnodes")...)
	case "preempt":
		t.preempts = slices.Sorted(maps.Keys(v.items()))
	case "preemptmode":
		t.preemptMode = g.preemptMode(v)
		g.unmodelled = append(g.unmodelled, otherItems(v, preemptModes)...)
	case "grpjobs":
		t.group[jobs] = count()
	case "maxjobs", "maxjobspu", "maxjobsperuser":
		t.perUser[jobs] = count()
	case "maxjobspa", "maxjobsperaccount":
		t.perAccount[jobs] = count()
	case "maxwall", "maxwalldurationperjob":
		t.perJob[seconds] = math.Inf(1)
		if limit := g.duration(v, 0); limit > 0 {
			t.perJob[seconds] = limit
		}
	case "grptres":
		g.readBounds(&t.group, v)
	case "maxtres", "maxtresperjob":
		g.readBounds(&t.perJob, v)
	case "maxtrespu", "maxtresperuser":
		g.readBounds(&t.perUser, v)
	case "maxtrespa", "maxtresperaccount":
		g.readBounds(&t.perAccount, v)
	default:
		return false
	}
	return true
}

// readBounds reads a list such as "cpu=64,mem=1T,gres/gpu=4". Other resources are not modelled.
func (g *reading) readBounds(b *bounds, v value) {
	items := v.items()
	for _, key := range slices.Sorted(maps.Keys(items)) {
		item := items[key]
		measure, isKnown := map[string]int{"cpu": cpus, "node": nodes, "mem": memoryMB, "gres/gpu": gpus}[key]
		switch {
		case item.text == "":
			g.fail(v, "this must be a list such as cpu=64,gres/gpu=4")
		case !isKnown:
			g.unmodelled = append(g.unmodelled, v.key+"="+item.key)
		case item.text == "-1":
			b[measure] = math.Inf(1)
		case measure == memoryMB:
			b[measure] = g.scaled(item, megabytes)
		default:
			b[measure] = g.scaled(item, 0)
		}
	}
}

// harmlessColumns name things, or limit what may be submitted. A log has only jobs that were accepted.
var harmlessColumns = newKeySet(`
	Account Cluster Comment DefWCKey Descr Description ID LFT Lineage Name ParentID ParentName ParID ParName Partition QOS QOSRaw RGT User
	GrpSubmit GrpSubmitJobs MaxSubmit MaxSubmitJobs MaxSubmitPA MaxSubmitPU MaxSubmitJobsPerAccount MaxSubmitJobsPerUser MinTRES`)

func (g *reading) terms(r record) terms {
	t := newTerms()
	for _, column := range slices.Sorted(maps.Keys(r)) {
		if v := r[column]; !t.set(g, column, v) && column != indent && !harmlessColumns.has(column) && !v.is("00:00:00", "-1") {
			g.unmodelled = append(g.unmodelled, v.key)
		}
	}
	// Such a QOS has percentages in place of amounts.
	if r["flags"].items().has("relative") {
		for _, b := range []*bounds{&t.group, &t.perUser, &t.perAccount, &t.perJob} {
			*b = bounds{b[jobs], math.Inf(1), math.Inf(1), math.Inf(1), math.Inf(1), b[seconds]}
		}
	}
	return t
}

func (a *Accounts) noteUnmodelled(name string, g *reading) {
	if len(g.unmodelled) > 0 {
		slices.Sort(g.unmodelled)
		a.Notes = append(a.Notes,
			fmt.Sprintf("%s: these may affect scheduling and are not modelled: %s", name, strings.Join(slices.Compact(g.unmodelled), ", ")))
	}
}

// ReadAssociations takes the output of sacctmgr -P show assoc. Of several clusters it takes the one named.
func (a *Accounts) ReadAssociations(name string, r io.Reader, cluster string) error {
	rows, err := readListing(name, r, "sacctmgr -P show assoc tree", "account", "user")
	if err != nil {
		return err
	}
	rows, err = rowsOfCluster(name, rows, cluster)
	if err != nil {
		return err
	}
	var g reading
	// above has the latest account at each depth.
	var above []string
	for _, row := range rows {
		one := association{
			account: row["account"].text, user: row["user"].text, partition: row["partition"].text, terms: g.terms(row),
		}
		if one.account == "" {
			continue
		}
		// A space after every separator indents the root too.
		if depth := max(0, len(row[indent].text)-len(rows[0][indent].text)); one.user == "" && depth <= len(above) {
			above = append(above[:depth], one.account)
			if depth > 0 {
				one.parent = above[depth-1]
			}
		}
		for _, column := range []string{"parname", "parentname"} {
			if row.has(column) {
				one.parent = row[column].text
			}
		}
		a.associations = append(a.associations, one)
	}
	if len(a.associations) == 0 {
		return fmt.Errorf("%s: it lists no association", name)
	}
	a.noteUnmodelled(name, &g)
	if empty := a.accountThatMayHaveChildren(); empty != "" {
		const form = "%s: it does not show which accounts are within others, so all are taken to be under root, " +
			"though %s has no users; sacctmgr -P show assoc tree shows it"
		a.Notes = append(a.Notes, fmt.Sprintf(form, name, empty))
	}
	return g.err
}

func rowsOfCluster(name string, rows []record, cluster string) ([]record, error) {
	var clusters []string
	for _, row := range rows {
		if own := strings.ToLower(row["cluster"].text); own != "" && !slices.Contains(clusters, own) {
			clusters = append(clusters, own)
		}
	}
	if len(clusters) < 2 {
		return rows, nil
	}
	if !slices.Contains(clusters, strings.ToLower(cluster)) {
		const form = "%s: it lists the clusters %.200s, and the machine's ClusterName is none of them; " +
			"add cluster=NAME to sacctmgr's command"
		return nil, fmt.Errorf(form, name, strings.Join(clusters, ", "))
	}
	return slices.DeleteFunc(rows, func(row record) bool { return !row["cluster"].is(cluster) }), nil
}

// accountThatMayHaveChildren returns an account with no users, if no account's parent is known.
func (a *Accounts) accountThatMayHaveChildren() string {
	hasUsers := map[string]bool{root: true}
	for _, one := range a.associations {
		if one.parent != "" {
			return ""
		}
		hasUsers[one.account] = hasUsers[one.account] || one.user != ""
	}
	for _, one := range a.associations {
		if !hasUsers[one.account] {
			return one.account
		}
	}
	return ""
}

// ReadQOS takes the output of sacctmgr -P show qos.
func (a *Accounts) ReadQOS(name string, r io.Reader) error {
	rows, err := readListing(name, r, "sacctmgr -P show qos", "name", "priority")
	if err != nil {
		return err
	}
	var g reading
	for _, row := range rows {
		a.qos = append(a.qos, qos{strings.ToLower(row["name"].text), g.terms(row)})
	}
	a.noteUnmodelled(name, &g)
	return g.err
}

// DefinesQOS reports whether there is a QOS of that name.
func (a *Accounts) DefinesQOS(name string) bool {
	return slices.ContainsFunc(a.qos, func(q qos) bool { return strings.EqualFold(q.name, name) })
}

// HasQOS reports whether any QOS is defined.
func (a *Accounts) HasQOS() bool { return len(a.qos) > 0 }
