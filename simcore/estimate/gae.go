package estimate

// GAE returns the estimator of the GAE paper's section 6.1. It finds similar jobs
// and answers a regression of their runtimes on their requests, or else their mean.
//
// The paper does not say what is similar. Here it is the first of these that has a
// job: the same user, queue and size; user and queue; user; queue; any job.
func GAE() Runtime { return &gae{classes: map[class]*moments{}, regress: true} }

// GAEMean returns the GAE estimator without its regression.
func GAEMean() Runtime { return &gae{classes: map[class]*moments{}} }

type gae struct {
	classes map[class]*moments
	regress bool
}

// A class is the jobs that agree in the fields of one template.
type class struct {
	template, size int
	user, queue    Label
}

func classesOf(job Job) [5]class {
	return [...]class{
		{template: 0, user: job.User, queue: job.Queue, size: job.Size},
		{template: 1, user: job.User, queue: job.Queue},
		{template: 2, user: job.User},
		{template: 3, queue: job.Queue},
		{template: 4},
	}
}

func (g *gae) Predict(job Job) float64 {
	for _, c := range classesOf(job) {
		similar := g.classes[c]
		if similar == nil {
			continue
		}
		if fitted, ok := similar.line.at(job.Requested); ok && g.regress {
			return fitted
		}
		return max(similar.sum/similar.count, shortest)
	}
	return uninformed(job)
}

func (g *gae) Observe(outcome Outcome) {
	for _, c := range classesOf(outcome.Job) {
		similar := g.classes[c]
		if similar == nil {
			similar = new(moments)
			g.classes[c] = similar
		}
		similar.count++
		similar.sum += outcome.Runtime
		if outcome.Requested > 0 {
			similar.line.add(outcome.Requested, outcome.Runtime)
		}
	}
}

type moments struct {
	count, sum float64
	line       regression
}

// A regression is a least-squares line, kept by Welford's updates so that equal requests have exactly no spread.
type regression struct {
	n, meanX, meanY, sxx, sxy float64
}

func (r *regression) add(x, y float64) {
	r.n++
	dx := x - r.meanX
	r.meanX += dx / r.n
	r.meanY += (y - r.meanY) / r.n
	r.sxx += dx * (x - r.meanX)
	r.sxy += dx * (y - r.meanY)
}

// at needs a request, three points, some spread, and an answer of at least 1 s.
func (r *regression) at(x float64) (float64, bool) {
	if x <= 0 || r.n < 3 || r.sxx <= 0 {
		return 0, false
	}
	y := r.meanY + r.sxy/r.sxx*(x-r.meanX)
	return y, y >= 1
}
