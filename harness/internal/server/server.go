// Package server offers a warehouse's sweeps over HTTP: the GAE paper's monitoring, steering and
// estimator services as JSON and XML-RPC, Prometheus metrics, and a page. docs/reference/server.md lists the routes.
package server

import (
	"context"
	"embed"
	"errors"
	"net"
	"net/http"
	"strings"
	"sync"
	"time"

	"github.com/gridsweep/gridsweep/results"
	"github.com/gridsweep/gridsweep/simcore"
)

//go:embed page
var page embed.FS

// Options configure a server.
type Options struct {
	// Token allows everything, and ReadToken all but steering.
	Token, ReadToken string
	QueryTime        time.Duration
	// Studies describe the metrics of the stored experiments.
	Studies []simcore.Study
}

type server struct {
	Options
	warehouse *results.Warehouse
	cache     *cache
	methods   []method
	// queries has a token for each query that is running.
	queries chan struct{}
	// analyses has one for the experiment that is being analysed.
	analyses  chan struct{}
	bandwidth func() (float64, error)
	responses responses
}

// Serve answers on a listener until ctx ends.
func Serve(ctx context.Context, listener net.Listener, warehouse *results.Warehouse, options Options) error {
	server := &http.Server{
		Handler: handler(ctx, warehouse, options), BaseContext: func(net.Listener) context.Context { return ctx },
		ReadHeaderTimeout: 5 * time.Second, ReadTimeout: 15 * time.Second, WriteTimeout: options.QueryTime + 2*time.Minute,
		IdleTimeout: time.Minute, MaxHeaderBytes: 32 << 10,
	}
	closed := make(chan error, 1)
	context.AfterFunc(ctx, func() {
		// Requests end with ctx. The wait lets a query remove its temporary files.
		grace, cancel := context.WithTimeout(context.Background(), 2*time.Second)
		defer cancel()
		_ = server.Shutdown(grace)
		closed <- server.Close()
	})
	if err := server.Serve(listener); !errors.Is(err, http.ErrServerClosed) {
		return err
	}
	return <-closed
}

func handler(ctx context.Context, warehouse *results.Warehouse, options Options) http.Handler {
	s := &server{
		Options:   options,
		warehouse: warehouse,
		cache:     &cache{ctx: ctx, dir: warehouse.Dir()},
		queries:   make(chan struct{}, 2),
		analyses:  make(chan struct{}, 1),
		bandwidth: sync.OnceValues(func() (float64, error) { return measureBandwidth(warehouse.Dir()) }),
	}
	s.methods = s.allMethods()
	mux := http.NewServeMux()
	// The page's own files hold no data, and a browser cannot send a token for them.
	for _, name := range []string{"index.html", "page.css", "page.js", "focus.js", "explore.js", "sweeps.js", "experiments.js", "sql.js"} {
		route := "/" + strings.Replace(name, "index.html", "{$}", 1)
		mux.HandleFunc("GET "+route, func(w http.ResponseWriter, r *http.Request) { http.ServeFileFS(w, r, page, "page/"+name) })
	}
	mux.Handle("GET /api/v1/{service}/{method}", s.authorised(s.serveJSON))
	mux.Handle("POST /api/v1/{service}/{method}", s.authorised(s.serveJSON))
	mux.Handle("POST /RPC2", s.authorised(s.serveXMLRPC))
	mux.Handle("POST /{$}", s.authorised(s.serveXMLRPC))
	mux.Handle("GET /metrics", s.authorised(s.metrics().ServeHTTP))
	mux.Handle("GET /figures/{experiment}/{file}", s.authorised(s.serveFigure))
	return guard(mux)
}
