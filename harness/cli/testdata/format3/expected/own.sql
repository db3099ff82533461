select run_id, level, height, odd, Δt, verdict, name, bytes, (select count(*) from "own@1") as earlier, (select count(*) from series) as bins from own_steady join files using (run_id) order by level
