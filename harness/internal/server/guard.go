package server

import (
	"crypto/subtle"
	"net/http"
	"net/url"
	"slices"
	"strings"
)

const maxRequestBytes = 256 << 10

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
