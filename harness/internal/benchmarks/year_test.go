package benchmarks

import (
	"fmt"
	"math"
	"math/rand/v2"
	"strings"
	"testing"
)

const largeSite = `PriorityWeightAge=2000
PriorityWeightFairshare=10000
PriorityWeightJobSize=2000
NodeName=c[0001-1800] CPUs=64 RealMemory=256000
NodeName=g[001-200] CPUs=64 RealMemory=512000 Gres=gpu:4 Weight=2
PartitionName=cpu Nodes=c[0001-1800] Default=YES
PartitionName=gpu Nodes=g[001-200]
`

// largeLog is a year of 500,000 jobs of 600 users, which come by day more than by night
// and offer each partition of largeSite that load.
// Half the jobs share a node, a tenth have GPUs, and the rest take from 1 to 512 whole nodes.
func largeLog(load float64) string {
	const jobs, year = 500_000, 365 * 86400.0
	type job struct {
		submit, runtime          float64
		user, nodes, cores, gpus int
	}
	rng := rand.New(rand.NewPCG(1, 2))
	list := make([]job, jobs)
	var clock, coreWork, gpuWork float64
	for i := range list {
		clock += rng.ExpFloat64() / (1 + 0.5*math.Sin(2*math.Pi*float64(i)*365/jobs))
		j := job{
			submit: clock, runtime: min(20, math.Exp(1.5*rng.NormFloat64())), user: int(600 * math.Pow(rng.Float64(), 3)),
			nodes: 1,
		}
		switch kind := rng.Float64(); {
		case kind < 0.5:
			j.cores = 1 << rng.IntN(6)
		case kind < 0.6:
			j.nodes = 1 << int(5*math.Pow(rng.Float64(), 3))
			j.gpus = j.nodes * max(min(j.nodes, 2)*4-4, 1<<rng.IntN(3))
			j.cores = 16 * j.gpus
			gpuWork += j.runtime * float64(j.gpus)
		default:
			j.nodes = int(math.Pow(513, math.Pow(rng.Float64(), 2)))
			j.cores = 64 * j.nodes
		}
		if j.gpus == 0 {
			coreWork += j.runtime * float64(j.cores)
		}
		list[i] = j
	}
	var text strings.Builder
	text.WriteString("submit,runtime,time_limit,cpus,nodes,gpus,requested_memory,user,account,partition\n")
	for _, j := range list {
		partition, runtime := "cpu", j.runtime*load*1800*64*year/coreWork
		if j.gpus > 0 {
			partition, runtime = "gpu", j.runtime*load*800*year/gpuWork
		}
		limit := 900 * math.Ceil(runtime*(1+3*rng.Float64())/900)
		fmt.Fprintf(&text, "%.0f,%.0f,%.0f,%d,%d,%d,%d,u%d,a%d,%s\n", j.submit*year/clock, math.Ceil(runtime), limit,
			j.cores, j.nodes, j.gpus, (1+rng.IntN(3))*1_300_000, j.user, j.user%60, partition)
	}
	return text.String()
}

func BenchmarkAYearOnTwoThousandNodes(b *testing.B) {
	log := largeLog(0.9)
	for _, policy := range []string{"slurm", "easy"} {
		b.Run(policy, func(b *testing.B) {
			p := newProgram(b)
			const spec = "study = 'replay'\nreplications = 1\n[fixed]\ntrace = %q\nmachine = %q\npolicy = %q\n"
			p.race(1, sweeping(fmt.Sprintf(spec, p.write("year.csv", log), p.write("slurm.conf", largeSite), policy)))
		})
	}
}
