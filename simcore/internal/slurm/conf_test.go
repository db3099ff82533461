package slurm

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/gridsweep/gridsweep/simcore"
	"github.com/gridsweep/gridsweep/simcore/internal/machine"
)

func mustParse(t *testing.T, lines string) *Conf {
	t.Helper()
	conf, err := (*Conf)(nil).With("test", lines)
	if err != nil {
		t.Fatal(err)
	}
	return conf
}

// readFolder writes files, and reads the slurm.conf among them.
func readFolder(t *testing.T, files map[string]string) (*Conf, error) {
	t.Helper()
	dir := t.TempDir()
	for name, text := range files {
		if err := os.WriteFile(filepath.Join(dir, name), []byte(text), 0o666); err != nil {
			t.Fatal(err)
		}
	}
	return readPath(filepath.Join(dir, "slurm.conf"))
}

func readPath(path string) (*Conf, error) {
	file, err := simcore.HashFile(path)
	if err != nil {
		return nil, err
	}
	return ReadConf(file)
}

func TestAConfigurationPastALimitIsRefused(t *testing.T) {
	const everyNode = "NodeName=n[1-200000]\n"
	for want, files := range map[string]map[string]string{
		"limit of 1000 files":            {"slurm.conf": strings.Repeat("Include a\n", 40), "a": strings.Repeat("Include b\n", 40), "b": ""},
		"limit of 64 MiB or 1000000 lin": {"slurm.conf": strings.Repeat("Include a\n", 900), "a": strings.Repeat("\n", 400_000)},
		"limit of 10000000 nodes in all": {"slurm.conf": everyNode + "PartitionName=a Nodes=" + strings.Repeat("ALL,", 9000) + "n1"},
	} {
		conf, err := readFolder(t, files)
		if err == nil {
			_, err = conf.Machine()
		}
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %.200v, want %s", err, want)
		}
	}
}

func TestASitesFileIsReadAsItStands(t *testing.T) {
	conf, err := readFolder(t, map[string]string{
		"slurm.conf": "\ufeff# Our cluster\r\nclustername = Oak\r\nPreemptType=preempt/qos # since May\r\nLicenses=\r\n" +
			"SCHEDULERPARAMETERS=bf_continue,bf_window=2880,\\\r\nbf_busy_nodes\r\nPriorityDecayHalfLife=14-0\r\nPriorityMaxAge=1:30:00\r\n" +
			"include /no/such/folder/%c-nodes.conf\r\nInclude part*.conf\r\n",
		"oak-nodes.conf": "NodeName=DEFAULT Sockets=2 CoresPerSocket=4 ThreadsPerCore=2 RealMemory=64000 State=UNKNOWN\n" +
			"NodeName=cn[01-04] Feature=\"ib,old\"\nnodename=default RealMemory=128000 MemSpecLimit=1000\n" +
			"NodeName=gpu-[1-2] CPUs=32 Gres=gpu:a100:4(S:0-1),gpu:v100:1,nvme:1T Weight=9\nNodeName=later State=FUTURE\n" +
			"DownNodes=cn04 State=DOWN Reason=\"bad DIMM\"\nNodeSet=fast Feature=ib\n",
		"partitions.conf": "PartitionName=DEFAULT MaxTime=2-00:00:00 State=UP\nPartitionName=main Nodes=fast Default=YES\n" +
			"PartitionName=all Nodes=ALL OverSubscribe=EXCLUSIVE MaxTime=INFINITE PriorityTier=3 " +
			"TRESBillingWeights=\"CPU=1,Mem=0.5G\"\n",
	})
	if err != nil {
		t.Fatal(err)
	}
	m, err := conf.Machine()
	if err != nil {
		t.Fatal(err)
	}
	m.Freeze()
	settings, _ := conf.Settings()
	main, all, gpu := m.Partitions[0], m.Partitions[1], m.Nodes[4]
	for i, c := range [][2]string{
		{fmt.Sprint(m.Groups(), len(m.Nodes), len(conf.Included)), "[cn gpu] 5 2"},
		{fmt.Sprint(m.Nodes[0].Has, gpu.Has, gpu.GPUTypes, gpu.Weight), "{16 0 65536000} {32 5 130048000} [a100 v100] 9"},
		{fmt.Sprint(main.Nodes.Len(), main.IsDefault, main.MaxTime, main.Exclusive), "3 true 172800 false"},
		{fmt.Sprint(all.Nodes.Len(), all.MaxTime, all.Exclusive, all.Tier, all.Billing.MB*1024), "5 0 true 3 0.5"},
		{fmt.Sprint(settings.Window/60, settings.HalfLife/86400, settings.MaxAge, settings.BackfillInterval), "2880 14 5400 30"},
		{fmt.Sprint(conf.Unmodelled()), "[Gres=nvme SCHEDULERPARAMETERS=bf_busy_nodes]"},
	} {
		if c[0] != c[1] {
			t.Errorf("check %d: got %s, want %s", i, c[0], c[1])
		}
	}
}

