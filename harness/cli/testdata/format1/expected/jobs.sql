select policy, job_id, submit, start, finish, j.processors, backfilled from jobs j join log using (run_id) order by all
