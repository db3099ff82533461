package sweep

import (
	"strings"

	"github.com/gridsweep/gridsweep/workloads/lazy"
)

// Hidden stands for a value that is not recorded.
const Hidden = "(hidden)"

// No rule can tell a secret by its name or its look, so only values known to be harmless are kept.
var (
	harmless = lazy.Regexp(`^(HOME|USER|LOGNAME|SHELL|PWD|TMPDIR|TERM|TZ|LANG|HOSTNAME|LOADEDMODULES|CONDA_DEFAULT_ENV|VIRTUAL_ENV|` +
		`GOMAXPROCS|GOMEMLIMIT|GOGC|CUDA_VISIBLE_DEVICES|(|LD_LIBRARY_|PYTHON|MODULE)PATH|\w+_NUM_THREADS|(LC|OMP|SLURM|SLURMD|SBATCH)_\w+)$`)
	suspect = lazy.Regexp(`TOKEN|SECRET|PASS|KEY|JWT|AUTH|CRED|COOKIE|EXPORT|SPANK`)
)

// Redact returns an environment that is fit to store in a shared warehouse: every name, and few values.
func Redact(environment []string) map[string]string {
	shown := map[string]string{}
	for _, variable := range environment {
		name, value, _ := strings.Cut(variable, "=")
		if !harmless().MatchString(name) || suspect().MatchString(name) || strings.Contains(value, "://") {
			value = Hidden
		}
		shown[name] = value
	}
	return shown
}
