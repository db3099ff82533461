package slurm

import (
	"maps"
	"slices"
	"strings"
)

// knownItems are, for each setting that is a list, the items that are modelled or that leave the schedule alone.
var knownItems = map[string]string{
	"schedulerparameters": "assoc_limit_stop sched_interval batch_sched_delay default_queue_depth partition_job_depth bf_interval " +
		"bf_window bf_resolution bf_max_job_test bf_max_job_user bf_max_job_part bf_max_job_start bf_job_part_count_reserve " +
		"bf_node_space_size bf_min_age_reserve bf_min_prio_reserve bf_continue bf_one_resv_per_job kill_invalid_depend " +
		"nohold_on_prolog_fail max_array_tasks max_script_size salloc_wait_nodes sbatch_wait_nodes enable_user_top " +
		"bf_max_job_array_resv requeue_delay preempt_youngest_first",
	"priorityflags": "no_fair_tree fair_tree small_relative_to_time max_tres max_tres_gres calculate_running " +
		"no_normal_all no_normal_part no_normal_qos no_normal_assoc no_normal_tres",
	"selecttypeparameters": "cr_cpu cr_core cr_cpu_memory cr_core_memory cr_lln cr_core_default_dist_block " +
		"cr_one_task_per_core",
	"slurmctldparameters": "enable_configless allow_user_triggers cloud_dns cloud_reg_addrs disable_triggers enable_stepmgr " +
		"reboot_from_controller user_resv_delete validate_nodeaddr_threads",
	"preemptmode":        preemptModes,
	"preemptparameters":  "youngest_first send_user_signal",
	"priorityweighttres": "cpu mem node gres/gpu",
	"tresbillingweights": "cpu mem node gres/gpu",
}

// Unmodelled lists, as they were written, the settings that are not known to be modelled or harmless.
func (c *Conf) Unmodelled() []string {
	found := unmodelledIn("", c.settings)
	c.each("partitionname", func(r record) {
		found = append(found, unmodelledIn("partitionname", r)...)
	})
	hasGPUs := false
	c.each("nodename", func(r record) {
		for _, parts := range gresItems(r["gres"]) {
			if strings.EqualFold(parts[0], "gpu") {
				hasGPUs = true
			} else {
				found = append(found, "Gres="+parts[0])
			}
		}
		found = append(found, unmodelledIn("nodename", r)...)
	})
	// Slurm neither logs nor limits a resource that it does not track.
	if tracked := c.settings["accountingstoragetres"]; hasGPUs && tracked.text != "" && !tracked.items().has("gres/gpu") {
		found = append(found, tracked.key+" without gres/gpu")
	}
	// Apart from suspension, GANG slices time between jobs.
	if mode := c.settings["preemptmode"]; mode.items().has("gang") && c.settings["preempttype"].is("", "preempt/none") {
		found = append(found, mode.String())
	}
	slices.Sort(found)
	return slices.Compact(found)
}

func unmodelledIn(kind string, r record) (found []string) {
	keys := keysOf[kind]
	for key, v := range r {
		switch {
		case v.text == "", keys.harmless.has(key), v.is(keys.knownValues[key]...):
		case !keys.modelled.has(key):
			found = append(found, v.String())
		case knownItems[key] != "":
			found = append(found, otherItems(v, knownItems[key])...)
		}
	}
	return found
}

// otherItems lists those of a value that are not among some words.
func otherItems(v value, words string) (found []string) {
	known, items := strings.Fields(words), v.items()
	for _, item := range slices.Sorted(maps.Keys(items)) {
		if !slices.Contains(known, item) {
			found = append(found, v.key+"="+items[item].key)
		}
	}
	return found
}
