select level, level_name, mean, (select max(diverges) from best_summary) as diverges from named_summary order by all
