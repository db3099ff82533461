select run_id, mean_wait from (from optima_2 union all from "optima_2@1" union all from optima_1 union all from files_1) order by all
