package gridengine

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"strings"

	"github.com/gridsweep/gridsweep/workloads/internal/entry"
)

// IsJSON reports whether text starts with a line of the accounting file of version 9.
func IsJSON(text string) bool {
	line, _, _ := strings.Cut(strings.TrimSpace(text), "\n")
	return strings.HasPrefix(line, "{") && strings.Contains(line, `"job_number"`)
}

// A jsonJob has times in microseconds.
type jsonJob struct {
	Number     json.Number `json:"job_number"`
	Name       string      `json:"job_name"`
	Queue      string      `json:"qname"`
	Owner      string      `json:"owner"`
	Group      string      `json:"group"`
	Project    string      `json:"project"`
	Submit     json.Number `json:"submission_time"`
	Start      json.Number `json:"start_time"`
	End        json.Number `json:"end_time"`
	Slots      json.Number `json:"slots"`
	Failed     json.Number `json:"failed"`
	ExitStatus json.Number `json:"exit_status"`
	Category   string      `json:"category"`
	Command    string      `json:"submit_cmd_line"`
	Task       string      `json:"pe_taskid"`
	Usage      struct {
		System usage `json:"rusage"`
		// The first releases of version 9 have "usage" where later ones have "eusage".
		Early    usage `json:"usage"`
		Extended usage `json:"eusage"`
	} `json:"usage"`
}

type usage struct {
	Wallclock json.Number `json:"ru_wallclock"`
	Resident  json.Number `json:"ru_maxrss"`
	Virtual   json.Number `json:"maxvmem"`
}

type jsonReader struct{ log *entry.Log }

// NewJSONReader returns the reader of lines of JSON.
func NewJSONReader(log *entry.Log) entry.Reader { return jsonReader{log} }

func (r jsonReader) Line(number int, line []byte) error {
	line = bytes.TrimSpace(line)
	if len(line) == 0 || line[0] == '#' {
		return nil
	}
	r.log.Rows++
	var job jsonJob
	if err := json.Unmarshal(line, &job); err != nil {
		return r.log.Reject(number, fmt.Errorf("this is not a job in JSON: %w", err))
	}
	if job.Submit == "" || job.Slots == "" {
		return r.log.Reject(number, errors.New("the job has no submission_time or no slots"))
	}
	values := map[string]string{
		"jobnumber": string(job.Number), "jobname": job.Name, "qname": job.Queue, "owner": job.Owner, "group": job.Group,
		"project": job.Project, "qsub_time": string(job.Submit), "start_time": string(job.Start), "end_time": string(job.End),
		"slots": string(job.Slots), "failed": string(job.Failed), "exit_status": string(job.ExitStatus),
		"category": job.Category, "submit_cmd": job.Command, "pe_taskid": job.Task,
		"ru_wallclock": string(cmp.Or(job.Usage.System.Wallclock, "0")), "ru_maxrss": string(job.Usage.System.Resident),
		"maxvmem": string(cmp.Or(job.Usage.Extended.Virtual, job.Usage.Early.Virtual)),
	}
	return add(r.log, number, func(name string) string { return values[name] })
}

func (jsonReader) Finish() error { return nil }
