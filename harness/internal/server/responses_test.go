package server

import (
	"bytes"
	"fmt"
	"strings"
	"sync"
	"testing"

	"github.com/gridsweep/gridsweep/harness/internal/server/xmlrpc"
)

func TestRememberedResponsesEqualFreshOnesAndStayBounded(t *testing.T) {
	var remembered responses
	var clients sync.WaitGroup
	for range 4 {
		clients.Go(func() {
			for i := range 80 {
				result := fmt.Appendf(nil, `[%d, "%s"]`, i/2, strings.Repeat("x", rememberedBytes/64))
				want, _ := xmlrpc.EncodeResponse(result)
				if got, err := remembered.encode(result); err != nil || !bytes.Equal(got, want) {
					t.Errorf("result %d is encoded as %.100s (%v)", i, got, err)
				}
			}
		})
	}
	clients.Wait()
	if n := len(remembered.byJSON); n == 0 || n > 32 {
		t.Errorf("%d responses are kept, want 1 to 32", n)
	}
}
