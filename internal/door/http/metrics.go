package http

import (
	"bytes"
	"cmp"
	"fmt"
	"maps"
	"net/http"
	"slices"
	"sync"
	"sync/atomic"
	"time"
)

// decisionBuckets are the upper bounds, in seconds, of the latency histogram.
var decisionBuckets = [...]float64{.0005, .001, .0025, .005, .01, .025, .05, .1, .25, 1, 5}

// Metrics counts what a server did, and serves the counts in the Prometheus
// text format. Labels never carry text that a caller chose.
type Metrics struct {
	started     time.Time
	connections atomic.Int64
	running     atomic.Int64

	mu        sync.Mutex
	requests  map[int]uint64    // by status code
	decisions map[string]uint64 // by verdict
	buckets   [len(decisionBuckets)]uint64
	decided   uint64
	deciding  time.Duration
}

// Decision counts one recorded decision and the time that it took.
func (m *Metrics) Decision(verdict string, took time.Duration) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.decisions[verdict]++
	m.decided++
	m.deciding += took
	for i, bound := range decisionBuckets {
		if took.Seconds() <= bound {
			m.buckets[i]++
		}
	}
}

func (m *Metrics) count(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		sw := &statusWriter{ResponseWriter: w}
		m.running.Add(1)
		defer func() {
			m.running.Add(-1)
			m.mu.Lock()
			defer m.mu.Unlock()
			m.requests[cmp.Or(sw.status, http.StatusOK)]++
		}()
		next.ServeHTTP(sw, r)
	})
}

func (m *Metrics) ServeHTTP(w http.ResponseWriter, _ *http.Request) {
	w.Header().Set("Content-Type", "text/plain; version=0.0.4; charset=utf-8")
	_, _ = w.Write(m.text())
}

func (m *Metrics) text() []byte {
	m.mu.Lock()
	defer m.mu.Unlock()
	var b bytes.Buffer
	family := func(name, kind, help string) {
		fmt.Fprintf(&b, "# HELP %s %s\n# TYPE %s %s\n", name, help, name, kind)
	}
	gauge := func(name, help string, value int64) {
		family(name, "gauge", help)
		fmt.Fprintf(&b, "%s %d\n", name, value)
	}

	family("interlock_decisions_total", "counter", "Recorded decisions, by verdict.")
	for _, verdict := range slices.Sorted(maps.Keys(m.decisions)) {
		fmt.Fprintf(&b, "interlock_decisions_total{verdict=%q} %d\n", verdict, m.decisions[verdict])
	}
	family("interlock_decision_seconds", "histogram", "Time to assess an action and record it durably.")
	for i, bound := range decisionBuckets {
		fmt.Fprintf(&b, "interlock_decision_seconds_bucket{le=\"%g\"} %d\n", bound, m.buckets[i])
	}
	fmt.Fprintf(&b, "interlock_decision_seconds_bucket{le=\"+Inf\"} %d\n", m.decided)
	fmt.Fprintf(&b, "interlock_decision_seconds_sum %g\n", m.deciding.Seconds())
	fmt.Fprintf(&b, "interlock_decision_seconds_count %d\n", m.decided)
	family("interlock_http_requests_total", "counter", "Finished HTTP requests, by status code.")
	for _, code := range slices.Sorted(maps.Keys(m.requests)) {
		fmt.Fprintf(&b, "interlock_http_requests_total{code=\"%d\"} %d\n", code, m.requests[code])
	}
	gauge("interlock_http_requests_running", "HTTP requests being answered, open streams included.", m.running.Load())
	gauge("interlock_http_connections", "Open client connections.", m.connections.Load())
	gauge("process_start_time_seconds", "When the server started, in Unix time.", m.started.Unix())
	return b.Bytes()
}

// statusWriter remembers the status of a response.
type statusWriter struct {
	http.ResponseWriter
	status int
}

func (w *statusWriter) WriteHeader(status int) {
	w.status = cmp.Or(w.status, status)
	w.ResponseWriter.WriteHeader(status)
}

func (w *statusWriter) Flush() { _ = http.NewResponseController(w.ResponseWriter).Flush() }

func (w *statusWriter) Unwrap() http.ResponseWriter { return w.ResponseWriter }
