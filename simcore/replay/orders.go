package replay

import (
	"slices"

	"github.com/gridsweep/gridsweep/simcore"
	"github.com/gridsweep/gridsweep/simcore/internal/formula"
	"github.com/gridsweep/gridsweep/simcore/internal/joblog"
	"github.com/gridsweep/gridsweep/simcore/internal/sched"
)

// readOrders gives the rule its formulas and threshold.
func (r *rules) readOrders(params simcore.Params) (err error) {
	config := &r.config
	if config.Rule == sched.Slurm {
		return nil
	}
	r.queueParam = "order"
	if params["priority"].IsSet() {
		r.queueParam = "priority"
	}
	config.Order, err = parseOrder(r.queueParam, params)
	if err != nil {
		return err
	}
	config.BackfillOrder = config.Order
	if params["backfill_priority"].IsSet() {
		backfillOrder, err := parseOrder("backfill_priority", params)
		if err != nil {
			return err
		}
		// One formula needs only one index.
		isSame := backfillOrder.Canonical() == config.Order.Canonical() && slices.Equal(backfillOrder.Numbers(), config.Order.Numbers())
		if config.Rule == sched.EASY && !isSame {
			config.BackfillOrder = backfillOrder
		}
	}
	if params["threshold"].IsSet() {
		config.Threshold = new(params["threshold"].Float())
	}
	config.UsageHalfLife = params["usage_half_life"].Float()
	return nil
}

// parseOrder reads the formula in one parameter. It may name any other that is a number.
func parseOrder(name string, params simcore.Params) (*formula.Formula, error) {
	numbers := map[string]float64{}
	for other, value := range params {
		if value.Kind() == simcore.KindFloat || value.Kind() == simcore.KindInt {
			numbers[other] = value.Float()
		}
	}
	order, err := formula.Parse(params[name].String(), numbers)
	if err != nil {
		return nil, simcore.Errorf(name, "%w", err)
	}
	return order, nil
}

// formulasName reports whether either formula has a parameter's name in it.
func (r *rules) formulasName(param string) bool {
	return slices.Contains(r.config.Order.Numbers(), param) || slices.Contains(r.config.BackfillOrder.Numbers(), param)
}

func (r *rules) formulasRead(variables ...formula.Variable) bool {
	return r.config.Order.Reads(variables...) || r.config.BackfillOrder.Reads(variables...)
}

// needs lists the fields of the log that the estimator and the formulas go by.
func (r *rules) needs() (needs []joblog.Need) {
	if r.estimator.Learns() {
		needs = r.estimator.Needs()
	}
	if r.formulasRead(formula.Usage, formula.RunningJobs) {
		by := "a formula of usage or running_jobs"
		needs = append(needs, joblog.Need{Field: joblog.User, By: by, Otherwise: "they count as one user's"})
	}
	if r.formulasRead(formula.Memory) {
		needs = append(needs, joblog.Need{Field: joblog.Memory, Otherwise: "formulas see a memory of 0"})
	}
	return needs
}
