package replay

import (
	"context"
	"fmt"

	"github.com/gridsweep/gridsweep/simcore"
	"github.com/gridsweep/gridsweep/simcore/internal/resample"
	"github.com/gridsweep/gridsweep/workloads"
)

func (s *source) drawWindows(params simcore.Params) error {
	windows, err := newWindows(s.original.Jobs, params)
	if err != nil {
		return err
	}
	s.random = true
	s.end = windows.Duration * s.stretch
	if windows.Count > 0 {
		// The bins span a window of the mean length.
		s.end = workloads.Span(windows.Jobs) * float64(windows.Count) / float64(len(windows.Jobs)) * s.stretch
	}
	var listed []resample.Window
	switch {
	case params["window_starts"].IsSet():
		listed, err = startingAt(windows, params)
	case params["windows"].String() == "consecutive":
		var empty int
		listed, empty = windows.Consecutive()
		if empty > 0 {
			s.notes = append(s.notes, fmt.Sprintf("%d of %d windows have no job, and are left out", empty, empty+len(listed)))
		}
	}
	s.replications = len(listed)
	s.draw = func(_ context.Context, dst []workloads.Job, replication simcore.Replication) (sample, error) {
		var window resample.Window
		var err error
		switch number := replication.Number; {
		case listed == nil:
			window, err = windows.Draw(replication.Stream("window"))
		case number < 1 || number > len(listed):
			err = fmt.Errorf("there is no window number %d among %d", number, len(listed))
		default:
			window = listed[number-1]
		}
		drawn := s.sampleOf(window.AppendTo(dst))
		drawn.opened = window.Origin
		return drawn, err
	}
	return err
}

// newWindows checks that the windows have one length, and that the jobs fill one.
func newWindows(jobs []workloads.Job, params simcore.Params) (resample.Windows, error) {
	count, days := params["window_jobs"], params["window_days"]
	windows := resample.Windows{Jobs: jobs, Count: count.Int(), Duration: days.Float() * resample.Day}
	switch span := workloads.Span(jobs); {
	case count.IsSet() == days.IsSet():
		return windows, simcore.Errorf("resample", "windows need either window_jobs or window_days")
	case windows.Count > len(jobs):
		return windows, simcore.Errorf("window_jobs", "%s has only %d jobs to take %s from", params["trace"], len(jobs), count)
	case windows.Duration > span:
		return windows, simcore.Errorf("window_days", "%s has only %.4g days to take %s from", params["trace"], span/resample.Day, days)
	}
	return windows, nil
}

// startingAt returns the windows that window_starts lists.
func startingAt(windows resample.Windows, params simcore.Params) ([]resample.Window, error) {
	var starts []int
	if err := params.Decode("window_starts", &starts); err != nil {
		return nil, err
	}
	if len(starts) == 0 {
		return nil, simcore.Errorf("window_starts", "the list is empty")
	}
	listed := make([]resample.Window, len(starts))
	for i, start := range starts {
		window, isWhole := windows.At(start)
		if !isWhole {
			last := len(windows.Jobs) - 1
			return nil, simcore.Errorf("window_starts", "no whole window opens with job %d; the jobs are 0 to %d", start, last)
		}
		listed[i] = window
	}
	return listed, nil
}
