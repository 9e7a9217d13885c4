package cli

import (
	"errors"
	"time"

	"github.com/interlock/interlock/assess"
	"github.com/interlock/interlock/gate"
	httpdoor "github.com/interlock/interlock/internal/door/http"
)

// listenHTTP binds --http, and has the gate that opts will configure report to its metrics.
func listenHTTP(o httpdoor.Options, opts *gate.Options) (*httpdoor.Server, error) {
	server, err := httpdoor.Listen(o)
	if _, bad := errors.AsType[*httpdoor.OptionError](err); bad {
		return nil, usagef("%w", err)
	} else if err != nil {
		return nil, err
	}
	opts.OnDecision = func(v assess.Verdict, took time.Duration) { server.Metrics().Decision(string(v), took) }
	return server, nil
}
