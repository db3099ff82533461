package lrm

// A Shape is a cluster of equal nodes.
type Shape struct{ Nodes, Processors, Memory int }

// Largest is the most memory that each of that many processes can have, or 0.
func (s Shape) Largest(processes int) int {
	if perNode := (processes + s.Nodes - 1) / s.Nodes; perNode <= s.Processors {
		return s.Memory / perNode
	}
	return 0
}

// part is a request's share of the cluster's processors or of its memory, whichever is larger.
func (s Shape) part(processes, memory int) float64 {
	ofNode := max(1/float64(s.Processors), float64(memory)/float64(s.Memory))
	return float64(processes) * ofNode / float64(s.Nodes)
}

// A packing is how first fit lays a request's processes on empty nodes: so many on each, and the rest on the last.
type packing struct{ nodes, perNode, onLast int }

func (s Shape) pack(processes, memory int) packing {
	perNode := min(processes, s.Processors, s.Memory/memory)
	full := (processes - 1) / perNode
	return packing{nodes: full + 1, perNode: perNode, onLast: processes - full*perNode}
}

// spare is the most memory that a packing leaves on a node with a free processor.
// A request for more than that cannot share its nodes.
func (s Shape) spare(p packing, memory int) int {
	if p.onLast == s.Processors {
		return 0
	}
	return s.Memory - p.onLast*memory
}
