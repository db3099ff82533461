package outside

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"strconv"
	"strings"

	"github.com/gridsweep/gridsweep/simcore/policy"
)

// protocol is raised if a program that follows docs/reference/programs.md could get other results.
const protocol = 1

type beginMessage struct {
	Type     string    `json:"type"`
	Protocol int       `json:"protocol"`
	Seed     uint64    `json:"seed"`
	Capacity resources `json:"capacity"`
	// IsPooled says that a job fits whenever it is within the free processors and memory.
	IsPooled bool            `json:"pooled"`
	Params   json.RawMessage `json:"params"`
}

// wishes are the answer to beginMessage: what each pass should carry besides the news.
type wishes struct {
	Queue   bool `json:"queue"`
	Running bool `json:"running"`
	Fits    bool `json:"fits"`
	Clock   bool `json:"clock"`
	Nodes   bool `json:"nodes"`
	// Skip leaves out the passes in which no waiting job fits. Their news comes with the next one.
	Skip bool `json:"skip"`
	// Metrics promises a report in answer to endMessage.
	Metrics bool `json:"metrics"`
}

type passMessage struct {
	Type      string       `json:"type"`
	Now       float64      `json:"now"`
	Free      resources    `json:"free"`
	Finished  []jobEnd     `json:"finished"`
	Arrived   []arrivedJob `json:"arrived"`
	Withdrawn []int        `json:"withdrawn,omitempty"`
	// Backfilled has the jobs that backfilling started for the last answer.
	Backfilled []int        `json:"backfilled"`
	Queue      []int        `json:"queue,omitzero"`
	Running    []runningJob `json:"running,omitzero"`
	Fits       []int        `json:"fits,omitzero"`
	Clock      *shownClock  `json:"clock,omitzero"`
	Nodes      []shownNode  `json:"nodes,omitzero"`
}

// A shownClock is a policy.Clock.
type shownClock struct {
	Hour            int     `json:"hour"`
	Weekday         int     `json:"weekday"`
	CarbonIntensity float64 `json:"carbon_intensity"`
	Price           float64 `json:"price"`
}

type shownNode struct {
	Name       string    `json:"name"`
	Partitions []int     `json:"partitions"`
	Capacity   resources `json:"capacity"`
	Free       resources `json:"free"`
}

// A placing starts a job on some nodes.
type placing struct {
	ID    int   `json:"id"`
	Nodes []int `json:"nodes"`
}

// A decision is the answer to passMessage.
type decision struct {
	// These four are carried out in this order, before any job starts.
	Stop   []int      `json:"stop"`
	Kill   []int      `json:"kill"`
	Resize []resizing `json:"resize"`
	Move   []int      `json:"move"`

	Place []placing `json:"place"`
	Start []int     `json:"start"`
	// Backfill has the job to reserve for, and then the candidates.
	Backfill []int    `json:"backfill"`
	Wake     *float64 `json:"wake"`
	// Again asks for another pass at this instant, if this one has started a job.
	Again bool `json:"again"`
}

type resizing struct {
	ID         int `json:"id"`
	Processors int `json:"processors"`
}

type routeMessage struct {
	Type  string      `json:"type"`
	Now   float64     `json:"now"`
	Job   arrivedJob  `json:"job"`
	Sites []shownSite `json:"sites"`
}

// A shownSite is a policy.Site.
type shownSite struct {
	Name       string  `json:"name"`
	Processors int     `json:"processors"`
	Speed      float64 `json:"speed"`
	Price      float64 `json:"price"`
	Jobs       int     `json:"jobs"`
	Free       int     `json:"free"`
	Backlog    float64 `json:"backlog"`
	Start      float64 `json:"start"`
	IsCurrent  bool    `json:"current"`
}

// A choice is the answer to routeMessage.
type choice struct {
	Site *int `json:"site"`
}

type endMessage struct {
	Type     string   `json:"type"`
	Finished []jobEnd `json:"finished"`
}

// A report is the answer to endMessage.
type report struct {
	Metrics map[string]*float64 `json:"metrics"`
}

type resources struct {
	Processors int   `json:"processors"`
	Memory     int64 `json:"memory"`
	GPUs       int   `json:"gpus"`
}

func resourcesOf(r policy.Resources, gpus int) resources {
	return resources{Processors: r.Processors, Memory: r.Memory, GPUs: gpus}
}

type arrivedJob struct {
	ID int `json:"id"`
	resources
	Submit        float64 `json:"submit"`
	Predicted     float64 `json:"predicted"`
	Requested     float64 `json:"requested"`
	User          int     `json:"user"`
	Queue         int     `json:"queue"`
	Nodes         int32   `json:"nodes"`
	Partition     int32   `json:"partition"`
	Attained      float64 `json:"attained"`
	PartitionName string  `json:"partition_name,omitempty"`
	Account       string  `json:"account,omitempty"`
}

func arrived(job policy.Job) arrivedJob {
	return arrivedJob{
		ID: job.ID, resources: resourcesOf(job.Need, int(job.GPUs)), Submit: job.Submit, Nodes: job.Nodes, Partition: job.Partition,
		Predicted: job.Predicted, Requested: job.Requested, User: job.User, Queue: job.Queue, Attained: job.Attained,
		PartitionName: job.PartitionName, Account: job.Account,
	}
}

// A jobEnd is when a job ended, or lost its resources to a failure.
type jobEnd struct {
	ID     int     `json:"id"`
	End    float64 `json:"end"`
	Failed bool    `json:"failed,omitempty"`
}

type runningJob struct {
	ID int `json:"id"`
	// End is as expected.
	End        float64 `json:"end"`
	Processors int     `json:"processors"`
	Attained   float64 `json:"attained"`
	Remaining  float64 `json:"remaining"`
}

// readStarts reads the commonest answer, {"start":[1, 2]}, in a small part of encoding/json's time. It reports false for any other.
func (d *decision) readStarts(line []byte) bool {
	list, hasKey := bytes.CutPrefix(line, []byte(`{"start":[`))
	list, hasEnd := bytes.CutSuffix(list, []byte("]}"))
	if !hasKey || !hasEnd {
		return false
	}
	ids := []int{}
	for item := range bytes.SplitSeq(list, []byte(",")) {
		text := string(bytes.TrimPrefix(item, []byte(" ")))
		id, err := strconv.Atoi(text)
		switch {
		case len(list) == 0:
		case err != nil || strconv.Itoa(id) != text:
			return false
		default:
			ids = append(ids, id)
		}
	}
	d.Start = ids
	return true
}

// decodeAnswer reads one JSON object. A key that answer has no field for is a slip that must not pass for an empty answer.
func decodeAnswer(line []byte, answer any) error {
	line = bytes.TrimSpace(line)
	if decided, ok := answer.(*decision); ok && decided.readStarts(line) {
		return nil
	}
	if !bytes.HasPrefix(line, []byte("{")) {
		return fmt.Errorf("answered %.80q, which is no JSON object; other output belongs on standard error", line)
	}
	decoder := json.NewDecoder(bytes.NewReader(line))
	decoder.DisallowUnknownFields()
	err := decoder.Decode(answer)
	if mismatch, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		return fmt.Errorf("answered %.80q, in which %s cannot be a JSON %s", line, mismatch.Field, mismatch.Value)
	}
	if err != nil {
		return fmt.Errorf("answered %.80q: %s", line, strings.Replace(err.Error(), "json: unknown field", "unknown key", 1))
	}
	if decoder.InputOffset() < int64(len(line)) {
		return fmt.Errorf("answered %.80q, which has more than one JSON object", line)
	}
	return nil
}
