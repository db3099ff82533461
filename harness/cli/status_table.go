package cli

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/docker/go-units"

	"github.com/gridsweep/gridsweep/harness/internal/executor/watch"
	"github.com/gridsweep/gridsweep/harness/internal/table"
)

// statusColumns has the API's names. A table for reading writes the unit in each cell instead.
var statusColumns = []string{
	"sweep", "task", "state", "owner", "site", "priority", "queue_position", "runs", "finished", "failed", "submitted", "started", "ended",
	"elapsed_seconds", "cpu_seconds", "read_bytes", "written_bytes", "memory_bytes", "left_seconds", "tries", "job", "host", "note",
}

func statusCells(s watch.Status) []any {
	return []any{
		s.Sweep, s.Task, string(s.State), s.Owner, s.Site, s.Priority, orNil(s.QueuePosition), s.Runs, s.Finished, s.Failed,
		orNil(s.Submitted), orNil(s.Started), orNil(s.Ended), s.Elapsed, s.CPU, s.Read, s.Written, s.Memory,
		orNil(s.Left), s.Tries, s.Job, s.Host, s.Note,
	}
}

func (a *app) printStatus(views []*watch.View, format table.Format, tasks bool) error {
	var kept []int
	var names []string
	for i, name := range statusColumns {
		if !tasks && slices.Contains([]string{"task", "tries", "job", "host"}, name) {
			continue
		}
		if !format.ForPrograms() {
			name, _, _ = strings.Cut(name, "_")
		}
		kept = append(kept, i)
		names = append(names, name)
	}
	out := table.NewWriter(a.stdout, format, names...)
	for _, view := range views {
		rows := []watch.Status{view.Sweep}
		if tasks {
			rows = view.Tasks
		}
		for _, row := range rows {
			all := statusCells(row)
			cells := make([]any, len(kept))
			for i, column := range kept {
				cells[i] = all[column]
				if !format.ForPrograms() {
					cells[i] = forReading(cells[i])
				}
			}
			out.Row(cells...)
		}
	}
	return out.Close()
}

// forReading shortens a status's times, seconds and bytes, which are its only cells of those types.
func forReading(cell any) any {
	switch v := cell.(type) {
	case time.Time:
		if time.Since(v) < 20*time.Hour {
			return v.Local().Format(time.TimeOnly)
		}
		return v.Local().Format("Jan _2 15:04")
	case float64:
		if v < 10 {
			return table.Number(fmt.Sprintf("%.1fs", v))
		}
		return table.Number((time.Duration(v+0.5) * time.Second).String())
	case int64:
		return table.Number(units.CustomSize("%.4g%s", float64(v), 1024, []string{"", "K", "M", "G", "T", "P"}))
	}
	return cell
}
