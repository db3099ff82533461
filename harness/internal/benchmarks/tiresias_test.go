package benchmarks

import (
	"encoding/csv"
	"flag"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/gridsweep/gridsweep/workloads"
)

var (
	tiresias = flag.String("tiresias", "", "the folder simulator of SymbioticLab/Tiresias")
	python2  = flag.String("python2", "python2.7", "the interpreter for -tiresias")
)

// firstJobs is how many jobs the two run. The peer takes time in the square of their number.
const firstJobs = 5000

// Both simulators run jobs of KTH by shortest remaining time, on a count of processors and with no cost of a restart.
// The difference between their mean turnarounds shows that they did the same work.
func BenchmarkTiresias(b *testing.B) {
	p := newProgram(b)
	if *tiresias == "" {
		b.Skip("needs -tiresias")
	}
	workload := p.cleaned("KTH")
	jobs := workload.Jobs[:firstJobs]
	var log strings.Builder
	log.WriteString("submit,runtime,processors\n")
	for _, job := range jobs {
		fmt.Fprintf(&log, "%.0f,%.0f,%d\n", job.Submit, job.Runtime, job.Size)
	}
	spec := fmt.Sprintf("study = 'replay'\n[fixed]\ntrace = %q\nprocessors = %d\npolicy = 'preemptive'\npriority = '-remaining'\n",
		p.write("log.csv", log.String()), workload.Processors)
	// The release has no pre-emption, and so is no rival here.
	peer := p.tiresias(jobs, workload.Processors)
	var ours, theirs float64
	for range 3 {
		ours += sweeping(spec)(p).cpu
		theirs += peer.run().cpu
	}
	b.ReportMetric(ours/3, "cpu-s")
	b.ReportMetric(theirs/ours, "x-tiresias")

	ourMean := p.number(strings.Fields(p.sql("select mean_turnaround from b").output)[1])
	b.ReportMetric(100*math.Abs(p.tiresiasTurnaround()/ourMean-1), "%-turnaround-differs")
}

// tiresias gives the peer each job's processors as GPUs of one node.
func (p program) tiresias(jobs []workloads.Job, processors int) rival {
	var log strings.Builder
	log.WriteString("job_id,num_gpu,submit_time,iterations,model_name,duration,interval\n")
	for i, job := range jobs {
		fmt.Fprintf(&log, "%d,%d,%.0f,1,alexnet,%.0f,0\n", i, job.Size, job.Submit, job.Runtime)
	}
	const header = "num_switch,num_node_p_switch,num_gpu_p_node,num_cpu_p_node,mem_p_node\n"
	args := []string{
		filepath.Join(*tiresias, "run_sim.py"), "--scheme=count", "--schedule=shortest",
		"--cluster_spec=" + p.write("cluster.csv", fmt.Sprintf("%s1,1,%d,100000,100000\n", header, processors)),
		"--trace_file=" + p.write("jobs.csv", log.String()),
		"--log_path=" + filepath.Join(p.dir, "tiresias"),
	}
	return rival{"tiresias", func() cost { return measure(p.B, *python2, args...) }}
}

// tiresiasTurnaround is the mean of the completion times in the peer's log of jobs.
func (p program) tiresiasTurnaround() (mean float64) {
	file, err := os.Open(filepath.Join(p.dir, "tiresias", "job.csv"))
	if err != nil {
		p.Fatal(err)
	}
	defer file.Close()
	rows, err := csv.NewReader(file).ReadAll()
	if err != nil {
		p.Fatal(err)
	}
	column := slices.Index(rows[0], "JCT")
	for _, row := range rows[1:] {
		mean += p.number(row[column]) / float64(len(rows)-1)
	}
	return mean
}

func (p program) number(text string) float64 {
	number, err := strconv.ParseFloat(text, 64)
	if err != nil {
		p.Fatal(err)
	}
	return number
}
