package engine

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode"

	"github.com/interlock/interlock/internal/text/canon"
	"github.com/interlock/interlock/internal/text/display"
	"github.com/interlock/interlock/internal/version"
)

const (
	retries = 2
	// jevBudget is the official client's: no retry starts this long after the first attempt did.
	jevBudget     = 30 * time.Second
	maxRetryAfter = 60 * time.Second

	// One request stays within the limits of both Jev and laya-serve.
	maxQuestions = 64
	maxOptions   = 512
	maxBytes     = 128_000
)

// client speaks the System One protocol over HTTP.
type client struct {
	traits     Traits
	url        *url.URL
	key, model string
	timeout    time.Duration // of one attempt
	sleep      func(context.Context, time.Duration) error
}

func (c *client) Traits() Traits { return c.traits }

// Ask makes one request, or several if the questions exceed what one may hold.
func (c *client) Ask(ctx context.Context, r Request) (Response, error) {
	var all Response
	for rest := r.Questions; len(rest) > 0; rest = rest[len(r.Questions):] {
		r.Questions = rest[:batchSize(len(r.State), rest)]
		part, err := c.post(ctx, r)
		if ctx.Err() != nil {
			return Response{}, ctx.Err()
		}
		if err != nil {
			return Response{}, &Error{c.traits.Name, display.Clip(display.Line(c.scrub(err.Error())), 600)}
		}
		all = Response{Answers: append(all.Answers, part.Answers...), Model: c.scrub(part.Model), Usage: all.Usage.Plus(part.Usage)}
	}
	return all, nil
}

func batchSize(size int, questions []Question) int {
	options := 0
	for i, q := range questions {
		options, size = options+len(q.Options), size+len(q.Instructions)
		for _, o := range q.Options {
			size += len(o.Label) + len(o.Description)
		}
		full := i == maxQuestions || options > maxOptions || size > maxBytes
		if full && i > 0 {
			return i
		}
	}
	return len(questions)
}

func (c *client) post(ctx context.Context, r Request) (Response, error) {
	if strings.ContainsFunc(c.key, unicode.IsControl) {
		return Response{}, errors.New("the key holds a line break or another control character; a key file must hold the key alone")
	}
	body, err := encodeRequest(c.model, r)
	if err != nil {
		return Response{}, err
	}
	var spent time.Duration
	for attempt := 0; ; attempt++ {
		start := time.Now()
		status, header, reply, err := c.attempt(ctx, body, attempt)
		if err == nil && status/100 == 2 {
			return decodeResponse(reply, r)
		}
		transient := err != nil || status == http.StatusRequestTimeout || status == http.StatusTooManyRequests || status >= 500
		if err == nil {
			err = fmt.Errorf("HTTP %d: %s", status, display.Clip(c.scrub(errorText(reply)), 400))
			if id := header.Get("X-Typesafe-Request-Id"); id != "" {
				err = fmt.Errorf("%w (request %s)", err, id)
			}
		}
		delay := retryDelay(header, attempt, time.Now())
		spent += time.Since(start) + delay
		overBudget := c.traits.Name == Jev && spent >= jevBudget
		if !transient || attempt == retries || overBudget {
			return Response{}, fmt.Errorf("%s: %w", public(c.url), err)
		}
		if err := c.sleep(ctx, delay); err != nil {
			return Response{}, err
		}
	}
}

func (c *client) attempt(ctx context.Context, body []byte, n int) (status int, header http.Header, reply []byte, err error) {
	req, err := http.NewRequestWithContext(ctx, http.MethodPost, c.url.String(), bytes.NewReader(body))
	if err != nil {
		return 0, nil, nil, err
	}
	req.Header.Set("Content-Type", "application/json")
	req.Header.Set("Accept", "application/json")
	req.Header.Set("User-Agent", "interlock/"+version.Number)
	if c.key != "" {
		req.Header.Set("Authorization", "Bearer "+c.key)
	}
	if n > 0 {
		req.Header.Set("X-TypeSafe-Retry-Count", strconv.Itoa(n))
	}
	// A redirect would take the state somewhere that the gate did not assess.
	refuse := func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }
	res, err := (&http.Client{Timeout: c.timeout, CheckRedirect: refuse}).Do(req)
	if err != nil {
		return 0, nil, nil, withoutURL(err)
	}
	defer res.Body.Close()
	reply, err = io.ReadAll(io.LimitReader(res.Body, canon.MaxBytes+1)) // one too long is refused when it is decoded
	return res.StatusCode, res.Header, reply, err
}

// retryDelay takes the server's wish if it is reasonable, and otherwise backs off with jitter.
func retryDelay(header http.Header, attempt int, now time.Time) time.Duration {
	seconds := -1.0
	if ms, err := strconv.ParseFloat(header.Get("Retry-After-Ms"), 64); err == nil {
		seconds = ms / 1000
	} else if s, err := strconv.ParseFloat(header.Get("Retry-After"), 64); err == nil {
		seconds = s
	} else if date, err := http.ParseTime(header.Get("Retry-After")); err == nil {
		seconds = max(0, date.Sub(now).Seconds())
	}
	if seconds >= 0 && seconds <= maxRetryAfter.Seconds() {
		return time.Duration(seconds * float64(time.Second))
	}
	backoff := min(500*time.Millisecond<<attempt, 5*time.Second)
	return backoff - rand.N(backoff/4)
}

func sleep(ctx context.Context, d time.Duration) error {
	select {
	case <-ctx.Done():
		return ctx.Err()
	case <-time.After(d):
		return nil
	}
}

func parseURL(setting, text string) (*url.URL, error) {
	u, err := url.Parse(text)
	if err != nil || u.Host == "" || !slices.Contains([]string{"http", "https"}, u.Scheme) {
		return nil, fmt.Errorf("%s is not a URL that starts with http:// or https://", setting)
	}
	return u, nil
}

// endpointAt finds the route under a base URL, written with or without /v1.
func endpointAt(setting, base string) (*url.URL, error) {
	u, err := parseURL(setting, base)
	if err != nil {
		return nil, err
	}
	root := strings.TrimSuffix(strings.TrimRight(u.Path, "/"), "/systemone")
	u.Path = strings.TrimSuffix(root, "/v1") + "/v1/systemone"
	return u, nil
}
