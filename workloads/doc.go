// Package workloads reads job logs and generates jobs.
//
// A Trace is a log as it was written. Cleaning it gives a Workload, the jobs
// that a simulation sees, which can be scaled to a load.
//
// Read tells a log's format from its content, and leaves its lines to a package under internal. docs/reference/traces.md has the
// formats and the cleaning, and the sections below have the details. Lublin and Synthetic generate traces.
//
// # Slurm's sacct
//
//   - Nodes, memory and GPUs come from AllocTRES or ReqTRES, and GPUs also from AllocGRES (per job) or ReqGRES (per node).
//     ReqMem may be per CPU (3000Mc), per node (250Gn, which needs NNodes) or for the job.
//   - Steps give only the used memory: the largest MaxRSS × NTasks. A step whose id was truncated is recognised by its blank
//     cells, name or place. A row that stays ambiguous counts as a job, with a warning.
//   - Free text such as JobName may hold separators and line breaks. A row that can then be read in two ways is malformed.
//   - Partition is the queue. UNLIMITED and Partition_Limit mean no request, though the model of Slurm tells them apart.
//
// # Tables
//
//   - A vague name, such as run or id, counts only as a last resort. A name with a unit of the wrong kind, such as size_mb,
//     has no role.
//   - Titles and empty rows are skipped, and totals and comments count as remarks. Other cells decide what 01/02/2024 or 1,234
//     means.
//   - A time with no unit is seconds from the log's start if it is under 15 years. Otherwise it is a Unix time from 1985 to
//     2060, in s, ms, us or ns. One reading must fit 99% of the column. With dates, the clock starts at the first submission,
//     and a time of 0 or 1970 means never.
//   - A cell has no value if it is empty, a word such as NA or Unknown, or one of the largest 32-bit or 64-bit integers.
//   - Jobs keep their ids if all are distinct numbers, and are otherwise numbered from 1.
//   - A status is completed (also done, success, finished, pass, terminated, ok, true), cancelled (killed, removed, aborted,
//     deleted), failed (error, exit, evicted, lost, false, and Slurm's other final states), or unfinished (pending, queued,
//     waiting, running, suspended). A number is Slurm's if the table has the column names of Slurm's database, whose timelimit
//     is in minutes, or if 3 is the commonest state. Otherwise -1 to 5 are SWF's. Anything else is unknown, with a warning.
//   - Columns that the user has not named are checked against each other on up to 512 rows. The file is refused if most times
//     are in the wrong order, or most runtimes or waits are off by over a factor of two. A runtime that includes the wait is
//     replaced by end minus start. A queue column that holds the wait, and a memory column with no unit, are not read.
//
// # SWF and GWF
//
// Extra columns are ignored, times may be fractional or unsorted, and names in place of numbers are numbered. If a heading
// gives the fields in another order or unit, the file is read as a table. Records of status 2 to 4 are parts of one job only if
// the header's Preemption says so. Of GWF's 29 fields only the first 16 are read, and its clock starts at the first submission.
//
// # Grid Engine
//
// Requests come from the category, or else the command line, ignoring those after -soft. Time is h_rt or s_rt. Memory per slot
// is the first of h_vmem, mem_free, m_mem_free, h_data and virtual_free. GPUs are gpu, gpus or ngpus. Used memory is the larger
// of maxvmem and ru_maxrss, and the project is the account. A failed job whose ru_wallclock is 0 ran from its start to its end.
//
// # PBS
//
// Each E line is a job, except an array's summary, and so is an R line with a start and an end. A job arrives at etime, or else
// qtime or ctime. It runs from start to end, or for resources_used.walltime if that is less. Its size is the largest count of
// CPUs in exec_vnode, exec_host, total_execution_slots and Resource_List.
package workloads
