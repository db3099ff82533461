package table

import (
	"fmt"
	"strings"

	"github.com/gridsweep/gridsweep/workloads/sheet"
)

// A Role is what a column tells.
type Role int

// The roles. Those from Submit to JobMemory hold quantities.
const (
	ID Role = iota
	Submit
	Eligible
	Start
	End
	Wait
	Runtime
	Limit
	ThinkTime
	Processors
	RequestedProcessors
	Nodes
	GPUs
	Tasks
	UsedMemory
	RequestedMemory
	JobMemory
	PrecedingJob
	Array
	User
	Group
	Queue
	Name
	State
	Account
	QOS
	Partition
	Constraints
	NodeList
	Cluster
	AllocTRES
	ReqTRES
	AllocGRES
	ReqGRES
	roleCount
)

// A spelling is a role's name and the folded names of the columns that have it, each list in order of preference.
type spelling struct {
	role string
	// usual come first, then others, and vague only for want of any other way to tell. docs/reference/traces.md lists all but the vague.
	usual, others, vague string
}

var spellings = [roleCount]spelling{
	ID: {"job_id", "jobidraw jobid", "jobnumber idjob", "job id"},
	Submit: {"submit", "submit submittime submitted arrival", "submissiontime submittedat arrivaltime subtime qsubtime timesubmit",
		"submission"},
	Eligible:  {"eligible", "eligible", "", ""},
	Start:     {"start", "start", "starttime started startedat startingtime timestart", ""},
	End:       {"end", "end", "endtime ended endedat finish finishtime finished timeend", ""},
	Wait:      {"wait", "wait", "waittime waitingtime", ""},
	Runtime:   {"runtime", "elapsedraw elapsed runtime duration", "elapsedtime executiontime ruwallclock", "wallclock run"},
	Limit:     {"requested_time", "timelimitraw timelimit requestedtime estimate", "reqtime requestedwalltime wallclockreq", ""},
	ThinkTime: {"think_time", "thinktime", "", ""},
	Processors: {
		"processors", "alloccpus ncpus processors procs cpus cores slots size",
		"allocatedprocessors nprocs nproc numprocs numcpus ncores numcores cpunum numcoresalloc", "",
	},
	RequestedProcessors: {
		"requested_processors", "reqcpus",
		"requestedprocessors reqprocs requestedcpus processorsreq requestednumberofresources reqnprocs cpusreq", "",
	},
	Nodes:           {"nodes", "nnodes nodes", "allocnodes numnodes nodenum numhosts numnodesalloc nodesalloc nodesreq", ""},
	GPUs:            {"gpus", "gpus", "ngpus numgpus gpunum numgpusalloc gpusreq", ""},
	Tasks:           {"tasks", "ntasks", "", ""},
	UsedMemory:      {"used_memory", "maxrss usedmemory", "", ""},
	RequestedMemory: {"requested_memory", "reqmem requestedmemory", "reqmemory mempercpu memorypercpu mempercore memorypercore", ""},
	JobMemory:       {"job_memory", "jobmemory", "memory mem totalmemory", ""},
	PrecedingJob:    {"preceding_job", "precedingjob", "precedingjobnumber", ""},
	Array:           {"array", "arrayjobid", "idarrayjob", ""},
	User:            {"user", "user", "username userid uid owner iduser", ""},
	Group:           {"group", "group", "groupid gid idgroup account project", ""},
	Queue:           {"queue", "queue partition", "qname queuenumber queueid", ""},
	Name:            {"job_name", "jobname", "executable executableid", "name application"},
	State:           {"status", "state status", "jobstate success", ""},
	Account:         {"account", "account", "project", ""},
	QOS:             {"qos", "qos", "", ""},
	Partition:       {"partition", "partition", "", ""},
	Constraints:     {"constraints", "constraints", "", ""},
	NodeList:        {"node_list", "nodelist", "", ""},
	Cluster:         {"cluster", "cluster", "", ""},
	AllocTRES:       {"alloc_tres", "alloctres", "", ""},
	ReqTRES:         {"req_tres", "reqtres", "", ""},
	AllocGRES:       {"alloc_gres", "allocgres", "", ""},
	ReqGRES:         {"req_gres", "reqgres", "", ""},
}

// A claim is that a column's name gives it a role. The lowest rank wins.
type claim struct {
	role Role
	rank int
}

// The ranks at which each list of a spelling begins.
const (
	rankOther = 100
	rankVague = 200
)

var claims = func() map[string][]claim {
	byName := map[string][]claim{}
	for role, s := range spellings {
		for tier, names := range []string{s.usual, s.others, s.vague} {
			for i, name := range strings.Fields(names) {
				byName[name] = append(byName[name], claim{Role(role), tier*rankOther + i})
			}
		}
	}
	return byName
}()

func wordSet(words string) map[string]bool {
	set := map[string]bool{}
	for word := range strings.FieldsSeq(words) {
		set[word] = true
	}
	return set
}

// Advice tells the user how to name columns.
const Advice = `say what the columns are with --column processors=NAME, or columns = {processors = "NAME"} in a spec`

// Choices are the user's word on which column has each role.
type Choices [roleCount]struct {
	given  bool
	column string
}

// Set gives a role to a column, or to none if its name is empty.
func (c *Choices) Set(role, column string) error {
	var known []string
	for i, s := range spellings {
		if sheet.Fold(s.role) != sheet.Fold(role) {
			known = append(known, s.role)
			continue
		}
		if c[i].given {
			return fmt.Errorf("%s is given twice", s.role)
		}
		c[i].given, c[i].column = true, strings.TrimSpace(column)
		return nil
	}
	return fmt.Errorf("%.40q is nothing that a column can be; there are %s", role, strings.Join(known, ", "))
}
