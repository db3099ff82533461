select run_id, replication, seed, mean_wait, utilization from tiny order by all
