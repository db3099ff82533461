select search_stage, stage, diverges, x, gain from best order by all
