select policy, metric, round(mean, 9) as mean, n, n_failed, n_planned, warmup_method from log_summary where metric in ('mean_wait', 'makespan') order by all
