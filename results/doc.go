// Package results is the warehouse: it stores plans and finished runs as Parquet, compacts them, and answers SQL over
// them through DuckDB. Any number of processes may use one warehouse at once.
//
// A [Plan] lists an experiment's runs by id, and [Warehouse.Commit] stores attempts at runs. There are two ways to read
// them, which choose the same attempt of each run: [Warehouse.Read] gives Go the outcomes of one plan, and
// [Warehouse.Query] gives SQL the views that it names.
//
// Both verify each file before they use it. Damage thus gives an error that names the file, to those who need that file
// and to nobody else. [Check] finds it all, and [Repair] sets it aside.
//
// This package is only the face. The work is done by the packages under internal, whose types it names.
//
// # The format
//
// A warehouse relies only on atomic renames. It needs no server, lock or clock.
//
//	warehouse.json      the format's version, 3
//	plans/NAME/         each plan: the resolved spec as JSON, and its run ids and parameters as Parquet
//	batches/ID/         runs.parquet, series.parquet, a file for each record, _files.parquet and an empty file "committed"
//	manifests/ID.json   a batch's files, checksums and runs, and the batches that it replaces
//	files/              kept files, named by their SHA-256
//	derived/, figures/  summaries and figures, which can be made again
//	sweeps/, memory/    the state of sweeps, and memory histories; no result depends on them
//	damaged/            what a repair has set aside
//
// Result files never change once written. A plan's JSON is replaced if the spec's folder moves. The CRC-32C of each Parquet
// file is in the JSON that names it, and each JSON file has its own under the key "seal". Metrics are doubles, text is UTF-8,
// and a record's column never changes type. Rows name no experiment: views find them through its plan.
//
// A manifest lists its runs as sorted 64-bit FNV-1a hashes of their ids, so a reader opens only the batches that it needs. In a
// series file of 32,768 bins or more, each metric has its own row groups and checksum, listed under "parts".
//
// # Commits
//
// A local sweep commits every two seconds, or when 32 MB of results wait. It creates manifests/ID.pending, writes and syncs the
// batch, and renames the manifest into place. Readers follow manifests, so they see all of a run or none of it. The file
// "committed" is made after the manifest and removed before it, which tells a lost manifest from an unfinished batch.
//
// Compaction merges eight or more batches of one experiment and of similar size, each under 2 MB, 8,192 runs and 262,144 bins.
// A later run or removal deletes replaced and abandoned files after at least ten minutes. Safety does not depend on that delay:
// a reader that misses a file lists again, and a writer whose pending manifest is gone fails.
//
// # Attempts and summaries
//
// A run can be executed more than once, as by two sweeps. Every row names its attempt, and all views choose the same one: the
// latest rerun, then ok before failed, then the one with more records, then the latest failure, then the lowest id. A pack's
// ids begin with "packed-", and so lose to the originals.
//
// Summaries are computed in replication order, so that their last bits do not vary. They are cached by plan, attempts and
// version of the analysis. A query derives a missing one without writing it. Analysis holds about 50 MB of series, and spills
// the rest to TMPDIR at 24 bytes a bin.
//
// # Merging and removal
//
// A merge keeps no state. Each step compares the two warehouses and adds one plan or batch. Plans go first, the current one
// before the others, because a removal deletes runs that are in no plan. A merged plan keeps its first digest as "origin", by
// which later merges recognise it under any name.
//
// A removal takes away the plans, then the runs that are in no plan, and then the kept files that no run has. Batches that must
// be partly copied come last, so it works on a full disk. If it is killed, the next run or removal finishes it. While any plan
// is lost or damaged, it deletes only the named experiments' runs.
//
// A removal deletes a file by renaming it into its own folder, .permit-ID. A sweep that stores a plan or a kept file deletes
// all such folders. The removal's next rename then fails, and it looks again at what is unused.
//
// # Repairs
//
//   - For a batch's file or manifest, the batch is set aside and any batches that it had replaced are restored. Its reruns are
//     marked failed, so that the superseded results do not return.
//   - For a kept file, the file's runs are marked failed.
//   - Text that is not UTF-8 is rewritten with U+FFFD for each bad byte. No run is lost.
//   - For a plan, the previous plan becomes current until the spec is run again. No run is lost.
//   - A summary, or warehouse.json, is made again.
package results
