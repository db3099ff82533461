select run_id, round(mean_wait, 9) as mean_wait, warmup_end, settled from queue_steady order by all
