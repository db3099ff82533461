package workloads

import (
	"math"
	"math/rand/v2"
	"slices"

	"github.com/gridsweep/gridsweep/workloads/internal/entry"
)

// Synthetic is a made-up site whose users rerun a few programs each, so that its log
// has a history to learn from: users, queues, executables, requests and memory. It is
// fitted to no real log, has no daily cycle, and records no waits.
type Synthetic struct {
	Processors int
}

const (
	syntheticUsers = 40
	syntheticLoad  = 0.7
	sessionJobs    = 5       // on average
	thinkTime      = 900     // s between a session's jobs, on average
	crashShare     = 0.15    // of jobs end within two minutes
	nodeMemory     = 1 << 20 // KB per processor
)

// timeLimits are the requests that users choose from, in s. Each two make a queue.
var timeLimits = []float64{300, 900, 3600, 4 * 3600, 12 * 3600, 24 * 3600}

// A program is something that one user runs again and again.
type program struct {
	user, size      int
	share           float64 // of sessions, not normalised
	runtime, spread float64 // the median in s, and the deviation of its logarithm
	limit           int     // index into timeLimits
	memory          float64 // KB per processor
}

// programs are the same in every trace: they are the site, and a trace is some months of it.
func (s Synthetic) programs() []program {
	rng := rand.New(rand.NewPCG(1, 1))
	logUniform := func(low, high float64) float64 { return low * math.Pow(high/low, rng.Float64()) }
	var programs []program
	for user := 1; user <= syntheticUsers; user++ {
		count := 1 + rng.IntN(4)
		for range count {
			p := program{
				user: user, share: 1 / float64(user*count),
				size:    1 << int(rng.Float64()*math.Log2(float64(s.Processors))),
				runtime: logUniform(60, 6*3600), spread: logUniform(0.1, 1), memory: logUniform(nodeMemory/32, nodeMemory*0.8),
			}
			p.limit, _ = slices.BinarySearch(timeLimits[:len(timeLimits)-1], p.runtime*logUniform(1.5, 6))
			programs = append(programs, p)
		}
	}
	return programs
}

// Generate draws a trace of that many jobs, at an offered load of about 0.7.
func (s Synthetic) Generate(jobs int, rng *rand.Rand) *Trace {
	programs := s.programs()
	var shares, work float64
	upTo := make([]float64, len(programs))
	for i, p := range programs {
		shares += p.share
		upTo[i] = shares
		work += p.share * float64(p.size) * p.runtime * math.Exp(p.spread*p.spread/2) * (1 - crashShare)
	}
	sessionGap := sessionJobs * work / shares / (syntheticLoad * float64(s.Processors))

	records := make([]Record, 0, jobs)
	for opened := 0.0; len(records) < jobs; opened += sessionGap * rng.ExpFloat64() {
		chosen, _ := slices.BinarySearch(upTo, shares*rng.Float64())
		// The jobs of a session share an input, and so are more alike than a program's other jobs.
		input := rng.NormFloat64()
		for submit, more := opened, true; more && len(records) < jobs; more = rng.IntN(sessionJobs) > 0 {
			record := programs[chosen].draw(input, rng)
			record.Submit = math.Floor(submit)
			record.Executable = int32(chosen + 1)
			records = insertBySubmit(records, record)
			submit += thinkTime * rng.ExpFloat64()
		}
	}
	for i := range records {
		records[i].ID = int64(i + 1)
	}
	return &Trace{Format: "synthetic", Processors: s.Processors, Records: records}
}

// insertBySubmit puts a record after those submitted no later. Sessions overlap little, so its place is near the end.
func insertBySubmit(records []Record, record Record) []Record {
	place := len(records)
	for place > 0 && records[place-1].Submit > record.Submit {
		place--
	}
	return slices.Insert(records, place, record)
}

func (p *program) draw(input float64, rng *rand.Rand) Record {
	runtime := p.runtime * math.Exp(p.spread*(0.8*input+0.6*rng.NormFloat64()))
	status := int32(entry.StatusCompleted)
	if rng.Float64() < crashShare {
		runtime = min(runtime, 120*rng.Float64())
		status = entry.StatusFailed
	}
	limit := timeLimits[p.limit]
	return Record{
		Runtime: min(math.Ceil(runtime), limit), RequestedTime: limit, Status: status,
		Processors: int32(p.size), RequestedProcessors: int32(p.size),
		UsedMemory:      math.Ceil(min(nodeMemory, p.memory*math.Exp(0.1*input))),
		RequestedMemory: math.Ceil(min(nodeMemory, p.memory*1.5)),
		User:            int32(p.user), Queue: int32(1 + p.limit/2), Wait: -1, Group: -1, Partition: -1,
	}
}
