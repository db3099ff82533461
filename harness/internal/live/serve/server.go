// Package serve offers a warehouse's sweeps over HTTP: the GAE paper's monitoring, steering and
// estimator services as JSON and XML-RPC, Prometheus metrics, and a page. docs/live.md lists the routes.
package serve

import (
	"context"
	"crypto/subtle"
	"embed"
	"errors"
	"net"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/gridsweep/gridsweep/results"
)

const maxRequestBytes = 256 << 10

//go:embed page
var page embed.FS

// Options configure a server.
type Options struct {
	// Token allows everything, and ReadToken all but steering.
	Token, ReadToken string
	QueryTime        time.Duration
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
	s := &server{Options: options, warehouse: warehouse, cache: &cache{ctx: ctx, dir: warehouse.Dir()}, queries: make(chan struct{}, 2)}
	s.analyses = make(chan struct{}, 1)
	s.methods, s.bandwidth = s.allMethods(), sync.OnceValues(func() (float64, error) { return measureBandwidth(warehouse.Dir()) })
	mux := http.NewServeMux()
	// The page's own files hold no data, and a browser cannot send a token for them.
	for _, name := range []string{"index.html", "page.css", "page.js", "sweeps.js", "experiments.js", "sql.js"} {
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

// guard refuses what a page from another site could make a browser send. Any port
// is accepted in Host, since a tunnel's near end may have another than the server's.
func guard(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		header := w.Header()
		header.Set("Content-Security-Policy", "default-src 'none'; script-src 'self'; style-src 'self'; img-src blob: data:; "+
			"connect-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'")
		header.Set("X-Content-Type-Options", "nosniff")
		header.Set("Referrer-Policy", "no-referrer")
		header.Set("Cache-Control", "no-store")
		host := strings.ToLower((&url.URL{Host: r.Host}).Hostname())
		switch origins := r.Header.Values("Origin"); {
		case !slices.Contains([]string{"localhost", "127.0.0.1", "::1"}, host):
			refuse(w, failure{http.StatusForbidden, "the Host must be localhost or 127.0.0.1"})
		case len(origins) > 0 && !slices.Equal(origins, []string{"http://" + r.Host}):
			refuse(w, failure{http.StatusForbidden, "requests from other origins are refused"})
		case r.ContentLength > maxRequestBytes:
			refuse(w, &http.MaxBytesError{Limit: maxRequestBytes})
		default:
			r.Body = http.MaxBytesReader(w, r.Body, maxRequestBytes)
			next.ServeHTTP(w, r)
		}
	})
}

// presented is a bearer token, or the password of basic authentication, which is all that XML-RPC clients have.
func presented(r *http.Request) string {
	if _, password, ok := r.BasicAuth(); ok {
		return password
	}
	if scheme, token, _ := strings.Cut(r.Header.Get("Authorization"), " "); strings.EqualFold(scheme, "Bearer") {
		return token
	}
	return ""
}

func holds(r *http.Request, token string) bool {
	return token != "" && subtle.ConstantTimeCompare([]byte(presented(r)), []byte(token)) == 1
}

func (s *server) authorised(next http.HandlerFunc) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if !holds(r, s.Token) && !holds(r, s.ReadToken) {
			w.Header().Set("WWW-Authenticate", `Bearer realm="gridsweep"`)
			refuse(w, failure{http.StatusUnauthorized, "this needs a token that gridsweep serve printed"})
			return
		}
		next(w, r)
	})
}

var figureFile = regexp.MustCompile(`^[\w-][\w.-]*\.(png|svg|pdf|csv)$`)

func (s *server) serveFigure(w http.ResponseWriter, r *http.Request) {
	name := r.PathValue("file")
	file, err := os.OpenInRoot(filepath.Join(s.warehouse.Dir(), "figures"), filepath.Join(r.PathValue("experiment"), name))
	if err == nil {
		defer file.Close()
	}
	if err != nil || !figureFile.MatchString(name) {
		refuse(w, failure{http.StatusNotFound, "there is no such figure"})
		return
	}
	http.ServeContent(w, r, name, time.Time{}, file)
}
