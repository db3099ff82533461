package slurm

import (
	"math"

	"github.com/gridsweep/gridsweep/simcore/internal/machine"
)

// Settings are those of slurm.conf that the model has. Times are in seconds, and a count of 0 is no limit.
type Settings struct {
	// IsBasic says that priority is the order of arrival, whatever the weights.
	IsBasic bool

	AgeWeight, FairShareWeight, SizeWeight, PartitionWeight, QOSWeight, AssociationWeight float64
	// ResourceWeights has in MB the weight of memory.
	ResourceWeights machine.Weights

	MaxAge, HalfLife, CalcPeriod float64
	FavorSmall, RelativeToTime   bool
	// The raw flags take a factor as it is, and not as a share of the largest.
	RawPartition, RawQOS, RawAssociation, RawResources bool
	// IsClassic chooses the older fair share in place of Fair Tree. Only that has Dampening.
	IsClassic bool
	Dampening float64
	// BillsLargest charges a job for its dearest resource alone, and with BillsGPUsToo for its GPUs beside.
	BillsLargest, BillsGPUsToo bool

	EnforcesLimits bool
	// LimitsBlock makes a job that a limit holds back block its partition.
	LimitsBlock bool

	// SchedInterval and BackfillInterval are negative for no such passes.
	SchedInterval, SubmitDelay float64
	QueueDepth, PartitionDepth int

	BackfillInterval, Window, Resolution          float64
	MaxTests, MaxUserTests, MaxPartitionTests     int
	MaxStarts, MaxPartitionReservations, MaxSlots int
	// MaxArrayTests is how many tasks of an array may get a reservation in one cycle.
	MaxArrayTests int
	// A job that is younger, or of lower priority, gets no reservation and blocks nobody.
	MinReserveAge, MinReservePriority float64

	Preemption Preemption
}

const week = 7 * 86400

// Settings returns those of the configuration, with the defaults of Slurm 26.05 for the rest.
func (c *Conf) Settings() (Settings, error) {
	var g reading
	r := c.settings
	weight := func(key string) float64 { return g.number(r["priorityweight"+key], 0, math.MaxUint32) }
	flags, enforced := r["priorityflags"].items(), r["accountingstorageenforce"].items()
	isRaw := func(factor string) bool { return flags.has("no_normal_all") || flags.has("no_normal_"+factor) }
	s := Settings{
		IsBasic:   r["prioritytype"].is("priority/basic"),
		AgeWeight: weight("age"), FairShareWeight: weight("fairshare"), SizeWeight: weight("jobsize"),
		PartitionWeight: weight("partition"), QOSWeight: weight("qos"), AssociationWeight: weight("assoc"),
		ResourceWeights: g.weights(r["priorityweighttres"]),

		MaxAge: g.duration(r["prioritymaxage"], week), HalfLife: g.duration(r["prioritydecayhalflife"], week),
		CalcPeriod: max(60, g.duration(r["prioritycalcperiod"], 300)),
		FavorSmall: r["priorityfavorsmall"].isYes(), RelativeToTime: flags.has("small_relative_to_time"),
		RawPartition: isRaw("part"), RawQOS: isRaw("qos"), RawAssociation: isRaw("assoc"), RawResources: isRaw("tres"),
		IsClassic:    flags.has("no_fair_tree") || flags.has("depth_oblivious"),
		Dampening:    max(1, g.number(r["fairsharedampeningfactor"], 1, math.MaxUint16)),
		BillsLargest: flags.has("max_tres") || flags.has("max_tres_gres"), BillsGPUsToo: flags.has("max_tres_gres"),
		EnforcesLimits: enforced.has("limits") || enforced.has("safe") || enforced.has("all") || enforced.has("2"),
	}
	g.readScheduling(&s, r["schedulerparameters"].items())
	if r["schedulertype"].is("sched/builtin") {
		s.BackfillInterval = -1
	}
	if s.SchedInterval < 0 && s.BackfillInterval < 0 {
		g.fail(r["schedulerparameters"], "with neither the main scheduler nor backfilling, no job would start")
	}
	s.Preemption = g.preemption(r)
	return s, g.err
}

func (g *reading) preemption(r record) Preemption {
	scheduling := r["schedulerparameters"].items()
	credentialLife := g.number(r["authinfo"].items()["cred_expire"], 120, math.MaxUint32)
	p := Preemption{
		Mode:          g.preemptMode(r["preemptmode"]),
		RequeueDelay:  1 + g.number(scheduling["requeue_delay"], credentialLife, math.MaxUint32),
		YoungestFirst: r["preemptparameters"].items().has("youngest_first") || scheduling.has("preempt_youngest_first"),
	}
	switch {
	case r["preempttype"].is("preempt/partition_prio"):
		p.By = ByPartition
	case r["preempttype"].is("preempt/qos"):
		p.By = ByQOS
	}
	return p
}

// readScheduling reads the items of SchedulerParameters.
func (g *reading) readScheduling(s *Settings, r record) {
	number := func(key string, byDefault float64) float64 { return g.number(r[key], byDefault, math.MaxUint32) }
	count := func(key string, byDefault float64) int { return int(number(key, byDefault)) }
	interval := func(key string, byDefault float64) float64 {
		if r[key].text == "-1" {
			return -1
		}
		return max(1, number(key, byDefault))
	}
	s.LimitsBlock = r.has("assoc_limit_stop")
	s.SchedInterval = interval("sched_interval", 60)
	s.SubmitDelay = number("batch_sched_delay", 3)
	s.QueueDepth = count("default_queue_depth", 100)
	s.PartitionDepth = count("partition_job_depth", 0)
	s.BackfillInterval = interval("bf_interval", 30)
	s.Window = 60 * number("bf_window", 1440)
	s.Resolution = max(1, number("bf_resolution", 60))
	s.MaxTests = count("bf_max_job_test", 500)
	s.MaxUserTests = count("bf_max_job_user", 0)
	s.MaxPartitionTests = count("bf_max_job_part", 0)
	s.MaxStarts = count("bf_max_job_start", 0)
	s.MaxPartitionReservations = count("bf_job_part_count_reserve", 0)
	s.MaxArrayTests = count("bf_max_job_array_resv", 20)
	s.MaxSlots = count("bf_node_space_size", 0)
	s.MinReserveAge = number("bf_min_age_reserve", 0)
	s.MinReservePriority = number("bf_min_prio_reserve", 0)
}

// ClusterName is empty if the configuration gives none.
func (c *Conf) ClusterName() string { return c.settings["clustername"].text }
