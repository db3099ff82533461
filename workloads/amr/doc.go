// Package amr reads and generates load traces of structured adaptive mesh
// refinement: how an application's grid hierarchy changes from regrid to regrid.
//
// A regrid's load is the number of cells advanced in one step of the base grid: each level's cells times its refinement, as
// with subcycling. A CSV file gives only a load for each step, which is spread evenly over a 3-D domain. The generated trace is
// a moving shock and a growing mixing layer, or a cube whose refined regions swell, drift and never touch.
//
// # Reading a grid log of AMReX
//
//   - A partial regrid keeps the coarser levels. Regrids before INITIAL GRIDS count as no work.
//   - The steps between two STEP headings are shared equally among the regrids between them.
//   - A restart replaces the part that it repeats, and must follow the first run's log. A new run replaces everything before
//     it.
//   - Counts must agree, and boxes must be nested and not overlap. The refinement ratio must be whole, and the same on every
//     axis.
//
// # The recorded trace
//
// rm3d is a 3-D Richtmyer-Meshkov run that we recorded with the compressible solver of AMReX 24.10. A Mach 1.5 shock crosses a
// sinusoidal interface and comes back. The base grid is 64 × 16 × 16, with two refined levels of ratio 2, for 282 steps. The
// instability is coarsely resolved.
package amr
