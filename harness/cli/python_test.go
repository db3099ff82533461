package cli_test

import (
	"strings"
	"testing"
)

func pythonProject(t *testing.T, files map[string]string) *project {
	t.Helper()
	t.Parallel()
	needProgram(t, "python3")
	p := newProject(t, files)
	p.shell("gridsweep python > gridsweep.py")
	return p
}

// The page's policy is EASY with the shortest job first. On exclusive nodes a job within the free processors may not fit.
func TestThePolicyOfTenLinesEqualsTheBuiltInOneOnACountAndOnNodes(t *testing.T) {
	const nodes = `nodes = [{name = "n", count = 8, cores = 16}]
		partitions = [{name = "whole", nodes = ["n"], exclusive = true}]`
	spec := strings.Replace(blocks(t, "guides/python.md", "toml")[0], "[fixed]", "[fixed]\njobs = 300\nload = 0.9", 1)
	p := pythonProject(t, map[string]string{
		"shortest.py": blocks(t, "guides/python.md", "python")[0],
		"count.toml":  spec,
		"nodes.toml":  strings.Replace(spec, "[fixed]", "[fixed]\n"+nodes, 1),
	})
	p.run("run", "count.toml", "nodes.toml", "--replications", "1", "--no-plots")
	for _, name := range []string{"count", "nodes"} {
		if p.number("select count(distinct mean_wait) * 10 + count(*) from "+name+" where mean_wait > 0") != 12 {
			t.Errorf("on %s the waits differ", name)
		}
		if p.number("select count(*) from "+name+" where (policy = 'mine') = coalesce(reservations > 0, false)") != 2 {
			t.Errorf("on %s only the function must report reservations", name)
		}
	}
}

// episodes checks an Env against the sweep "easy", whose seed and mean wait are its arguments.
const episodes = `
import sys, gridsweep

def play(env, seed, action):
    observation, _ = env.reset(seed)
    rewards = []
    while True:
        assert len(observation) == 4 and any(row[2] for row in observation)
        observation, reward, is_over, _, info = env.step(action)
        rewards.append(reward)
        if is_over:
            assert sum(rewards) == reward == -info["late"]
            return info["mean_wait"]

def refusal(act):
    try:
        act()
    except (RuntimeError, ValueError) as error:
        return str(error)

seed, wait = int(sys.argv[1]), float(sys.argv[2])
with gridsweep.Env("easy.toml", slots=4, reward="late") as env:
    assert "call reset" in refusal(lambda: env.step(0))
    env.reset(7)
    env.step(1)
    assert "from 0 to 3" in refusal(lambda: env.step(4))
    assert play(env, seed, 0) == wait > 0
    following = play(env, None, 0)
    assert following != wait != play(env, seed, 3)
    assert play(env, None, 0) == following
    assert "not negative" in refusal(lambda: env.reset(-1))
    assert play(env, seed, 0) == wait
assert 'did you mean "load"' in refusal(lambda: gridsweep.Env(laod=1))
`

// Nodes fail and jobs are held, so that jobs also leave the queue and come back between the passes that the module is sent.
func TestAnEpisodeOfActionZeroIsTheSweepsRunOfEASY(t *testing.T) {
	p := pythonProject(t, map[string]string{"episodes.py": episodes, "easy.toml": `study = "replay"
		metrics.late = {value = "wait > 3600 ? 1 : 0", better = "lower"}
		[fixed]
		trace = "synthetic"
		jobs = 2000
		load = 1.5
		resample = "windows"
		windows = "drawn"
		window_jobs = 200
		node_mtbf = 1e7
		hold = "hour % 6 == 0 and processors > 8"`})
	p.run("run", "easy.toml", "--no-plots")
	rows := strings.Fields(p.run("sql", "--format", "csv", "select seed, mean_wait from easy"))
	p.shell("python3 episodes.py " + strings.ReplaceAll(rows[1], ",", " "))
}

func TestTheExampleAgentIsTrainedAndJudged(t *testing.T) {
	files := map[string]string{}
	for _, name := range []string{"agent.py", "train.py", "judge.toml"} {
		files[name] = readFile(t, docs+"examples/agent/"+name)
	}
	p := pythonProject(t, files)
	p.shell("python3 train.py --generations 1 --windows 1 > weights.json")
	p.run("run", "judge.toml", "--replications", "2", "--no-plots")
	if p.number("select count(*) from judge where policy = 'agent' and job_count = 256") != 2 {
		t.Error("the agent has not played both windows")
	}
}

// preempting stops the youngest running job for one of a single processor, and prints what must not reach gridsweep.
const preempting = `
import gridsweep

def policy(machine):
    print("a pass")
    old = machine.running
    for job in machine.waiting:
        if not machine.fits(job) and job.processors == 1 and old:
            machine.stop(old.pop())
            machine.metrics["stops"] = machine.metrics.get("stops", 0) + 1
        if machine.fits(job):
            machine.start(job)

gridsweep.run(policy)
`

func TestAFunctionsOwnCountOfStopsIsTheSimulators(t *testing.T) {
	p := pythonProject(t, map[string]string{"policy.py": preempting, "stops.toml": `study = "replay"
		policies.mine = ["python3", "policy.py"]
		metrics.stops.take = "sum"
		fixed = {policy = "mine", jobs = 300, load = 2, sites = [{processors = 16}, {nodes = [{name = "n", count = 2, cores = 8}]}]}`})
	p.run("run", "stops.toml", "--no-plots")
	if p.number("select count(*) from stops where stops = preemption_count and stops > 0") != 1 {
		t.Error(p.run("sql", "select stops, preemption_count from stops"))
	}
}
