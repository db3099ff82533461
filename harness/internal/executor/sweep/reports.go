package sweep

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"time"

	"github.com/gridsweep/gridsweep/harness/internal/executor/usage"
)

// Patience is how long an executor may be silent before it is taken for dead.
const Patience = 20 * time.Second

// A Report is what an agent, the process that executes a task, says of its progress. It is replaced every few seconds.
type Report struct {
	Beat        time.Time         `json:"beat"`
	Host        string            `json:"host"`
	Environment map[string]string `json:"environment,omitempty"`
	Tasks       map[int]Progress  `json:"tasks,omitempty"`
	// Gone marks an agent's last report.
	Gone bool `json:"gone,omitempty"`
}

// Progress is how far one try of a task has come.
type Progress struct {
	Number  int       `json:"number,omitempty"` // of the try
	Started time.Time `json:"started,omitzero"`
	Elapsed float64   `json:"elapsed,omitempty"`
	// Skipped counts the runs that an earlier try had stored, and Ran those that this one has ended.
	Skipped int `json:"skipped,omitempty"`
	Ran     int `json:"ran,omitempty"`
	Failed  int `json:"failed,omitempty"`
	Stored  int `json:"stored,omitempty"` // of Ran
	// FailedProbes counts those of Failed that are the sweep's probes.
	FailedProbes int `json:"failed_probes,omitempty"`
	// Busy is the wall seconds of the runs that have ended.
	Busy float64      `json:"busy,omitempty"`
	Used usage.Sample `json:"used,omitzero"`
	// Cores counts those that Slurm has granted.
	Cores int `json:"cores,omitempty"`
	// Held says that the try is paused, with no run under way. Pausable marks a Slurm task that answers SIGTSTP by
	// stopping the programs that its runs have started, and then reports Held.
	Held     bool `json:"held,omitempty"`
	Pausable bool `json:"pausable,omitempty"`
	// Over says that the try will store nothing more. Error is then why, if the fault was its own.
	Over  bool   `json:"over,omitempty"`
	Error string `json:"error,omitempty"`
}

// Publish replaces an agent's report. A crash may lose it, which costs only a wait. So it does without renameio,
// which would sync to a shared file system a file that thousands of agents write every few seconds.
func (f Folder) Publish(agent string, report Report) error {
	report.Beat = time.Now()
	report.Host, _ = os.Hostname() // An unknown host is shown as none.
	data, err := json.Marshal(report)
	if err != nil {
		return err
	}
	temporary := f.Path("reports", "."+NewName())
	if err := os.WriteFile(temporary, data, 0o666); err != nil {
		return errors.Join(err, os.RemoveAll(temporary))
	}
	return os.Rename(temporary, f.Path("reports", agent+".json"))
}

// Report returns an agent's latest report, or nil if there is none that can be read.
func (f Folder) Report(agent string) *Report {
	refresh(f.Path("reports"))
	file, err := os.OpenInRoot(f.Path(), filepath.Join("reports", agent+".json"))
	if err != nil {
		return nil
	}
	defer file.Close()
	var report Report
	if json.NewDecoder(file).Decode(&report) != nil {
		return nil
	}
	return &report
}

// Silence is how long ago the sweep's executor was heard from, by this host's clock.
func (f Folder) Silence(state *State) time.Duration {
	switch report := f.Report(state.Executor); {
	case report == nil:
		return time.Since(state.Submitted)
	case report.Gone:
		return max(Patience, time.Since(report.Beat))
	default:
		return time.Since(report.Beat)
	}
}

// Orphaned reports whether the one process that could carry the sweep on is gone.
func (f Folder) Orphaned(state *State) bool { return !state.Frozen && f.Silence(state) >= Patience }

// Revoke tells an agent to stop, or never to start. An agent publishes before it looks
// for this, so one that has no report afterwards will run nothing.
func (f Folder) Revoke(agent string) error {
	return os.WriteFile(f.Path("reports", agent+".revoked"), nil, 0o666)
}

// Revoked reports whether Revoke was called.
func (f Folder) Revoked(agent string) bool {
	refresh(f.Path("reports"))
	_, err := os.Stat(f.Path("reports", agent+".revoked"))
	return err == nil
}

// OutputName is the file in the folder that has what an agent printed for a task.
// A Slurm task has an agent to itself, and Slurm names the file.
func OutputName(agent string, task int, local bool) string {
	if local {
		agent = fmt.Sprintf("%s.%d", agent, task)
	}
	return filepath.Join("output", agent+".log")
}

// Output returns what a task's tries printed: of each, at most the last 256 KiB.
func (f Folder) Output(t *Task) (string, error) {
	var text []byte
	seen := map[string]bool{}
	for _, agent := range t.Agents {
		for _, name := range []string{OutputName(agent, t.ID, false), OutputName(agent, t.ID, true)} {
			if seen[name] {
				continue
			}
			seen[name] = true
			part, err := f.tail(name, 256<<10)
			if err != nil && !errors.Is(err, fs.ErrNotExist) {
				return "", err
			}
			text = append(text, part...)
		}
	}
	return string(text), nil
}

// tail never follows a name or a link out of the folder.
func (f Folder) tail(name string, limit int64) ([]byte, error) {
	file, err := os.OpenInRoot(f.Path(), name)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	info, err := file.Stat()
	if err != nil {
		return nil, err
	}
	return io.ReadAll(io.NewSectionReader(file, max(0, info.Size()-limit), limit))
}
