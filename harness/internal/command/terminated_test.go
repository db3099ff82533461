package command

import (
	"context"
	"os/exec"
	"testing"
	"testing/synctest"
	"time"
)

func TestOnlyAChildEndedBySIGTERMWaitsForOurOwnSignal(t *testing.T) {
	for script, isInterrupted := range map[string]bool{"kill -TERM $$": true, "exit 143": true, "exit 1": false, "kill -KILL $$": false} {
		child := exec.CommandContext(t.Context(), "sh", "-c", script)
		if child.Run() == nil {
			t.Fatalf("%q did not fail", script)
		}
		synctest.Test(t, func(t *testing.T) {
			ctx, cancel := context.WithTimeout(t.Context(), 200*time.Millisecond)
			defer cancel()
			awaitOwnTermination(ctx, child.ProcessState)
			if got := ctx.Err() != nil; got != isInterrupted {
				t.Errorf("after %q, a signal 200 ms later is seen: %v", script, got)
			}
		})
	}
}
