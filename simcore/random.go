package simcore

import (
	"crypto/sha256"
	"encoding/binary"
	"math/rand/v2"
)

// Stream returns the replication's random source of that name, from its start.
//
// Give each source of randomness its own name. A stream depends on the seed and
// the name alone, so the scenarios of one replication see the same workload
// however many numbers they draw for anything else.
func (r Replication) Stream(name string) *rand.Rand {
	sum := sha256.Sum256(append(binary.BigEndian.AppendUint64(nil, r.Seed), name...))
	return rand.New(rand.NewPCG(binary.BigEndian.Uint64(sum[:8]), binary.BigEndian.Uint64(sum[8:16])))
}
