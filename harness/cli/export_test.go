package cli

import (
	"context"
	"io"

	"github.com/gridsweep/gridsweep/simcore"
)

// Execute is Main for tests in this process: it takes its arguments and streams, and returns the exit status.
func Execute(ctx context.Context, studies []simcore.Study, args []string, stdin io.Reader, stdout, stderr io.Writer) int {
	return newApp(studies, stdin, stdout, stderr).execute(ctx, args)
}