func TestABadFileIsRefusedByLineAndCause(t *testing.T) {
	for text, want := range map[string]string{
		"\nNodeName=a CPUs=many":                   "slurm.conf:2: CPUs=many: this must be a number",
		"NodeName=a[1-":                            "slurm.conf:1: NodeName=a[1-: the host list",
		"NodeName=a[1-9999999]":                    "past the limit",
		"NodeName=a\nNodeName=a":                   "slurm.conf:2: NodeName=a: the node a is defined twice",
		"NodeName=a\nPartitionName=p Nodes=b":      "no NodeName line defines b",
		"NodeName=a\nPartitionName=p MaxTime=soon": "this must be a time",
		"Include slurm.conf":                       "includes itself",
		"Include nodes.conf":                       "slurm.conf:1: the included file nodes.conf is missing",
		"JobID|User":                               "is not Key=Value",
		"SchedulerParameters=bf_window=x":          "bf_window=x: this must be a number",
	} {
		conf, err := readFolder(t, map[string]string{"slurm.conf": text})
		if err == nil {
			_, err = conf.Machine()
		}
		if err == nil {
			_, err = conf.Settings()
		}
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q gives %v, want %s", text, err, want)
		}
	}
}

func FuzzConf(f *testing.F) {
	f.Add("NodeName=DEFAULT CPUs=4\nNodeName=a[1-3] Gres=gpu:x:2 RealMemory=9\nNodeSet=s Nodes=a1\nPartitionName=p " +
		"Nodes=s,a2 MaxTime=1-2\n" +
		"SchedulerParameters=bf_interval=-1 PriorityWeightTRES=Mem=1G")
	f.Fuzz(func(t *testing.T, text string) {
		conf, err := (*Conf)(nil).With("test", text)
		if err != nil {
			return
		}
		conf.Unmodelled()
		if _, err := conf.Settings(); err != nil && !strings.HasPrefix(err.Error(), "test: ") {
			t.Fatalf("the error has no place: %v", err)
		}
		if m, err := conf.Machine(); err == nil {
			m.Freeze()
			if m.Has.Cores < int32(len(m.Nodes)) || m.Has.Memory < 0 {
				t.Fatalf("%d nodes have %+v", len(m.Nodes), m.Has)
			}
		}
	})
}

func FuzzAccounts(f *testing.F) {
	f.Add("Account|User|Share|Par Name|GrpTRES|Name|Priority\nroot||1\n a||parent|b|cpu=4\n  b|||a\n  b|u|2\n")
	m := &machine.Machine{}
	f.Fuzz(func(t *testing.T, text string) {
		accounts := &Accounts{}
		_ = accounts.ReadQOS("test", strings.NewReader(text))
		if accounts.ReadAssociations("test", strings.NewReader(text), "") != nil {
			return
		}
		tree := newTree(m, accounts)
		for _, isClassic := range []bool{false, true} {
			tree.shareOut(&Settings{IsClassic: isClassic, Dampening: 1})
			for _, leaf := range tree.leaves {
				if !(leaf.fairShare >= 0 && leaf.fairShare <= 1) {
					t.Fatalf("%+v has a factor of %v", leaf.association, leaf.fairShare)
				}
			}
		}
	})
}

func TestSpacesAfterSeparatorsKeepTheTreeOfAccounts(t *testing.T) {
	var a Accounts
	err := a.ReadAssociations("assoc", strings.NewReader("Cluster, Account, User\nc, root,\nc,  faculty,\nc,   lab,\n"), "")
	if err != nil || a.associations[2].parent != "faculty" {
		t.Errorf("got %+v, %v", a.associations, err)
	}
}
