package cli

import "github.com/spf13/cobra"

// liveCommands watch and control sweeps that are running.
func (a *app) liveCommands() []*cobra.Command { return nil }
