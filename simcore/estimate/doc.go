// Package estimate predicts how long a job will run, wait and take to move, after
// section 6 of the GAE paper, and picks a site by those predictions. It knows no
// simulator and no clock, so simulations and live sweeps share it. Times are in seconds.
//
// # The estimator Best
//
// Its candidates are the runtimes of the user's last 64 jobs, the same scaled to the new request, those of other users among
// the last 8 jobs, and the request. It answers the candidate with the highest expected accuracy. The i-th latest job starts
// with a weight of 1/i, divided by 8 for each of request, size, queue and executable that differs. The weights are a softmax
// over 22 features of age and similarity, and take one gradient step whenever a job ends.
package estimate
