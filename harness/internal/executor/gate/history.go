package gate

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/google/renameio/v2"

	"github.com/gridsweep/gridsweep/harness/internal/executor/usage"
	"github.com/gridsweep/gridsweep/simcore/admission"
	"github.com/gridsweep/gridsweep/workloads/lazy"
)

// remembered is how many runs of a job its prediction covers, so that a job that has shrunk is in time believed.
const remembered = 5

// A history is the latest runs of one job.
type history struct {
	Name string              `json:"name"`
	Runs []admission.Profile `json:"runs"`
}

var unsafeInName = lazy.Regexp(`[^A-Za-z0-9_-]+`)

// historyPath keeps any name inside dir, and apart from every other.
func historyPath(dir, name string) string {
	sum := sha256.Sum256([]byte(name))
	return filepath.Join(dir, fmt.Sprintf("%.40s-%x.json", unsafeInName().ReplaceAllString(name, "_"), sum[:8]))
}

// loadHistory takes a file that is missing or damaged for no history, under which a job runs alone.
func loadHistory(dir, name string) *history {
	data, _ := os.ReadFile(historyPath(dir, name))
	return parseHistory(name, data)
}

func parseHistory(name string, data []byte) *history {
	h := &history{}
	if json.Unmarshal(data, h) != nil {
		h.Runs = nil
	}
	h.Name = name
	h.Runs = slices.DeleteFunc(h.Runs, implausible)
	return h
}

// implausible reports whether a profile from a file is one that no run could have had.
func implausible(p admission.Profile) bool {
	for i, point := range p {
		outOfRange := point.CPU < 0 || point.CPU > 1e12 || point.Memory < 0 || point.Memory > 1<<60
		if outOfRange || i > 0 && point.CPU < p[i-1].CPU {
			return true
		}
	}
	return len(p) == 0
}

// add keeps a run. One that was cut short shows only that the job needs at least so much:
// it can raise a prediction, but neither makes the first one nor pushes out a whole run.
func (h *history) add(run admission.Profile, whole bool) {
	if len(run) > 0 && (whole || len(h.Runs) > 0 && run.Peak() > h.profile().Peak()) {
		h.Runs = append(h.Runs[max(0, len(h.Runs)-remembered+1):], run)
	}
}

func (h *history) profile() admission.Profile { return admission.Envelope(h.Runs...) }

// save lets the last writer win, which at worst forgets a run.
func (h *history) save(dir string) error {
	data, err := json.Marshal(h)
	if err != nil {
		return err
	}
	if err := os.MkdirAll(dir, 0o777); err != nil {
		return err
	}
	return renameio.WriteFile(historyPath(dir, h.Name), data, 0o666, renameio.WithTempDir(dir))
}

// unseen is the memory of a run that ended before its first sample, and so had no time to grow.
const unseen = 1 << 20

// A recording is the samples of one run so far.
type recording struct {
	started time.Time
	points  admission.Profile
}

func (r *recording) add(sample usage.Sample) {
	point := admission.Point{CPU: max(sample.CPU, r.points.Length()), Memory: float64(sample.Memory)}
	// A job that sleeps gains no CPU time, and keeps only its highest sample there.
	if n := len(r.points); n > 0 && r.points[n-1].CPU == point.CPU {
		r.points[n-1].Memory = max(r.points[n-1].Memory, point.Memory)
		return
	}
	r.points = append(r.points, point)
	if len(r.points) > 1<<14 {
		r.points = admission.Envelope(r.points)
	}
}

// pause is the time until the next sample: short while a job is young, so that a brief one is seen too.
func (r *recording) pause() time.Duration {
	return min(max(time.Since(r.started)/5, 10*time.Millisecond), time.Second)
}

// profile raises the samples to the kernel's own count of the largest process's peak, if they missed that.
func (r *recording) profile(peak int64) admission.Profile {
	// Resident size counts shared libraries in full, so it must exceed the samples clearly to show a missed peak.
	const shared = 16 << 20
	if len(r.points) == 0 || float64(peak) > 1.1*r.points.Peak()+shared {
		return admission.Flat(float64(peak), r.points.Length())
	}
	return admission.Envelope(r.points)
}
