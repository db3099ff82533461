module example.com/fairsweep

go 1.26.0

require github.com/gridsweep/gridsweep v0.0.0

// Point this at your clone.
replace github.com/gridsweep/gridsweep => ../../..
