package cli

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/docker/go-units"
	"github.com/spf13/cobra"

	"github.com/gridsweep/gridsweep/harness/internal/executor"
	"github.com/gridsweep/gridsweep/harness/internal/executor/slurm"
	"github.com/gridsweep/gridsweep/harness/internal/executor/sweep"
	"github.com/gridsweep/gridsweep/harness/internal/suggest"
)

// placement is the options of run that say where and how a sweep is carried out.
type placement struct {
	executor.Request
	backend, partition string
	detach             bool
}

func (p *placement) addFlags(command *cobra.Command) {
	flags := command.Flags()
	settings := &p.Settings
	p.backend = sweep.Local
	choiceFlag(command, &p.backend, "backend", "where to run", []string{sweep.Local, "slurm"})
	flags.BoolVar(&p.detach, "detach", false, "leave the sweep running and return; run the same again to attach")
	countFlag(command, &settings.RunsPerTask, "runs-per-task", math.MaxInt32, "runs in each task (default: by their estimated time)")
	flags.StringVar(&p.partition, "partition", "", "the Slurm partition's `name` (default: the cluster's)")
	flags.StringVar(&settings.Account, "account", "", "the `name` of the Slurm account to charge")
	flags.Func("time", "each Slurm task's `limit`, as 90m, 2h or as sbatch takes it", func(text string) (err error) {
		settings.TimeLimit, err = parseTimeLimit(text)
		return err
	})
	memoryFlag(command, &settings.Memory, "the `size` that outside commands may use together (default: what is free), "+
		"and on Slurm what each task asks for")
	countFlag(command, &settings.Throttle, "throttle", math.MaxInt32, "the most tasks at a time in each partition")
	flags.IntVar(&settings.Retries, "retries", 3, "submit a lost task again this many `times` in a row")
	const siteUsage = "a further `site` to use, local or a partition, as NAME[,price=P][,quota=CORE_HOURS]; may be repeated"
	flags.Func("site", siteUsage, func(text string) error {
		site, err := parseSite(text)
		if err == nil && slices.ContainsFunc(p.Sites, func(other sweep.Site) bool { return other.Name == site.Name }) {
			return fmt.Errorf("%s is given twice", site.Name)
		}
		p.Sites = append(p.Sites, site)
		return err
	})
	choiceFlag(command, &settings.Objective, "optimise", "move tasks between the sites by this objective", sweep.Objectives())
	flags.StringVar(&settings.Hook, "hook", "", "a shell `command` to run when the sweep ends or fails")
}

// settle checks the options against each other, and puts first the site to start at.
func (p *placement) settle(dryRun bool) error {
	first := p.partition
	onSlurm := slices.IndexFunc(p.Sites, func(site sweep.Site) bool { return site.Name != sweep.Local })
	switch {
	case p.Settings.Retries < 0 || p.Settings.Retries > 1000:
		return errors.New("--retries must be from 0 to 1000")
	case p.backend == sweep.Local && first != "":
		return errors.New("--partition goes with --backend slurm; to let a local sweep use a partition too, name it with --site")
	case p.backend == sweep.Local:
		first = sweep.Local
	case first != "" && (!sweep.IsSiteName(first) || first == sweep.Local):
		return fmt.Errorf("--partition takes the name of one partition, not %.60q; name others with --site", first)
	case first == "" && onSlurm >= 0:
		first = p.Sites[onSlurm].Name
	}
	start := sweep.Site{Name: first}
	i := slices.IndexFunc(p.Sites, func(site sweep.Site) bool { return site.Name == first })
	if i >= 0 {
		start = p.Sites[i]
		p.Sites = slices.Delete(p.Sites, i, i+1)
	}
	p.Sites = slices.Insert(p.Sites, 0, start)
	if p.Settings.Objective == "off" {
		p.Settings.Objective = ""
	}
	if p.Settings.Objective != "" && len(p.Sites) == 1 {
		return errors.New("--optimise needs a second site to choose; name it with --site")
	}
	if !dryRun && (len(p.Sites) > 1 || first != sweep.Local) {
		return slurm.Installed()
	}
	return nil
}

// parseSite reads NAME[,price=P][,quota=CORE_HOURS].
func parseSite(text string) (sweep.Site, error) {
	parts := strings.Split(text, ",")
	site := sweep.Site{Name: strings.TrimSpace(parts[0])}
	if !sweep.IsSiteName(site.Name) {
		return site, errors.New("it must start with local or the name of a partition")
	}
	for _, part := range parts[1:] {
		key, value, _ := strings.Cut(part, "=")
		key, err := suggest.Choose("setting", key, []string{"price", "quota"})
		if err != nil {
			return site, err
		}
		number, err := strconv.ParseFloat(strings.TrimSpace(value), 64)
		valid := err == nil && number >= 0 && number <= 1e12
		switch {
		case key == "price" && valid:
			site.Price = number
		case key == "price":
			return site, errors.New("a price is a number of 0 or more, for a core-hour")
		case valid && number > 0:
			site.Quota = number
		default:
			return site, errors.New("a quota is a positive number of core-hours")
		}
	}
	return site, nil
}

func parseTimeLimit(text string) (time.Duration, error) {
	limit, err := slurm.ParseTime(text)
	if err != nil {
		limit, err = time.ParseDuration(text)
	}
	if err != nil || limit <= 0 || limit > 366*24*time.Hour {
		return 0, errors.New("it must be a time of up to a year, such as 90m, 2h, 1:30:00 or 2-12")
	}
	return limit, nil
}

func memoryFlag(command *cobra.Command, target *int64, usage string) {
	command.Flags().Func("memory", usage, func(text string) (err error) {
		*target, err = parseMemory(text)
		return err
	})
}

// parseMemory wants a unit, since a bare number is megabytes to sbatch and bytes to others.
func parseMemory(text string) (int64, error) {
	bytes, err := units.RAMInBytes(strings.TrimSpace(text))
	if err != nil || bytes < 1<<20 || bytes > 1<<50 || !strings.ContainsAny(text, "kKmMgGtTbB") {
		return 0, errors.New("it must be a size with its unit, from 1M up, such as 512M or 1.5G")
	}
	return bytes, nil
}
