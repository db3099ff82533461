package machine

import (
	"errors"
	"math"
)

// ErrOverCap is why a job can never fit under a power cap.
var ErrOverCap = errors.New("drawing more than power_cap allows even when alone")

// wattsEach returns what a core and a GPU add to a node's draw while they are held.
func (n *Node) wattsEach() (core, gpu float64) {
	rise := n.BusyWatts - n.IdleWatts
	if n.Has.GPUs > 0 {
		gpu = rise / 2 / float64(n.Has.GPUs)
		if n.GPUWatts != nil {
			gpu = *n.GPUWatts
		}
	}
	return (rise - gpu*float64(n.Has.GPUs)) / float64(n.Has.Cores), gpu
}

// Watts is what holding some of a node adds to its draw.
func (n *Node) Watts(held Amount) float64 {
	core, gpu := n.wattsEach()
	return core*float64(held.Cores) + gpu*float64(held.GPUs)
}

// IdleWatts is what the machine draws with every node up and no job.
func (m *Machine) IdleWatts() (watts float64) {
	for i := range m.Nodes {
		watts += m.Nodes[i].IdleWatts
	}
	return watts
}

// A draw is power in whole microwatts, so that sums are exact. Without a cap every draw is 0.
type draw = int64

func (n *Node) drawOf(held Amount) draw {
	core, gpu := n.wattsEach()
	return draw(core*1e6)*draw(held.Cores) + draw(gpu*1e6)*draw(held.GPUs)
}

// budget is what the cap leaves for jobs.
func (m *Machine) budget() draw {
	if m.PowerCap == 0 {
		return 0
	}
	return draw(math.Ceil((m.PowerCap - m.IdleWatts()) * 1e6))
}

func (m *Machine) drawOf(shares []Share) (sum draw) {
	for i := 0; m.PowerCap > 0 && i < len(shares); i++ {
		sum += m.Nodes[shares[i].Node].drawOf(shares[i].Amount)
	}
	return sum
}

// mostDraw is the most that a request can add, whichever of its nodes it gets.
func (m *Machine) mostDraw(r *Request) draw {
	if m.PowerCap == 0 {
		return 0
	}
	var ofCores, ofGPUs, ofNode draw
	nodes := r.Nodes
	for i := range r.pool.nodes.All() {
		node := &m.Nodes[i]
		ofCores = max(ofCores, node.drawOf(Amount{Cores: r.Total.Cores}))
		ofGPUs = max(ofGPUs, node.drawOf(Amount{GPUs: r.Total.GPUs}))
		ofNode = max(ofNode, node.drawOf(node.Has))
		if r.isSpread {
			nodes = max(nodes, divideUp(r.units, r.unitsIn(node.Has)))
		}
	}
	if r.isExclusive {
		return ofNode * draw(min(int(nodes), r.pool.count))
	}
	return ofCores + ofGPUs
}

// A PowerChange is a rise in a machine's draw, or a fall.
type PowerChange struct{ Time, Watts float64 }

// shutdowns is the part of a State that switches idle nodes off.
type shutdowns struct {
	now float64
	off NodeSet
	// idleSince is when each node last became idle, and readyAt when it last finished booting, or will.
	idleSince, readyAt []float64
	// idling lists nodes as they became idle. An entry is void once its node has had a job.
	idling  []idling
	changes []PowerChange
	scratch NodeSet
}

type idling struct {
	node  int
	since float64
}

// Advance gives the state the time, if it shuts nodes down. The first call finds them all up, and idle since then.
func (s *State) Advance(now float64) {
	if s.m.ShutdownAfter == 0 {
		return
	}
	if s.shutdowns == nil {
		n := len(s.m.Nodes)
		s.shutdowns = &shutdowns{now: now, off: s.m.NewSet(), scratch: s.m.NewSet(), idleSince: make([]float64, n), readyAt: make([]float64, n)}
		for node := range n {
			s.noteIdle(node)
		}
	}
	d := s.shutdowns
	d.now = now
	for ; len(d.idling) > 0 && d.idling[0].since+s.m.ShutdownAfter < now; d.idling = d.idling[1:] {
		if node, since := d.idling[0].node, d.idling[0].since; s.idle.Has(node) && d.idleSince[node] == since && !d.off.Has(node) {
			d.off.Add(node)
			d.change(since+s.m.ShutdownAfter, -s.m.Nodes[node].IdleWatts)
		}
	}
}

func (d *shutdowns) change(time, watts float64) {
	if last := len(d.changes) - 1; last >= 0 && d.changes[last].Time == time {
		d.changes[last].Watts += watts
		return
	}
	d.changes = append(d.changes, PowerChange{time, watts})
}

// noteIdle follows a change to a node's holdings: it has become idle, or it must be up.
func (s *State) noteIdle(node int) {
	switch d := s.shutdowns; {
	case s.idle.Has(node):
		d.idleSince[node] = d.now
		d.idling = append(d.idling, idling{node, d.now})
	case d.off.Has(node):
		d.off.put(node, false)
		d.readyAt[node] = d.now + s.m.BootTime
		d.change(d.now, s.m.Nodes[node].IdleWatts)
	}
}

// preferUp adds the nodes that are off to those withheld, which may be nil, if the job fits without them.
func (s *State) preferUp(job Job, now float64, withheld NodeSet) NodeSet {
	d := s.shutdowns
	copy(d.scratch, d.off)
	if withheld != nil {
		d.scratch.Unite(withheld)
	}
	if s.Fits(job, now, d.scratch) {
		return d.scratch
	}
	return withheld
}

// BootDelay is how long a job that has just started must wait for its nodes to come up.
func (s *State) BootDelay(job int) (delay float64) {
	if d := s.shutdowns; d != nil {
		for _, share := range s.Shares(job) {
			delay = max(delay, d.readyAt[share.Node]-d.now)
		}
	}
	return delay
}

// Shutdowns returns how switching nodes off and on has changed the draw, up to a time after which nothing happens.
func (s *State) Shutdowns(until float64) []PowerChange {
	if s.shutdowns == nil {
		return nil
	}
	s.Advance(max(until, s.shutdowns.now))
	return s.shutdowns.changes
}
