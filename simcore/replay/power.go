package replay

import (
	"fmt"
	"io"
	"math"
	"slices"
	"strconv"

	"github.com/gridsweep/gridsweep/simcore"
	"github.com/gridsweep/gridsweep/simcore/internal/clock"
	"github.com/gridsweep/gridsweep/simcore/internal/formula"
	"github.com/gridsweep/gridsweep/simcore/internal/param"
	"github.com/gridsweep/gridsweep/simcore/internal/sched"
	"github.com/gridsweep/gridsweep/simcore/internal/site"
	"github.com/gridsweep/gridsweep/workloads"
	"github.com/gridsweep/gridsweep/workloads/plural"
)

// daily is the word for a generated curve.
const daily = "daily"

// A tariff is a parameter that gives a curve.
type tariff struct {
	param    string
	variable formula.Variable
	quantity clock.Quantity
	// These shape the curve daily.
	mean, amplitude, peakHour float64
}

var (
	carbonTariff = tariff{"carbon_trace", formula.CarbonIntensity, clock.Carbon, 300, 150, 1}
	priceTariff  = tariff{"price_trace", formula.Price, clock.Price, 0.2, 0.1, 19}
)

func powerParams() []simcore.Param {
	curve := func(t tariff, unit string, least float64, doc string) simcore.Param {
		return simcore.Param{
			Name: t.param, Kind: simcore.KindFile, Unit: unit, Choices: []string{daily}, Unset: "none", Range: simcore.Between(least, 1e9),
			Doc: doc + ": a table of times and values, a constant, or daily for a generated curve.",
		}
	}
	return append([]simcore.Param{
		{
			Name: "hold", Kind: simcore.KindText, Unset: "never", Open: true,
			Doc: `A condition, such as "carbon_intensity > 200 and wait < 86400", under which a job does not start and blocks nobody.`,
		},
		curve(carbonTariff, "g/kWh", 0, "The carbon intensity of electricity"),
		curve(priceTariff, "per kWh", -1e9, "The price of electricity"),
	}, site.PowerParams()...)
}

// power is what a scenario knows of the time of day and of electricity.
type power struct {
	// clock lacks the Offset, which comes with the jobs.
	clock clock.Clock
	// idleWatts and busyWatts are for each processor of a count.
	idleWatts, busyWatts float64
	notes                []string
}

func (s *scenario) readPower(params simcore.Params, shared *simcore.Shared) (err error) {
	p := &s.power
	p.idleWatts, p.busyWatts = params["idle_watts"].Float(), params["busy_watts"].Float()
	if p.busyWatts < p.idleWatts && !s.members.all((*member).hasNodes) {
		return simcore.Errorf("idle_watts", "busy_watts is what a processor draws while it is held, and must be set and no lower")
	}
	if s.original.Trace != nil {
		p.clock.Origin = math.Floor(s.original.Trace.Origin)
	}
	p.clock.Carbon, err = s.readCurve(carbonTariff, params, shared)
	if err == nil {
		p.clock.Price, err = s.readCurve(priceTariff, params, shared)
	}
	s.checkTexts()
	return err
}

func (s *scenario) hasWatts() bool {
	return s.members.any(func(m *member) bool {
		if m.hasNodes() {
			return m.cluster.HasWatts()
		}
		return s.power.busyWatts > 0
	})
}

func (s *scenario) readsCurve(t tariff) bool {
	return s.hasWatts() || s.formulasRead(t.variable) || s.members.any((*member).isUsers)
}

