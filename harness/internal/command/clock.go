package command

import (
	"context"
	"time"
)

// withRunningTimeout is context.WithTimeout, but for time in which the children could run.
// It leaves out a pause, and any stretch in which this process was stopped, as when Slurm suspends its job.
func withRunningTimeout(ctx context.Context, limit time.Duration) (context.Context, context.CancelFunc) {
	limited, cancel := context.WithCancel(ctx)
	go func() {
		for left := limit; left > 0; {
			step := min(left, 250*time.Millisecond)
			start := time.Now()
			select {
			case <-limited.Done():
				return
			case <-time.After(step):
			}
			// A stopped process is told nothing, but finds that a short sleep was long.
			if !children.isPaused() {
				left -= min(time.Since(start), 2*step)
			}
		}
		cancel()
	}()
	return limited, cancel
}
