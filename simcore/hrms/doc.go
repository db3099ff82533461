// Package hrms is the study of Li and Parashar's hybrid space-time runtime management
// strategy: one adaptive-mesh application across several sites that have jobs of
// their own. docs/papers/hrms.md has the results, and the assumptions that they turn on.
//
// A scenario is an application (application.go) on a grid (grid.go). Each run draws the sites' own jobs (local.go) and
// schedules them (site.go), and then a scheme takes the application through its regrids: rigid.go on processors that it
// queues for, adaptive.go on those that are free. Both divide the load with balance.go, and enter each interval between
// two regrids in a ledger (ledger.go), from which the metrics and records come. The runs of a sweep share
// the local jobs and the price of each step (prices.go), as far as a memo of bounded size keeps them (memo.go).
//
// # Sites
//
// Each site schedules its own jobs by EASY. Generated jobs have exact estimates. A log is repeated from a random place, without
// the jobs that are too large. local_load stretches the gaps between arrivals, for generated jobs before the daily cycle is
// applied. A site's speed does not change its own jobs' runtimes.
//
// The metrics utilization and local_delay come from scheduling the same local jobs again with no application. A delay can be
// negative, because any disturbance changes what is backfilled.
//
// # Partitioning
//
// The base grid is cut once into blocks along a Hilbert curve, each with the load of all levels above it. The curve is cut
// among the sites in proportion to capacity (equations 1 to 3), and then within each site. At each regrid, the load imbalance
// factor (equation 4) is computed between the sites and then within each. A group above γ is repartitioned.
//
// # Costs
//
// A step lasts as long as its slowest processor takes, with no barrier between levels.
//
//   - Computing takes load over speed.
//   - At each step of each level, one layer of cells crosses each face between two owners, at the site's bandwidth. Traffic
//     between sites shares the uplink, and the whole site waits for it. Two neighbours also swap one message at each step of
//     each level that they share, which takes latency or uplink_latency.
//   - Every cell whose owner changes migrates over the same links before the step. Giving up processors does not wait for that.
//     The first placement and the partitioner are free.
//   - Data beyond a processor's memory are written and read once a step. Without ALOC that costs thrashing times more.
//
// # Schemes
//
// The schemes baseline and static queue at each site with their true running time as the estimate. They hold each grant, and
// start when they have all. static gives every processor an equal volume for the whole run. Neither uses cliques, ALP or ALOC.
//
// At each regrid, hrms works out what would be available if it left and the waiting local jobs went first. If that capacity
// differs by more than β from the one at its last reschedule (equation 5), it takes just that and partitions again. Otherwise
// it keeps what it has, and local jobs wait. With fewer than min_processors available, it gives up all and waits.
//
// The paper only names or sketches the following, so their designs are ours:
//
//   - A clique is a connected refined region with the coarser blocks nearest to it. Cliques are dealt out one after another, so
//     that cuts tend to fall between them. "level" splits the domain by the regions of each level in turn, and "segmentation"
//     splits it once, by Otsu's threshold on the blocks' loads.
//   - Within a site, "curve" cuts a clique along the Hilbert curve, and "bisection" halves it repeatedly across its longest
//     side. "by-character" bisects a clique whose ratio of communication to computing is above bisect_above, as estimated for a
//     processor whose share is a cube.
//   - Under ALP, a refined block that is over 5% of a processor's share may run on several processors, in 64ths of the block.
//     Each piece pays for its own surface.
//   - Under release, while a step's predicted efficiency is below min_efficiency, HRMS tries a quarter fewer processors, the
//     slowest going first, as long as the data fit in memory. It keeps the most efficient trial. It then also reschedules when
//     the load has changed by more than β.
//   - Under ALOC, HRMS runs on with less memory than it has data, and pages in order. Without it HRMS waits for enough memory.
package hrms
