package gate

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"strings"
	"time"

	"github.com/gridsweep/gridsweep/simcore/admission"
	"github.com/gridsweep/gridsweep/workloads"
)

// Known reports whether the job has a history.
func (j *Job) Known() bool { return len(loadHistory(j.profiles(), j.Name).Runs) > 0 }

// Accounting returns what qacct or sacct knows of the jobs of this name.
func (j *Job) Accounting(ctx context.Context, tool string) (io.Reader, error) {
	ctx, cancel := context.WithTimeout(ctx, 2*time.Minute)
	defer cancel()
	args := []string{"-j", j.Name}
	if tool == "sacct" {
		args = []string{"--parsable2", "--name=" + j.Name, "--starttime=now-30days",
			"--format=JobID,JobName,User,Partition,State,Submit,Start,End,Elapsed,AllocCPUS,NTasks,MaxRSS"}
	}
	query := exec.CommandContext(ctx, tool, args...)
	query.Env = append(os.Environ(), "SLURM_TIME_FORMAT=standard")
	output, err := query.Output()
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		err = fmt.Errorf("%s: %w: %s", tool, err, strings.TrimSpace(string(exit.Stderr)))
	}
	return bytes.NewReader(output), err
}

// Seed makes the job's history of the last completed jobs in an accounting log, and returns how
// many it took and their peak. Accounting knows only a peak, so each counts at that from start to end.
func (j *Job) Seed(source string, log io.Reader) (runs int, peak int64, err error) {
	trace, err := workloads.Read(source, log, workloads.ReadOptions{})
	if err != nil {
		return 0, 0, err
	}
	const completed = 1
	h := &history{Name: j.Name}
	for _, r := range trace.Records {
		if r.Executable != trace.Records[0].Executable {
			return 0, 0, fmt.Errorf("%s has jobs of several names; "+
				"give it only this job's, as from qacct -j NAME or sacct --name NAME", source)
		}
		if processors := float64(max(1, r.Processors)); r.Status == completed && r.UsedMemory > 0 {
			h.add(admission.Flat(r.UsedMemory*processors*1024, max(0, r.Runtime)*processors), true)
		}
	}
	if len(h.Runs) == 0 {
		return 0, 0, fmt.Errorf("%s has no completed job whose memory is known", source)
	}
	return len(h.Runs), int64(h.profile().Peak()), h.save(j.profiles())
}
