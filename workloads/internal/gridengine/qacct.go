package gridengine

import (
	"fmt"
	"strings"

	"github.com/gridsweep/gridsweep/workloads/internal/entry"
)

// IsQacct reports whether a line is the first of a job in the output of qacct -j.
func IsQacct(line string) bool {
	return strings.HasPrefix(line, "qname ") || strings.HasPrefix(line, "qname\t")
}

// qacctReader reads records of "key value" lines, each of which starts with qname.
type qacctReader struct {
	log    *entry.Log
	values map[string]string
	first  int
}

// NewQacctReader returns the reader of the output of qacct -j.
func NewQacctReader(log *entry.Log) entry.Reader { return &qacctReader{log: log} }

func (r *qacctReader) Line(number int, line []byte) error {
	words := strings.Fields(string(line))
	if len(words) == 0 {
		return nil
	}
	key := strings.TrimSuffix(words[0], "_line") // The command is submit_cmd or submit_cmd_line.
	if key == "qname" {
		if err := r.Finish(); err != nil {
			return err
		}
		r.values, r.first = map[string]string{}, number
	}
	if r.values != nil && (positions[key] > 0 || key == "submit_cmd") {
		r.values[key] = strings.Join(words[1:], " ")
	}
	return nil
}

// Finish ends the job being read.
func (r *qacctReader) Finish() error {
	if r.values == nil {
		return nil
	}
	r.log.Rows++
	for _, name := range []string{"qsub_time", "slots", "ru_wallclock"} {
		if r.values[name] == "" {
			return r.log.Reject(r.first, fmt.Errorf("the job has no %s", name))
		}
	}
	return add(r.log, r.first, func(name string) string { return r.values[name] })
}
