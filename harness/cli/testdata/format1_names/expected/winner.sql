select experiment, metric, mean from optima
