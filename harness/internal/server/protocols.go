package server

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"github.com/gridsweep/gridsweep/harness/internal/server/xmlrpc"
	"github.com/gridsweep/gridsweep/harness/internal/suggest"
	"github.com/gridsweep/gridsweep/results/invalid"
)

// A failure is an error with its HTTP status, which is also its XML-RPC fault code.
type failure struct {
	status int
	text   string
}

func (f failure) Error() string { return f.text }

func failureOf(err error) failure {
	if known, ok := errors.AsType[failure](err); ok {
		return known
	}
	if large, ok := errors.AsType[*http.MaxBytesError](err); ok {
		return failure{http.StatusRequestEntityTooLarge, fmt.Sprintf("a request may have at most %d bytes", large.Limit)}
	}
	if errors.Is(err, invalid.Err) {
		return failure{http.StatusBadRequest, err.Error()}
	}
	return failure{http.StatusInternalServerError, err.Error()}
}

func refuse(w http.ResponseWriter, err error) {
	f := failureOf(err)
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(f.status)
	_ = json.NewEncoder(w).Encode(map[string]string{"error": f.text}) // The client may have gone.
}

// find returns the method of that name, if the request's token allows it.
func (s *server) find(r *http.Request, name string) (*method, error) {
	switch i := slices.IndexFunc(s.methods, func(m method) bool { return m.name == name }); {
	case i < 0:
		return nil, failure{http.StatusNotFound, suggest.Unknown("method", name, s.methodNames()).Error()}
	case s.methods[i].steers && !holds(r, s.Token):
		return nil, failure{http.StatusForbidden, "the read-only token cannot steer"}
	case s.methods[i].steers && r.Method != http.MethodPost:
		return nil, failure{http.StatusMethodNotAllowed, "steering takes POST"}
	default:
		return &s.methods[i], nil
	}
}

// invoke returns a method's result as JSON.
func (s *server) invoke(r *http.Request, m *method, given map[string]any) ([]byte, error) {
	args, err := m.bind(given)
	if err != nil {
		return nil, invalid.Errorf("%s: %w", m.name, err)
	}
	args.canSteer = holds(r, s.Token)
	result, err := m.call(r.Context(), args)
	if err != nil {
		return nil, err
	}
	return json.Marshal(result)
}

func (s *server) serveJSON(w http.ResponseWriter, r *http.Request) {
	var result []byte
	var given map[string]any
	m, err := s.find(r, r.PathValue("service")+"."+r.PathValue("method"))
	if err == nil {
		given, err = jsonArguments(r)
	}
	if err == nil {
		result, err = s.invoke(r, m, given)
	}
	if err != nil {
		refuse(w, err)
		return
	}
	w.Header().Set("Content-Type", "application/json")
	_, _ = w.Write(append(result, '\n')) // The client may have gone.
}

// jsonArguments are the members of the body's object, and the query's parameters.
func jsonArguments(r *http.Request) (map[string]any, error) {
	body, err := io.ReadAll(r.Body)
	if err != nil {
		return nil, err
	}
	given := map[string]any{}
	if len(bytes.TrimSpace(body)) > 0 {
		decoder := json.NewDecoder(bytes.NewReader(body))
		decoder.UseNumber()
		if !json.Valid(body) || decoder.Decode(&given) != nil || given == nil {
			return nil, invalid.Errorf("the body must be one JSON object")
		}
	}
	query, err := url.ParseQuery(r.URL.RawQuery)
	if err != nil {
		return nil, invalid.Errorf("the query string: %w", err)
	}
	for name, values := range query {
		given[name] = strings.Join(values, ",")
	}
	return given, nil
}

func (s *server) serveXMLRPC(w http.ResponseWriter, r *http.Request) {
	body, err := io.ReadAll(r.Body)
	if err != nil {
		refuse(w, err)
		return
	}
	response, err := s.callXMLRPC(r, body)
	if err != nil {
		response = xmlrpc.EncodeFault(failureOf(err).status, err.Error())
	}
	w.Header().Set("Content-Type", "text/xml; charset=utf-8")
	// XML-RPC requires the length, which net/http gives by itself only for a short reply.
	w.Header().Set("Content-Length", strconv.Itoa(len(response)))
	_, _ = w.Write(response) // The client may have gone.
}

func (s *server) callXMLRPC(r *http.Request, body []byte) ([]byte, error) {
	name, params, err := xmlrpc.DecodeCall(body)
	if err != nil {
		return nil, invalid.Errorf("%w", err)
	}
	m, err := s.find(r, name)
	if err != nil {
		return nil, err
	}
	if len(params) > len(m.params) {
		return nil, invalid.Errorf("%s takes at most %d arguments: %s", name, len(m.params), strings.Join(m.params, ", "))
	}
	given := map[string]any{}
	for i, param := range params {
		given[m.params[i]] = param
	}
	result, err := s.invoke(r, m, given)
	if err != nil {
		return nil, err
	}
	return s.responses.encode(result)
}
