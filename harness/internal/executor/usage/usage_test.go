package usage

import (
	"bufio"
	"os/exec"
	"testing"
)

func TestMemoryThatForksShareCountsOnce(t *testing.T) {
	if _, _, err := Memory(); err != nil {
		t.Skip(err)
	}
	// The shell holds 40 MB. Its three forks share that, and one adds 20 MB that only a walk of the tree finds.
	shell := exec.Command("sh", "-c", `big() { head -c "$1" /dev/zero | tr '\0' x; }; a=$(big 40000000); exec 3<&0
		(read -r x <&3) & (read -r x <&3) & (b=$(big 20000000); echo ready; read -r x <&3) & wait`)
	stdin, _ := shell.StdinPipe()
	stdout, _ := shell.StdoutPipe()
	if err := shell.Start(); err != nil {
		t.Fatal(err)
	}
	_, _ = bufio.NewReader(stdout).ReadString('\n')
	sample := Trees(shell.Process.Pid)[shell.Process.Pid]
	_, _ = stdin.Close(), shell.Wait()
	if sample.Memory < 60e6 || sample.Memory > 170e6 || sample.Read < 60e6 {
		t.Errorf("the tree has %+v; its resident sizes would add up to 180 MB or more", sample)
	}
}
