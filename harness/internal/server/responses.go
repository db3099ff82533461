package server

import (
	"sync"

	"github.com/gridsweep/gridsweep/harness/internal/server/xmlrpc"
)

// responses remembers recent results as XML-RPC. Clients that share a snapshot get
// equal results, and translating one costs more than the rest of a call.
type responses struct {
	mu     sync.Mutex
	byJSON map[string][]byte
	bytes  int
}

const rememberedBytes = 4 << 20

func (r *responses) encode(result []byte) ([]byte, error) {
	r.mu.Lock()
	response, known := r.byJSON[string(result)]
	r.mu.Unlock()
	if known {
		return response, nil
	}
	response, err := xmlrpc.EncodeResponse(result)
	size := len(result) + len(response)
	if err != nil || size > rememberedBytes {
		return response, err
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	r.bytes += size
	if r.byJSON == nil || r.bytes > rememberedBytes {
		r.byJSON, r.bytes = map[string][]byte{}, size
	}
	r.byJSON[string(result)] = response
	return response, nil
}
