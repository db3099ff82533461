select experiment, run_id, study, model_version, replication, seed, params, status, error, host, input_hashes, attempt_id from runs order by all
