package slurm

import (
	"math"

	"github.com/gridsweep/gridsweep/simcore/internal/machine"
)

// sizeFactor is a job's share of the whole cluster, by the CPUs that it will hold.
func (s *Scheduler) sizeFactor(j *job) float64 {
	allNodes, allCPUs := float64(len(s.m.Nodes)), float64(s.m.Has.Cores)
	ownNodes, ownCPUs := j.size[nodes], j.size[cpus]
	factor := (ownNodes/allNodes + ownCPUs/allCPUs) / 2
	if s.RelativeToTime {
		factor = max(ownCPUs, ownNodes*allCPUs/allNodes) / math.Ceil(j.Limit/60) / allCPUs
	}
	if s.FavorSmall {
		factor = 1 - factor
	}
	return min(1, max(0, factor))
}

// normal is a number as a share of the largest, unless isRaw.
func normal(x, largest float64, isRaw bool) float64 {
	switch {
	case isRaw:
		return x
	case largest == 0:
		return 0
	}
	return x / largest
}

// resourcePriority weighs the shares of its partition's resources that a job asked for.
func (s *Scheduler) resourcePriority(j *job) float64 {
	p, w := &s.m.Partitions[j.Partition], &s.ResourceWeights
	if *w == (machine.Weights{}) {
		return 0
	}
	return w.Core*normal(float64(j.RequestedCPUs), float64(p.Has.Cores), s.RawResources) +
		w.MB*normal(j.size[memoryMB], float64(p.Has.Memory)/1024, s.RawResources) +
		w.GPU*normal(j.size[gpus], float64(p.Has.GPUs), s.RawResources) +
		w.Node*normal(j.size[nodes], float64(p.Nodes.Len()), s.RawResources)
}

// fixedPriority adds up the factors that do not change while a job waits.
func (s *Scheduler) fixedPriority(j *job) float64 {
	var ofAssociation float64
	for b := j.leaf; b != nil && ofAssociation == 0; b = b.parent {
		ofAssociation = b.priority
	}
	return s.SizeWeight*s.sizeFactor(j) +
		s.PartitionWeight*normal(float64(s.m.Partitions[j.Partition].PriorityFactor), s.topPartition, s.RawPartition) +
		s.QOSWeight*normal(j.qos.priority, s.ledger.topQOS, s.RawQOS) +
		s.AssociationWeight*normal(ofAssociation, s.ledger.topAssociation, s.RawAssociation) +
		s.resourcePriority(j)
}

// priorityOf is a job's priority as of the last period's end, or of its arrival if that is later.
func (s *Scheduler) priorityOf(j *job) uint32 {
	if s.IsBasic {
		return 1
	}
	age := 1.0
	if waited := s.ledger.settled - j.Submit; waited <= 0 {
		age = 0
	} else if waited < s.MaxAge {
		age = waited / s.MaxAge
	}
	sum := j.fixed + s.AgeWeight*age + s.FairShareWeight*j.leaf.fairShare
	return uint32(min(max(sum, 1), math.MaxUint32))
}

// billingOf is what a second of a job that holds these shares is charged.
func (s *Scheduler) billingOf(j *job, shares []machine.Share) float64 {
	cores := j.size[cpus]
	if s.m.Partitions[j.Partition].Exclusive {
		cores = 0
		for _, share := range shares {
			cores += float64(share.Cores)
		}
	}
	billing := cores
	if w := s.m.Partitions[j.Partition].Billing; w != nil {
		ofCores, ofMemory := w.Core*cores, w.MB*j.size[memoryMB]
		ofNodes, ofGPUs := w.Node*float64(len(shares)), w.GPU*j.size[gpus]
		switch {
		case s.BillsGPUsToo:
			billing = max(ofCores, ofMemory, ofNodes) + ofGPUs
		case s.BillsLargest:
			billing = max(ofCores, ofMemory, ofNodes, ofGPUs)
		default:
			billing = ofCores + ofMemory + ofNodes + ofGPUs
		}
	}
	return billing * j.qos.usageFactor
}
