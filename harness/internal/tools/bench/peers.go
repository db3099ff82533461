package main

import (
	"compress/gzip"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strconv"
	"strings"

	"gonum.org/v1/gonum/stat"

	"github.com/gridsweep/gridsweep/workloads"
)

// A contender is one program's way to do a job.
type contender struct {
	name string
	run  func() (cost, error)
}

// builds returns this build and, if there is one, the release, each doing the same.
func (b *bench) builds(job func(build *bench) (cost, error)) []contender {
	contenders := []contender{{"this build", func() (cost, error) { return job(b) }}}
	if b.released != "" {
		released := *b
		released.gridsweep = b.released
		contenders = append(contenders, contender{"the release", func() (cost, error) { return job(&released) }})
	}
	return contenders
}

// race runs the contenders in turn for some rounds, so that the machine's moods fall on all alike.
// It returns the mean CPU time of the first, and words that compare it with each of the others.
func race(rounds int, contenders []contender) (cpu float64, ratios string, err error) {
	times := make([][]float64, len(contenders))
	for range rounds {
		for i, c := range contenders {
			spent, err := c.run()
			if err != nil {
				return 0, "", err
			}
			times[i] = append(times[i], spent.cpu)
		}
	}
	cpu = stat.Mean(times[0], nil)
	for i, c := range contenders[1:] {
		ratios += fmt.Sprintf("; %.3g times as fast as %s", stat.Mean(times[i+1], nil)/cpu, c.name)
	}
	return cpu, ratios, nil
}

// peers returns the other simulators that were given, each replaying a log once under EASY.
func (b *bench) peers(log string) (peers []contender, _ error) {
	for _, peer := range []struct {
		given   string
		prepare func(string) (contender, error)
	}{{b.rust, b.rustPeer}, {b.peer, b.shellPeer}} {
		if peer.given == "" {
			continue
		}
		prepared, err := peer.prepare(log)
		if err != nil {
			return nil, err
		}
		peers = append(peers, prepared)
	}
	return peers, nil
}

// rustPeer gives sim-runner the cleaned jobs as JSON, with only the fields that it needs.
func (b *bench) rustPeer(name string) (contender, error) {
	workload, err := b.cleaned(name)
	if err != nil {
		return contender{}, err
	}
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
	text, err := json.Marshal(jobs)
	if err != nil {
		return contender{}, err
	}
	path := filepath.Join(b.scratch, "peer.json")
	run := func() (cost, error) {
		return measure(b.rust, "--input", path, "--policy", "EASY_BACKFILL_BASELINE", "--capacity-cpus", strconv.Itoa(workload.Processors))
	}
	return contender{"the Rust peer", run}, os.WriteFile(path, text, 0o666)
}

func (b *bench) cleaned(name string) (*workloads.Workload, error) {
	file, err := os.Open(b.logPath(name))
	if err != nil {
		return nil, err
	}
	defer file.Close()
	trace, err := workloads.Read(name, file, workloads.ReadOptions{})
	if err != nil {
		return nil, err
	}
	return trace.Clean(workloads.CleanOptions{})
}

// shellPeer gives the command the log unpacked, which is to its advantage.
func (b *bench) shellPeer(name string) (contender, error) {
	file, err := os.Open(b.logPath(name))
	if err != nil {
		return contender{}, err
	}
	defer file.Close()
	unpacked, err := gzip.NewReader(file)
	if err != nil {
		return contender{}, err
	}
	text, err := io.ReadAll(unpacked)
	if err != nil {
		return contender{}, err
	}
	path := filepath.Join(b.scratch, "peer.swf")
	if err := os.WriteFile(path, text, 0o666); err != nil {
		return contender{}, err
	}
	script := strings.NewReplacer("{swf}", `"$1"`, "{out}", `"$2"`).Replace(b.peer)
	return contender{"the shell peer", func() (cost, error) {
		return measure("sh", "-c", script, "peer", path, filepath.Join(b.scratch, "peer.out"))
	}}, nil
}
