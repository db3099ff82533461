// Package benchmarks measures the built program from outside, for docs/performance.md. It holds only Go benchmarks.
//
// Each starts whole processes and reports their CPU time or memory, so it is run once, with -benchtime 1x, as `make bench` does.
// A metric whose unit begins with "x-" is a ratio taken within the run: how many times as fast this build is as that rival.
package benchmarks