// readCurve returns nil for one that is not set, or that nothing reads.
func (s *scenario) readCurve(t tariff, params simcore.Params, shared *simcore.Shared) (*clock.Curve, error) {
	value := params[t.param]
	file, isFile := value.File()
	switch {
	case !value.IsSet() && s.formulasRead(t.variable):
		return nil, simcore.Errorf(t.param, "a formula reads what it gives, and it is not set")
	case !value.IsSet() || !s.readsCurve(t):
		return nil, nil
	case !isFile && value.String() == daily:
		return clock.Daily(t.mean, t.amplitude, t.peakHour, s.power.clock.Origin), nil
	case !isFile:
		constant, err := strconv.ParseFloat(value.String(), 64)
		return clock.Constant(constant), err
	}
	table, err := simcore.Share(shared, [2]string{t.param, file.SHA256}, func() (table *clock.Curve, err error) {
		err = file.Read(func(r io.Reader) error {
			table, err = t.quantity.Read(file.Path, r)
			return err
		})
		return table, err
	})
	if err != nil {
		return nil, err
	}
	jobs := s.original.Jobs
	curve, years, err := table.Align(s.power.clock.Origin, jobs[0].Submit)
	if err == nil && s.original.Trace != nil {
		err = curve.Covers(jobs[0].Submit, jobs[0].Submit+s.end-s.start)
	}
	if err != nil {
		return nil, simcore.Errorf(t.param, "%s: %w", value, err)
	}
	if years != 0 {
		const form = "%s is of another year, so the log's dates are moved by %s to meet it"
		s.power.notes = append(s.power.notes, fmt.Sprintf(form, value, plural.Count(max(years, -years), "year")))
	}
	return curve, nil
}

// clockOf is the clock of one run.
func (s *scenario) clockOf(drawn sample) clock.Clock {
	c := s.power.clock
	c.Offset = math.Floor(drawn.opened)
	return c
}

// checkCovered fails a run that has outlasted a curve.
func checkCovered(c *clock.Clock, first, end float64) error {
	if err := c.Carbon.Covers(c.Offset+first, c.Offset+end); err != nil {
		return fmt.Errorf("%s: %w", carbonTariff.param, err)
	}
	if err := c.Price.Covers(c.Offset+first, c.Offset+end); err != nil {
		return fmt.Errorf("%s: %w", priceTariff.param, err)
	}
	return nil
}

// details returns those of the log's records, or nil if it has none.
func (s *source) details() []workloads.Detail {
	if s.original.Trace == nil {
		return nil
	}
	return s.original.Trace.Details
}

// checkTexts notes each name in a formula's quotes that is no partition or account, since it can match no job.
func (s *scenario) checkTexts() {
	var unknown []string
	for _, f := range s.formulas() {
		unknown = append(unknown, f.Texts()...)
	}
	for _, m := range s.own {
		unknown = slices.Concat(unknown, m.value.Texts(), m.where.Texts())
	}
	forget := func(name string) {
		unknown = slices.DeleteFunc(unknown, func(text string) bool { return text == name })
	}
	for _, fit := range s.fit.each {
		for i := 0; fit.nodes != nil && i < len(fit.nodes.Machine.Partitions); i++ {
			forget(fit.nodes.Machine.Partitions[i].Name)
		}
	}
	for i := 0; len(unknown) > 0 && i < len(s.original.Records); i++ {
		var detail *workloads.Detail
		if details := s.details(); details != nil {
			detail = &details[i]
		}
		partition, account := sched.Names(&s.original.Records[i], detail)
		forget(partition)
		forget(account)
	}
	slices.Sort(unknown)
	for _, text := range slices.Compact(unknown) {
		s.power.notes = append(s.power.notes, fmt.Sprintf("a formula has %.80q, and no job has a partition or an account of that name", text))
	}
}

func (s *scenario) auditPower(audit *param.Audit) {
	audit.Note(s.members.all((*member).hasNodes), "nodes", "it is for a count of processors; each group of nodes has its own",
		"idle_watts", "busy_watts")
	audit.Note(!audit.Given["shutdown_after"].IsSet(), "shutdown_after", "no node is shut down", "boot_time")
	for _, t := range []tariff{carbonTariff, priceTariff} {
		audit.Note(!s.readsCurve(t), "busy_watts", "the machine has no watts, and no formula reads it", t.param)
	}
}
