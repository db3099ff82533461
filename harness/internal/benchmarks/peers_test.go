package benchmarks

import (
	"compress/gzip"
	"encoding/json"
	"flag"
	"io"
	"os"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/gridsweep/gridsweep/workloads"
)

var (
	rustPeer  = flag.String("rust", "", "the program sim-runner of ErenAri/HPC-workload-optimizer")
	shellPeer = flag.String("peer", os.Getenv("PEER"), "a shell command that replays the SWF file {swf} under EASY; it may write to {out}")
)

// A rival is another program's way to do a job.
type rival struct {
	name string
	run  func() cost
}

// race has this build, the release and any peers do a job in turn for some rounds, so that changes in the machine's
// speed fall on all alike. It reports this build's mean CPU time, and its ratio to each of the others.
func (p program) race(rounds int, job func(program) cost, peers ...rival) {
	rivals := peers
	if *release != "" {
		released := program{p.B, *release, p.TempDir()}
		rivals = append(rivals, rival{"release", func() cost { return job(released) }})
	}
	ours := 0.0
	theirs := make([]float64, len(rivals))
	for range rounds {
		ours += job(p).cpu
		for i, r := range rivals {
			theirs[i] += r.run().cpu
		}
	}
	p.ReportMetric(ours/float64(rounds), "cpu-s")
	for i, r := range rivals {
		p.ReportMetric(theirs[i]/ours, "x-"+r.name)
	}
}

// peers returns the other simulators that were given, each replaying a log once under EASY.
func (p program) peers(log string) (peers []rival) {
	if *rustPeer != "" {
		peers = append(peers, p.rust(log))
	}
	if *shellPeer != "" {
		// It gets the log unpacked, which is to its advantage.
		path := p.write("peer.swf", p.unpacked(log))
		script := strings.NewReplacer("{swf}", `"$1"`, "{out}", `"$2"`).Replace(*shellPeer)
		run := func() cost { return measure(p.B, "sh", "-c", script, "peer", path, filepath.Join(p.dir, "peer.out")) }
		peers = append(peers, rival{"peer", run})
	}
	return peers
}

// rust gives sim-runner the cleaned jobs as JSON, with only the fields that it needs.
func (p program) rust(log string) rival {
	workload := p.cleaned(log)
	type rustJob struct {
		ID         int `json:"job_id"`
		Submit     int `json:"submit_ts"`
		Runtime    int `json:"runtime_actual_sec"`
		Processors int `json:"requested_cpus"`
	}
	jobs := make([]rustJob, len(workload.Jobs))
	for i, job := range workload.Jobs {
		jobs[i] = rustJob{ID: i + 1, Submit: int(job.Submit), Runtime: int(job.Runtime), Processors: job.Size}
	}
	text, _ := json.Marshal(jobs) // They are whole numbers.
	args := []string{
		"--input", p.write("peer.json", string(text)),
		"--policy", "EASY_BACKFILL_BASELINE", "--capacity-cpus", strconv.Itoa(workload.Processors),
	}
	return rival{"rust", func() cost { return measure(p.B, *rustPeer, args...) }}
}

func (p program) cleaned(log string) *workloads.Workload {
	trace, err := workloads.Read(log, strings.NewReader(p.unpacked(log)), workloads.ReadOptions{})
	if err != nil {
		p.Fatal(err)
	}
	workload, err := trace.Clean(workloads.CleanOptions{})
	if err != nil {
		p.Fatal(err)
	}
	return workload
}

func (p program) unpacked(log string) string {
	file, err := os.Open(p.logPath(log))
	if err != nil {
		p.Fatal(err)
	}
	defer file.Close()
	unpacking, err := gzip.NewReader(file)
	if err != nil {
		p.Fatal(err)
	}
	text, err := io.ReadAll(unpacking)
	if err != nil {
		p.Fatal(err)
	}
	return string(text)
}
