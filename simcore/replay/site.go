package replay

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/gridsweep/gridsweep/simcore"
	"github.com/gridsweep/gridsweep/simcore/internal/machine"
	"github.com/gridsweep/gridsweep/simcore/internal/slurm"
)

// A site is a machine of nodes as the parameters describe it, with Slurm's settings and accounts.
type site struct {
	params simcore.Params
	// machine is nil where the parameters give no nodes, and only a count of processors is known.
	machine  *machine.Machine
	isSlurm  bool
	settings slurm.Settings
	cluster  string
	inputs   []simcore.File
	notes    []string
}

// newSite returns nil for a scenario that needs no nodes.
func newSite(params simcore.Params, isSlurm bool, shared *simcore.Shared) (*site, error) {
	describes := firstSet(params, "machine", "nodes", "partitions", "node_count", "outages")
	if params["infer_outages"].Bool() {
		describes = cmp.Or(describes, "infer_outages")
	}
	if describes == "" && !isSlurm {
		return nil, nil
	}
	if params["policy"].String() == "conservative" {
		return nil, simcore.Errorf(describes,
			"the policy conservative plans on a count of processors, and takes no nodes or outages")
	}
	if params["memory_per_processor"].IsSet() {
		return nil, simcore.Errorf("memory_per_processor",
			"it is one pool for a count of processors; on nodes, give each its memory")
	}
	s := &site{params: params, isSlurm: isSlurm}
	conf, err := s.readConf(shared)
	if err != nil {
		return nil, err
	}
	s.settings, err = conf.Settings()
	if err != nil {
		return nil, err
	}
	// With no file to say otherwise, limits that are given are meant.
	s.settings.EnforcesLimits = s.settings.EnforcesLimits || !params["machine"].IsSet()
	s.cluster = conf.ClusterName()
	if list := conf.Unmodelled(); len(list) > 0 {
		const form = "%s: these settings affect scheduling and are not modelled: %s"
		s.notes = append(s.notes, fmt.Sprintf(form, cmp.Or(params["machine"].String(), "slurm_conf"), strings.Join(list, ", ")))
	}
	return s, s.build(conf)
}

func firstSet(params simcore.Params, names ...string) string {
	for _, name := range names {
		if params[name].IsSet() {
			return name
		}
	}
	return ""
}

// readConf reads the file, if there is one, and lays over it the lines that the parameters stand for.
func (s *site) readConf(shared *simcore.Shared) (conf *slurm.Conf, err error) {
	if file, isFile := s.params["machine"].File(); isFile {
		conf, err = simcore.Share(shared, file, func() (*slurm.Conf, error) { return slurm.ReadConf(file) })
		if err != nil {
			return nil, err
		}
		s.inputs = conf.Included
	}
	conf, err = conf.With("slurm_conf", s.params["slurm_conf"].String())
	if err != nil {
		return nil, err
	}
	for _, o := range slurmOverrides {
		if value := s.params[o.param.Name]; value.IsSet() {
			conf.Override(o.param.Name, o.key, value.String())
		}
	}
	return conf, nil
}

// build makes the machine of the configuration's nodes, as the parameters change them.
func (s *site) build(conf *slurm.Conf) error {
	m, err := conf.Machine()
	if err != nil {
		return err
	}
	if s.params["machine"].IsSet() && len(m.Nodes) == 0 && !s.params["nodes"].IsSet() {
		return simcore.Errorf("machine", "%s has no NodeName line for a node that is up", s.params["machine"])
	}
	for _, apply := range []func(*machine.Machine, simcore.Params) error{applyNodes, applyPartitions, applyNodeCount} {
		if err := apply(m, s.params); err != nil {
			return err
		}
	}
	if len(m.Nodes) == 0 {
		if name := firstSet(s.params, "node_count", "nodes"); name != "" {
			return simcore.Errorf(name, "the machine is left with no node")
		}
		return nil
	}
	lacksMemory := func(n machine.Node) bool { return n.Has.Memory == 0 }
	anyHasMemory := slices.ContainsFunc(m.Nodes, func(n machine.Node) bool { return !lacksMemory(n) })
	if i := slices.IndexFunc(m.Nodes, lacksMemory); i >= 0 && anyHasMemory {
		s.notes = append(s.notes,
			fmt.Sprintf("the node %s has no memory given, so memory is no resource on any node", m.Nodes[i].Name))
	}
	m.Seal()
	s.machine = m
	if given := s.params["processors"]; given.IsSet() && given.Int() != int(m.Has.Cores) {
		s.notes = append(s.notes, fmt.Sprintf("processors is set aside, since the machine's nodes have %d cores", m.Has.Cores))
	}
	return nil
}

// processors is the size that the parameters give the machine, or 0. The site may be nil.
func (s *site) processors(params simcore.Params) int {
	if s != nil && s.machine != nil {
		return int(s.machine.Has.Cores)
	}
	return params["processors"].Int()
}
