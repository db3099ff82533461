select run_id, replication, seed, utilization, customers, mean_wait from queue order by all
