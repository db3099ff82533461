package replay

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"

	"github.com/gridsweep/gridsweep/simcore"
	"github.com/gridsweep/gridsweep/simcore/internal/site"
)

// A member is the one machine of a scenario, or an item of the parameter sites: some equal machines.
type member struct {
	// names has one for each machine. That of a machine that is no site is empty.
	names        []string
	speed, price float64
	// processors is 0, for a machine that is no site, until the log has said.
	processors int
	// memory is the pool in KB, and 0 where it is not a resource.
	memory int64
	// cluster is nil on a count of processors.
	cluster *site.Site
	rules
	// overrides has the parameters that a site sets for itself.
	overrides simcore.Params
	// local is nil unless a site has jobs of its own.
	local *localJobs
}

// members are all the machines of a scenario.
type members []*member

func (ms members) isGrid() bool { return ms[0].names[0] != "" }

func (ms members) any(holds func(*member) bool) bool { return slices.ContainsFunc(ms, holds) }

func (ms members) all(holds func(*member) bool) bool {
	return !ms.any(func(m *member) bool { return !holds(m) })
}

// hasNodes reports whether the parameters describe nodes. The policy slurm has a cluster without.
func (m *member) hasNodes() bool { return m.cluster != nil && m.cluster.Cores > 0 }

// sees returns the parameters as they are for the member.
func (m *member) sees(params simcore.Params) simcore.Params {
	seen := maps.Clone(params)
	maps.Copy(seen, m.overrides)
	return seen
}

// build gives a member its rules and its nodes.
func (st Study) build(m *member, params simcore.Params, shared *simcore.Shared) (err error) {
	params = m.sees(params)
	m.rules, err = st.rules(params)
	if err != nil {
		return err
	}
	m.cluster, err = site.New(params, m.isSlurm(), shared)
	if err == nil && m.hasNodes() {
		m.processors = m.cluster.Cores
	}
	return err
}

// A siteSpec is an item of the parameter sites.
type siteSpec struct {
	Name       string          `json:"name"`
	Count      *int            `json:"count,omitempty"`
	Processors *int            `json:"processors,omitempty"`
	Speed      *float64        `json:"speed,omitempty"`
	Price      float64         `json:"price,omitempty"`
	Policy     string          `json:"policy,omitempty"`
	Nodes      json.RawMessage `json:"nodes,omitempty"`
	Partitions json.RawMessage `json:"partitions,omitempty"`
	Outages    json.RawMessage `json:"outages,omitempty"`
	Trace      string          `json:"trace,omitempty"`
	Load       *float64        `json:"load,omitempty"`
}

const maxSites = 10_000

// readMembers also returns the parameter sites as the runs' ids have it: with each local log's checksum in place of its path.
func (st Study) readMembers(params simcore.Params, shared *simcore.Shared) (ms members, sites simcore.Value, err error) {
	if !params["sites"].IsSet() {
		only := &member{names: []string{""}, speed: 1}
		return members{only}, sites, st.build(only, params, shared)
	}
	specs, err := readSiteSpecs(params)
	if err != nil {
		return nil, sites, err
	}
	taken := map[string]bool{}
	for i := range specs {
		spec := &specs[i]
		m, err := st.newSite(spec, params, shared)
		if err != nil {
			return nil, sites, blameSite(spec, err)
		}
		for _, name := range m.names {
			if taken[name] {
				return nil, sites, simcore.Errorf("sites", "two sites are named %s", name)
			}
			taken[name] = true
		}
		if len(taken) > maxSites {
			return nil, sites, simcore.Errorf("sites", "there are more than the limit of %d", maxSites)
		}
		if spec.Trace != "" {
			spec.Trace = m.local.file.SHA256
		}
		ms = append(ms, m)
	}
	return ms, simcore.Data(specs), nil
}

func readSiteSpecs(params simcore.Params) (specs []siteSpec, _ error) {
	for _, name := range []string{"machine", "nodes", "partitions", "node_count", "outages", "infer_outages", "reassign"} {
		if value := params[name]; value.IsSet() && value != simcore.Bool(false) {
			return nil, simcore.Errorf(name, "it describes one machine; each of the sites has its own nodes, partitions and outages")
		}
	}
	if params["machine_scale"].Float() != 1 {
		return nil, simcore.Errorf("machine_scale", "it scales one machine; each of the sites has its own size")
	}
	if err := params.Decode("sites", &specs); err != nil {
		return nil, err
	}
	if len(specs) == 0 {
		return nil, simcore.Errorf("sites", "the list is empty")
	}
	for i := range specs {
		specs[i].Name = cmp.Or(specs[i].Name, "site"+strconv.Itoa(i+1))
	}
	return specs, nil
}

// blameSite leaves an error with a parameter that all sites share, and otherwise names the site.
func blameSite(spec *siteSpec, err error) error {
	blamed, isBlamed := errors.AsType[*simcore.ParamError](err)
	if isBlamed && !slices.Contains([]string{"policy", "processors", "nodes", "partitions", "outages", "trace"}, blamed.Param) {
		return err
	}
	return simcore.Errorf("sites", "%s: %w", spec.Name, err)
}

func (spec *siteSpec) check() error {
	for _, field := range []struct {
		key     string
		value   float64
		allowed simcore.Range
	}{
		{"count", float64(*cmp.Or(spec.Count, new(1))), simcore.Between(1, maxSites)},
		{"processors", float64(*cmp.Or(spec.Processors, new(1))), simcore.Between(1, 1e9)},
		{"speed", *cmp.Or(spec.Speed, new(1.0)), simcore.Between(0.001, 1000)},
		{"price", spec.Price, simcore.Between(0, 1e9)},
		{"load", *cmp.Or(spec.Load, new(1.0)), simcore.Between(0.001, 10)},
	} {
		if !field.allowed.Contains(field.value) {
			return fmt.Errorf("%s must be %s", field.key, field.allowed)
		}
	}
	if (spec.Processors == nil) == (spec.Nodes == nil) {
		return errors.New("a site needs either processors or nodes")
	}
	return nil
}

func (st Study) newSite(spec *siteSpec, params simcore.Params, shared *simcore.Shared) (*member, error) {
	if err := spec.check(); err != nil {
		return nil, err
	}
	m := &member{names: []string{spec.Name}, speed: *cmp.Or(spec.Speed, new(1.0)), price: spec.Price, overrides: simcore.Params{}}
	if count := *cmp.Or(spec.Count, new(1)); count > 1 {
		m.names = make([]string, count)
		for i := range m.names {
			m.names[i] = spec.Name + "-" + strconv.Itoa(i+1)
		}
	}
	if spec.Policy != "" {
		m.overrides["policy"] = simcore.Text(spec.Policy)
	}
	for name, data := range map[string]json.RawMessage{"nodes": spec.Nodes, "partitions": spec.Partitions, "outages": spec.Outages} {
		if data != nil {
			m.overrides[name] = simcore.Data(data)
		}
	}
	if spec.Processors != nil {
		m.processors = *spec.Processors
	}
	if err := st.build(m, params, shared); err != nil {
		return nil, err
	}
	var err error
	m.local, err = newLocalJobs(spec, m, params, shared)
	return m, err
}
