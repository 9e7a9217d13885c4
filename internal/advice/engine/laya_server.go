package engine

import (
	"cmp"
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"net"
	"net/http"
	"os"
	"os/exec"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/interlock/interlock/internal/text/display"
)

// The model takes many seconds and gigabytes to load, so all processes share one
// server. Whoever creates the lease file starts a supervisor, which runs the
// server for as long as that lease exists and is in use, and keeps its time
// fresh. Nobody signals a remembered process id, which may have been reused.
const (
	leaseFile = "server.json"
	usedFile  = "used"
	logFile   = "server.log"

	heartbeat  = 200 * time.Millisecond
	staleAfter = 15 * time.Second
	idleLimit  = 30 * time.Minute
	startLimit = 3 * time.Minute
)

type lease struct {
	Port       int    `json:"port"`
	Key        string `json:"key"`
	Checkpoint string `json:"checkpoint,omitempty"`
}

func (l lease) url() string { return "http://127.0.0.1:" + strconv.Itoa(l.Port) }

func (l lease) healthy(ctx context.Context) bool {
	req, err := http.NewRequestWithContext(ctx, http.MethodGet, l.url()+"/health", nil)
	if err != nil {
		return false
	}
	req.Header.Set("Authorization", "Bearer "+l.Key)
	res, err := (&http.Client{Timeout: 5 * time.Second}).Do(req)
	if err != nil {
		return false
	}
	res.Body.Close()
	return res.StatusCode == http.StatusOK
}

// readLease gives the zero lease for a file that is absent or still being written.
func (s *Set) readLease() (l lease) {
	data, _ := os.ReadFile(s.layaPath(leaseFile))
	_ = json.Unmarshal(data, &l)
	return l
}

func touchedWithin(path string, d time.Duration) bool {
	info, err := os.Stat(path)
	return err == nil && time.Since(info.ModTime()).Abs() < d
}

// connect returns the lease of a server that answers, starting one if need be.
func (p *privateLaya) connect(ctx context.Context) (lease, error) {
	s, started := p.set, false
	for deadline := time.Now().Add(p.patience); time.Now().Before(deadline); {
		if err := os.WriteFile(s.layaPath(usedFile), []byte{'\n'}, 0o600); err != nil {
			return lease{}, err
		}
		switch l := s.readLease(); {
		case touchedWithin(s.layaPath(leaseFile), staleAfter):
			if l.Port != 0 && l.healthy(ctx) {
				return l, nil
			}
		case started:
			return lease{}, fmt.Errorf("laya-serve stopped: %s (see %s)", s.lastLogLine(), s.layaPath(logFile))
		default:
			if err := p.start(); err != nil {
				return lease{}, fmt.Errorf("cannot start laya-serve: %w", err)
			}
			started = true
		}
		if err := sleep(ctx, heartbeat); err != nil {
			return lease{}, err
		}
	}
	return lease{}, fmt.Errorf("laya-serve is still loading after %v (see %s)", p.patience, s.layaPath(logFile))
}

func (p *privateLaya) start() error {
	path := p.set.layaPath(leaseFile)
	if info, err := os.Stat(path); err == nil && time.Since(info.ModTime()).Abs() >= staleAfter {
		_ = os.Remove(path) // its supervisor died
	}
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return err
	}
	l := lease{listener.Addr().(*net.TCPAddr).Port, rand.Text(), p.setup.Checkpoint}
	listener.Close()

	f, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if errors.Is(err, fs.ErrExist) {
		return nil // another process is starting it
	}
	if err != nil {
		return err
	}
	if err = cmp.Or(json.NewEncoder(f).Encode(l), f.Close()); err == nil {
		err = p.set.spawnSupervisor()
	}
	if err != nil {
		_ = os.Remove(path)
	}
	return err
}

func (s *Set) spawnSupervisor() error {
	log, err := os.OpenFile(s.layaPath(logFile), os.O_WRONLY|os.O_CREATE|os.O_TRUNC, 0o600)
	if err != nil {
		return err
	}
	defer log.Close()
	cmd := exec.Command(s.Supervisor[0], s.Supervisor[1:]...)
	cmd.Dir, cmd.Stdout, cmd.Stderr, cmd.SysProcAttr = s.layaPath(""), log, log, detached()
	if err := cmd.Start(); err != nil {
		return err
	}
	go func() { _ = cmd.Wait() }() // it reports through the lease and the log
	return nil
}

func (s *Set) lastLogLine() string {
	data, _ := os.ReadFile(s.layaPath(logFile))
	text := strings.TrimSpace(string(data))
	return display.Clip(display.Line(text[strings.LastIndexAny(text, "\r\n")+1:]), 300)
}

// SuperviseLaya runs laya-serve on loopback until its lease is removed, it has
// been idle for half an hour, it exits, or ctx ends. What the server last wrote
// is its error, so only a failure to run it at all is returned.
func (s *Set) SuperviseLaya(ctx context.Context) error {
	mine, path := s.readLease(), s.layaPath(leaseFile)
	if mine.Port == 0 {
		return errors.New("no server was asked for: interlock starts laya-serve by itself when it is needed")
	}
	defer func() {
		if s.readLease() == mine {
			_ = os.Remove(path)
		}
	}()
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	cmd := exec.CommandContext(ctx, s.venvProgram("laya-serve"))
	cmd.Env, cmd.Stdout, cmd.Stderr = s.serverEnv(mine), os.Stdout, os.Stderr
	if err := cmd.Start(); err != nil {
		return fmt.Errorf("%w; run 'interlock engine setup laya' again", err)
	}
	go func() {
		defer stop()
		for sleep(ctx, heartbeat) == nil && s.readLease() == mine && touchedWithin(s.layaPath(usedFile), idleLimit) {
			_ = os.Chtimes(path, time.Time{}, time.Now())
		}
	}()
	_ = cmd.Wait()
	return nil
}

func (s *Set) serverEnv(l lease) []string {
	env := slices.DeleteFunc(os.Environ(), func(v string) bool { return strings.Contains(v, "_API_KEY=") })
	models := cmp.Or(s.env("LAYA_MODELS"), s.env("LAYA_MODEL"), "english,multilingual")
	if l.Checkpoint != "" {
		models, env = customModel, append(env, "LAYA_EXTRA_MODELS="+string(Labelled(customModel, l.Checkpoint)))
	}
	return append(env, "LAYA_HOST=127.0.0.1", "LAYA_PORT="+strconv.Itoa(l.Port), "LAYA_API_KEY="+l.Key,
		"LAYA_MODELS="+models, "LAYA_PRELOAD=1", "LAYA_JEV_STRICT=0", "LAYA_LOG_LEVEL=warning")
}

// StopLaya ends the private server, and reports whether one was running.
func (s *Set) StopLaya(ctx context.Context) (bool, error) {
	l, running := s.readLease(), touchedWithin(s.layaPath(leaseFile), staleAfter)
	if err := os.RemoveAll(s.layaPath(leaseFile)); err != nil || !running {
		return false, err
	}
	for deadline := time.Now().Add(staleAfter); time.Now().Before(deadline); {
		if err := sleep(ctx, heartbeat); err != nil || !l.healthy(ctx) {
			return true, err
		}
	}
	return true, fmt.Errorf("laya-serve still answers at %s", l.url())
}
