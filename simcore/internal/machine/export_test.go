package machine

import "slices"

// PlainEarliest is the naive twin of earliest. It tries every time at which anything changes, a node at a time.
func (p *Plan) PlainEarliest(job Job) (float64, bool) {
	f := p.futureOf(int(job.Partition))
	times := slices.Concat(p.times, f.starts)
	for _, outage := range p.s.m.Outages {
		times = append(times, outage.Start, outage.End)
	}
	slices.Sort(times)
	for _, start := range times {
		if start <= p.now || start > p.last {
			continue
		}
		var ended float64
		for k, from := range f.starts {
			if from <= start {
				ended = f.views[k].time
			}
		}
		nodes := slices.Clone(job.pool.nodes)
		p.s.avoidOutages(nodes, job, start, p.now)
		for i, from := range p.times {
			if from < start+job.Limit && (i+1 == len(p.times) || p.times[i+1] > start) {
				nodes.Remove(p.reserved[i])
			}
		}
		var units int32
		for node := range nodes.All() {
			if free := p.s.freeAt(node, ended); !job.needsIdle || free == p.s.m.Nodes[node].Has {
				units += job.unitsIn(free)
			}
		}
		if units >= job.units {
			return start, true
		}
	}
	return 0, false
}

// PlainUnits is how many units a node could give a job if it had that much free, and UnitsNeeded how many the job needs.
func (m *Machine) PlainUnits(job Job, node int, free Amount) int32 {
	if !job.pool.nodes.Has(node) || job.needsIdle && free != m.Nodes[node].Has {
		return 0
	}
	return job.unitsIn(free)
}

func (r *Request) UnitsNeeded() int32 { return r.units }

// ForgetChoices makes the plan choose each job's nodes afresh.
func (p *Plan) ForgetChoices() { clear(p.choices[:]) }

// Reserved has the nodes that are reserved in each slot.
func (p *Plan) Reserved() []NodeSet { return p.reserved }
