package cli

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/gridsweep/gridsweep/harness/internal/shell"
	"github.com/gridsweep/gridsweep/harness/internal/table"
	"github.com/gridsweep/gridsweep/results"
	"github.com/gridsweep/gridsweep/results/invalid"
	"github.com/gridsweep/gridsweep/workloads/plural"
)

func (a *app) checkCommand() *cobra.Command {
	var repair bool
	command := &cobra.Command{
		Use: "check", Short: "Read the whole warehouse, and find or repair damage",
		Long: "Read every stored file against its checksum, list those that are missing or damaged, and exit 1 if any is.\n" +
			"--repair moves them to WAREHOUSE/damaged and deletes nothing. run then repeats the runs that were lost.",
		Args: needs(0, 0, "no arguments; name the warehouse with --warehouse"), ValidArgsFunction: cobra.NoFileCompletions,
	}
	format := formatFlag(command)
	command.Flags().BoolVar(&repair, "repair", false, "set damaged files aside, so that their runs are done again")
	command.RunE = a.action(func(ctx context.Context, _ []string) error { return a.check(ctx, repair, *format) })
	return command
}

func (a *app) check(ctx context.Context, repair bool, format table.Format) error {
	if info, err := os.Stat(a.warehouseDir); err != nil || !info.IsDir() {
		return invalid.Errorf("there is no warehouse at %s; name one with --warehouse", a.warehouseDir)
	}
	examine := results.Check
	if repair {
		a.migrate()
		examine = results.Repair
	}
	found, err := examine(ctx, a.warehouseDir)
	if len(found.Faults) > 0 || err == nil && format != table.Text {
		err = cmp.Or(err, a.printFaults(found, format))
	}
	if err != nil {
		return err
	}
	switch {
	case len(found.Faults) == 0:
		a.say("%d files read, and no damage found", found.Files)
	case !repair:
		return fmt.Errorf("%d of %d files are missing or damaged; put them back from a backup, or: gridsweep check --repair -w %s",
			len(found.Faults), found.Files, shell.Word(a.warehouseDir))
	default:
		a.sayRepaired(found)
	}
	return nil
}

func (a *app) printFaults(found results.Checkup, format table.Format) error {
	out := table.NewWriter(a.stdout, format, "file", "problem", "experiments")
	for _, fault := range found.Faults {
		out.Row(fault.Path, fault.Problem, strings.Join(fault.Experiments, " "))
	}
	return out.Close()
}

func (a *app) sayRepaired(found results.Checkup) {
	a.say("%s repaired", plural.Count(len(found.Faults), "fault"))
	if found.SetAside != "" {
		a.say("what could not be used is in %s", found.SetAside)
	}
	var affected []string
	for _, fault := range found.Faults {
		affected = append(affected, fault.Experiments...)
	}
	slices.Sort(affected)
	if len(affected) > 0 {
		a.say("to restore any lost plan or run, run these again: %s", strings.Join(slices.Compact(affected), ", "))
	}
}
