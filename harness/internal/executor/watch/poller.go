package watch

import (
	"context"
	"sync"
	"time"

	"github.com/gridsweep/gridsweep/harness/internal/executor/slurm"
)

// A Cluster is Slurm at one moment.
type Cluster struct {
	Jobs       []slurm.Job
	Partitions []slurm.Partition
	// Err is set if the jobs could not be listed, which has then been so for Outage.
	Err    error
	Outage time.Duration
	// Took is how long Slurm took to answer.
	Took time.Duration
}

// Partition returns the partition of that name, or nil.
func (c *Cluster) Partition(name string) *slurm.Partition {
	for i := range c.Partitions {
		if c.Partitions[i].Name == name {
			return &c.Partitions[i]
		}
	}
	return nil
}

// A Question is what to ask Slurm. The zero value asks this host's cluster for everything.
type Question struct {
	Cluster string
	// Own leaves out other users' jobs.
	Own bool
	// PartitionsAge is how old the list of partitions may be.
	PartitionsAge time.Duration
}

// A Poller shares answers from Slurm, whose controller serves a whole cluster. It is safe for concurrent use.
type Poller struct {
	mu    sync.Mutex
	polls map[Question]*poll
}

// A poll is the last answer to a question.
type poll struct {
	last                        *Cluster
	asked, answered, partitions time.Time
}

// Cluster returns an answer no older than maxAge, unless Slurm is so slow that asking that often would burden it.
func (p *Poller) Cluster(ctx context.Context, question Question, maxAge time.Duration) *Cluster {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.polls == nil {
		p.polls = map[Question]*poll{}
	}
	known := p.polls[question]
	if known == nil {
		known = &poll{last: &Cluster{}, answered: time.Now()}
		p.polls[question] = known
	}
	if maxAge == 0 || time.Since(known.asked) >= max(maxAge, min(10*known.last.Took, time.Minute)) {
		known.ask(ctx, question)
	}
	return known.last
}

func (p *poll) ask(ctx context.Context, question Question) {
	client := slurm.Client{Cluster: question.Cluster}
	start := time.Now()
	answer := &Cluster{Partitions: p.last.Partitions}
	answer.Jobs, answer.Err = client.Jobs(ctx, question.Own)
	if answer.Err == nil {
		p.answered = start
	}
	if answer.Err == nil && time.Since(p.partitions) >= question.PartitionsAge {
		answer.Partitions, _ = client.Partitions(ctx) // Without them there is no forecast of queues.
		p.partitions = start
	}
	answer.Took = time.Since(start)
	answer.Outage = time.Since(p.answered)
	p.last = answer
	p.asked = time.Now()
}
