package slurm

import (
	"maps"
	"slices"
	"strings"
)

// unmodelledSettings affect scheduling, unless they have one of the values given.
var unmodelledSettings = map[string][]string{
	"preempttype":              {"preempt/none"},
	"topologyplugin":           {"topology/none", "topology/default", "topology/flat"},
	"licenses":                 nil,
	"suspendtime":              {"-1", "infinite", "none"},
	"priorityusageresetperiod": {"none"},
	"prioritysitefactorplugin": {"site_factor/none"},
	"priorityparameters":       nil,
	"federationparameters":     nil,
	"completewait":             {"0"},
}

var unmodelledOfPartitions = map[string][]string{
	"oversubscribe":    {"no", "exclusive"},
	"shared":           {"no", "exclusive"},
	"exclusiveuser":    {"no"},
	"exclusivetopo":    {"no"},
	"exclusive":        {"no", "node"},
	"maxcpuspernode":   {"unlimited", "infinite"},
	"maxcpuspersocket": {"unlimited", "infinite"},
	"preemptmode":      {"off"},
	"reqresv":          {"no"},
	"state":            {"up"},
}

// knownItems are, for each setting that is a list, the items that are modelled or that leave the schedule alone.
var knownItems = map[string]string{
	"schedulerparameters": "assoc_limit_stop sched_interval batch_sched_delay default_queue_depth partition_job_depth bf_interval " +
		"bf_window bf_resolution bf_max_job_test bf_max_job_user bf_max_job_part bf_max_job_start bf_job_part_count_reserve " +
		"bf_node_space_size bf_min_age_reserve bf_min_prio_reserve bf_continue bf_one_resv_per_job kill_invalid_depend " +
		"nohold_on_prolog_fail max_array_tasks max_script_size salloc_wait_nodes sbatch_wait_nodes enable_user_top",
	"priorityflags": "no_fair_tree fair_tree small_relative_to_time max_tres max_tres_gres calculate_running " +
		"no_normal_all no_normal_part no_normal_qos no_normal_assoc no_normal_tres",
	"selecttypeparameters": "cr_cpu cr_core cr_memory cr_cpu_memory cr_core_memory cr_lln cr_core_default_dist_block " +
		"cr_one_task_per_core",
	"priorityweighttres": "cpu mem node gres/gpu",
	"tresbillingweights": "cpu mem node gres/gpu",
}

// Unmodelled lists, as they were written, the settings that affect scheduling and that the model lacks.
func (c *Conf) Unmodelled() []string {
	found := unmodelledIn(c.settings, unmodelledSettings)
	c.each("partitionname", func(r record) {
		found = append(found, unmodelledIn(r, unmodelledOfPartitions)...)
	})
	c.each("nodename", func(r record) {
		for _, parts := range gresItems(r["gres"]) {
			if !strings.EqualFold(parts[0], "gpu") {
				found = append(found, "Gres="+parts[0])
			}
		}
		found = append(found, unmodelledIn(r, map[string][]string{"cpuspeclist": nil})...)
	})
	slices.Sort(found)
	return slices.Compact(found)
}

func unmodelledIn(r record, harmless map[string][]string) (found []string) {
	for key, v := range r {
		if values, matters := harmless[key]; matters && v.text != "" && !v.is(values...) {
			found = append(found, v.String())
		}
		if knownItems[key] == "" {
			continue
		}
		known, items := strings.Fields(knownItems[key]), v.items()
		for _, item := range slices.Sorted(maps.Keys(items)) {
			if !slices.Contains(known, item) {
				found = append(found, v.key+"="+items[item].key)
			}
		}
	}
	return found
}
