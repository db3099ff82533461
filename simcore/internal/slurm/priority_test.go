package slurm

import (
	"fmt"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/gridsweep/gridsweep/simcore/internal/machine"
	"github.com/gridsweep/gridsweep/workloads"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// A recording is a run of real Slurm 22.05, with a scheduler that has its settings and accounts.
type recording struct {
	*Scheduler
	trace *workloads.Trace
}

func openRecording(t *testing.T, name string) recording {
	t.Helper()
	dir := filepath.Join("..", "..", "replay", "testdata", "slurm", name)
	text := func(base string) *strings.Reader {
		return strings.NewReader(string(must(os.ReadFile(filepath.Join(dir, base)))))
	}
	conf := must(readPath(filepath.Join(dir, "slurm.conf")))
	m, accounts := must(conf.Machine()), &Accounts{}
	m.Freeze()
	if err := accounts.ReadAssociations("assoc", text("assoc.txt"), ""); err != nil {
		t.Fatal(err)
	}
	if err := accounts.ReadQOS("qos", text("qos.txt")); err != nil {
		t.Fatal(err)
	}
	config := &Config{Settings: must(conf.Settings()), Accounts: accounts}
	return recording{NewScheduler(config, m, machine.NewState(m), nil),
		must(workloads.Read("log", text("sacct.txt"), workloads.ReadOptions{}))}
}

func (r recording) job(index int) *job {
	record, detail := r.trace.Records[index], r.trace.Details[index]
	request := must(machine.NewMatcher(r.m).Match(machine.Ask{
		Total: machine.Amount{Cores: record.Processors, GPUs: detail.GPUs, Memory: int64(detail.Memory)},
		Nodes: detail.Nodes, Partition: detail.Partition,
	}))
	owner := &Owner{User: detail.User, Account: detail.Account, QOS: detail.QOS, Partition: int(request.Partition)}
	j := &job{
		standing: r.ledger.standingOf(owner), size: measure(request, 0),
		start: record.Submit + record.Wait,
	}
	j.Job = Job{Job: machine.Job{Request: request, Limit: record.RequestedTime}, Owner: owner, RequestedCPUs: record.Processors, Submit: record.Submit}
	if detail.RequestedProcessors > 0 {
		j.RequestedCPUs = detail.RequestedProcessors
	}
	j.fixed = r.fixedPriority(j)
	return j
}

// A sample is what sprio and sshare printed at a time, in cells.
type sample struct {
	time                  float64
	jobs, users, accounts [][]string
}

func (r recording) samples(name string) (samples []sample) {
	isShares := false
	for line := range strings.Lines(string(must(os.ReadFile(filepath.Join("testdata", name+"-samples.txt"))))) {
		cells := strings.Split(strings.TrimSpace(line), "|")
		switch last := len(samples) - 1; {
		case len(cells) == 1:
			date := must(time.Parse("2006-01-02T15:04:05", cells[0]))
			samples, isShares = append(samples, sample{time: float64(date.Unix()) - r.trace.Origin}), false
		case cells[0] == "JOBID", cells[0] == "Account":
			isShares = cells[0] == "Account"
		case !isShares:
			samples[last].jobs = append(samples[last].jobs, cells)
		case cells[1] != "":
			samples[last].users = append(samples[last].users, cells)
		case cells[0] != root:
			samples[last].accounts = append(samples[last].accounts, cells)
		}
	}
	return samples
}

func (r recording) leaf(cells []string) *branch {
	return r.ledger.branches[r.ledger.index.find(&Owner{Account: cells[0], User: cells[1]}, "")]
}

func number(text string) float64 { return must(strconv.ParseFloat(text, 64)) }

// The columns of the samples.
const (
	sprioPriority, sprioAge, sprioFairShare, sprioSize = 2, 3, 4, 5
	sshareUsage, sshareFairShare                       = 5, 7
)

func TestPrioritiesAreThoseThatSprioShows(t *testing.T) {
	checked := 0
	for _, name := range []string{"b1", "b2"} {
		r := openRecording(t, name)
		for _, sample := range r.samples(name) {
			for _, cells := range sample.jobs {
				j := r.job(int(number(cells[0])) - 1)
				if j.RequestedCPUs < j.Total.Cores && number(cells[sprioAge])*r.MaxAge < r.CalcPeriod {
					continue // Slurm sizes a new job for whole nodes by its request for a period or so, and the model does not.
				}
				j.leaf.fairShare, r.ledger.settled = number(cells[sprioFairShare]), j.Submit+number(cells[sprioAge])*r.MaxAge
				got := float64(r.priorityOf(j))
				if math.Abs(got-number(cells[sprioPriority])) > 1 || math.Abs(r.sizeFactor(j)-number(cells[sprioSize])) > 1e-6 {
					t.Errorf("%s: the priority is %v and the size %v, where sprio shows %v", name, got, r.sizeFactor(j), cells)
				}
				checked++
			}
		}
	}
	t.Logf("%d priorities", checked)
	if checked < 20 {
		t.Errorf("only %d priorities were checked", checked)
	}
}

func TestFairShareIsWhatSshareShows(t *testing.T) {
	for _, name := range []string{"b1", "b2"} {
		r := openRecording(t, name)
		for _, sample := range r.samples(name) {
			for _, cells := range sample.users {
				r.leaf(cells).usage = number(cells[sshareUsage])
			}
			r.ledger.shareOut(&r.Settings)
			if r.IsClassic {
				// Here Slurm's figure for an account is a period older than its users', so it is not their sum.
				for _, cells := range sample.accounts {
					i := slices.IndexFunc(r.ledger.branches,
						func(b *branch) bool { return b.account == cells[0] && b.user == "" })
					r.ledger.branches[i].usage = number(cells[sshareUsage])
				}
				r.ledger.root.shareClassically(1, 1, 1, r.Dampening)
			}
			for _, cells := range sample.users {
				if got := r.leaf(cells).fairShare; math.Abs(got-number(cells[sshareFairShare])) > 1e-4 {
					t.Errorf("%s: the factor is %v, where sshare shows %v", name, got, cells)
				}
			}
		}
	}
}

// replayUsage charges the jobs as they really ran, until a period that ends at a time.
func (r recording) replayUsage(until float64) {
	type event struct {
		time float64
		job  *job
	}
	var events []event
	for i := range r.trace.Records {
		j := r.job(i)
		shares := make([]machine.Share, j.Nodes)
		shares[0].Cores = j.Total.Cores
		j.billing = r.billingOf(j, shares)
		events = append(events, event{j.start, j}, event{j.start + r.trace.Records[i].Runtime, j})
	}
	slices.SortStableFunc(events, func(a, b event) int { return int(a.time - b.time) })
	r.priorityTimer.phase = math.Mod(until, r.CalcPeriod)
	r.ledger.settled = r.priorityTimer.phase - r.CalcPeriod
	for _, e := range events {
		if e.time >= until {
			break
		}
		r.advance(e.time)
		if e.time == e.job.start {
			r.ledger.start(e.job)
		} else {
			r.ledger.finish(e.job, e.time)
		}
	}
	r.advance(until)
}

func TestUsageIsWhatSshareShows(t *testing.T) {
	checked := 0
	for _, sample := range openRecording(t, "b2").samples("b2") {
		r := openRecording(t, "b2")
		// A job's age tells when the last period ended.
		i := slices.IndexFunc(sample.jobs,
			func(cells []string) bool { return number(cells[sprioAge]) > 0 && number(cells[sprioAge]) < 1 })
		if i < 0 {
			continue
		}
		aged := r.job(int(number(sample.jobs[i][0])) - 1)
		r.replayUsage(math.Round(aged.Submit + number(sample.jobs[i][sprioAge])*r.MaxAge))
		total := r.ledger.root.sumUsage()
		for _, cells := range sample.users {
			if got := r.leaf(cells).usage / total; math.Abs(got-number(cells[sshareUsage])) > 0.0005 {
				t.Errorf("the share of usage is %v, where sshare shows %v", got, cells)
			}
			checked++
		}
	}
	if checked < 20 {
		t.Errorf("only %d shares were checked", checked)
	}
}

func TestFairTreeRanksTiesAndParentsAsSlurmDoes(t *testing.T) {
	const listing = "Account|User|Share\nroot||1\n a||1\n  a|x|1\n  a|y|3\n b||1\n  b|z|1\n c||parent\n  c|w|2\n d||0\n  " +
		"d|v|parent\n"
	accounts := &Accounts{}
	if err := accounts.ReadAssociations("test", strings.NewReader(listing), ""); err != nil {
		t.Fatal(err)
	}
	tree := newTree(&machine.Machine{}, accounts)
	// The accounts a and b are equal, so their users are merged; w competes with them, and leads; d has no share.
	for i, usage := range []float64{5, 5, 10, 10, 0} {
		tree.leaves[i].usage = usage
	}
	tree.shareOut(&Settings{})
	var ranks []string
	for _, leaf := range tree.leaves {
		ranks = append(ranks, fmt.Sprint(leaf.user, math.Round(5*leaf.fairShare)))
	}
	if got := strings.Join(ranks, " "); got != "x2 y4 z3 w5 v1" {
		t.Errorf("the ranks are %s", got)
	}
}

func TestTheFirstLimitDefinedWinsAndGroupLimitsAllHold(t *testing.T) {
	m := must(mustParse(t, "NodeName=a CPUs=99\nPartitionName=p Nodes=a QOS=ofp\nPartitionName=q Nodes=a").Machine())
	m.Freeze()
	accounts := &Accounts{}
	const associations = "Account|User|MaxTRES|GrpTRES\nroot|||cpu=50\n a||cpu=10|\n  a|x||\n"
	const list = "Name|Priority|MaxTRES|Flags\nofp|0|cpu=20|\nbig|0|cpu=60|\nover|0|cpu=30|OverPartQOS\n"
	if accounts.ReadAssociations("test", strings.NewReader(associations), "") != nil ||
		accounts.ReadQOS("test", strings.NewReader(list)) != nil {
		t.Fatal("a listing is refused")
	}
	for owner, most := range map[Owner]int32{
		{"x", "a", "", 1}: 10, {"x", "a", "big", 0}: 20, {"x", "a", "over", 0}: 30, {"x", "a", "big", 1}: 50,
	} {
		for _, cores := range []int32{most, most + 1} {
			request := must(machine.NewMatcher(m).Match(machine.Ask{Total: machine.Amount{Cores: cores}}))
			if _, isAdmitted := NewGatekeeper(m, accounts).Admits(&owner, request); isAdmitted != (cores == most) {
				t.Errorf("%+v with %d cores is judged wrongly", owner, cores)
			}
		}
	}
}
