select level, metric, mean, n, n_failed, n_planned from own_summary order by all
