package cli

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"net"
	"os"
	"regexp"
	"time"

	"github.com/spf13/cobra"

	"github.com/gridsweep/gridsweep/harness/internal/server"
)

func (a *app) serveCommand() *cobra.Command {
	var port uint16
	options := server.Options{Studies: a.studies}
	command := &cobra.Command{
		Use:   "serve",
		Short: "Serve a live page and an API for the warehouse's sweeps, on this host only",
		Long: "Serve a live page and an API for the warehouse's sweeps, on this host only.\n" +
			"It prints two addresses: one whose token can steer, and one that is read-only.\n" +
			"GRIDSWEEP_TOKEN and GRIDSWEEP_READ_TOKEN choose the tokens; a flag would show them to every user of the host.",
		Example: `  gridsweep serve --port 8642
  ssh -L 8642:localhost:8642 login-node    (on your own machine)`,
		Args: needs(0, 0, "no arguments"),
	}
	command.Flags().Uint16Var(&port, "port", 0, "the `port` on 127.0.0.1 (default: any that is free)")
	command.Flags().DurationVar(&options.QueryTime, "query-time", 10*time.Second, "the `limit` for one SQL query")
	command.RunE = a.action(func(ctx context.Context, _ []string) error {
		defer a.finishFirst()()
		warehouse, err := a.openWarehouse()
		if err != nil {
			return err
		}
		options.Token = cmp.Or(os.Getenv("GRIDSWEEP_TOKEN"), rand.Text())
		options.ReadToken = cmp.Or(os.Getenv("GRIDSWEEP_READ_TOKEN"), rand.Text())
		valid := regexp.MustCompile(`^[\w.~-]{16,256}$`).MatchString
		switch {
		case !valid(options.Token) || !valid(options.ReadToken) || options.Token == options.ReadToken:
			return badInput(errors.New("GRIDSWEEP_TOKEN and GRIDSWEEP_READ_TOKEN must differ, " +
				"and each have 16 to 256 letters, digits or characters of _.~-"))
		case options.QueryTime <= 0:
			return badInput(errors.New("--query-time must be positive"))
		}
		// A watcher that steering starts, and the jobs that it submits, must not inherit them.
		err = errors.Join(os.Unsetenv("GRIDSWEEP_TOKEN"), os.Unsetenv("GRIDSWEEP_READ_TOKEN"))
		if err != nil {
			return err
		}
		listener, err := net.Listen("tcp", fmt.Sprintf("127.0.0.1:%d", port))
		if err != nil {
			return err
		}
		fmt.Fprintf(a.stdout, "steer:     http://%s/#token=%s\nread-only: http://%[1]s/#token=%[3]s\n",
			listener.Addr(), options.Token, options.ReadToken)
		return cmp.Or(server.Serve(ctx, listener, warehouse, options), ctx.Err())
	})
	return command
}
