select experiment, metric, count(*) as bins, min(value) as least, max(value) as most, max(time) as last, max(weight) as heaviest from series group by all order by all
