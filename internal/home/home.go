// Package home says where interlock keeps its files.
//
// A data directory, named by --data-dir or INTERLOCK_HOME, holds everything.
// Without one, state and configuration go to the platform's usual folders.
// Finding the paths creates nothing, and whatever is created later is private
// to the user.
package home

import (
	"fmt"
	"os"
	"path/filepath"
	"runtime"

	"github.com/interlock/interlock/internal/pattern/pathset"
)

// Dirs are the two absolute folders that interlock uses. They may be the same.
type Dirs struct {
	State  string // the store, the signing key, the pause and trusted policies
	Config string // the user's policy
}

// Find returns the folders for dataDir, which may be empty.
func Find(dataDir string) (Dirs, error) {
	if dataDir == "" {
		dataDir = os.Getenv("INTERLOCK_HOME")
	}
	if dataDir != "" {
		abs, err := Expand(dataDir)
		if err == nil {
			abs, err = filepath.Abs(abs)
		}
		if err != nil {
			return Dirs{}, fmt.Errorf("data directory %s: %w", dataDir, err)
		}
		return Dirs{State: abs, Config: abs}, nil
	}
	user, err := os.UserHomeDir()
	if err != nil {
		return Dirs{}, fmt.Errorf("no folder for interlock's files (%w); set INTERLOCK_HOME", err)
	}
	return platformDirs(runtime.GOOS, user, os.Getenv), nil
}

// Expand replaces a leading ~ with the user's home folder. No shell does that for a
// path in a host's settings or after --flag=, and a folder named ~ is perilous to remove.
func Expand(path string) (string, error) {
	if !pathset.FromHome(filepath.ToSlash(path)) {
		return path, nil
	}
	user, err := os.UserHomeDir()
	return filepath.Join(user, path[1:]), err
}

func platformDirs(goos, user string, getenv func(string) string) Dirs {
	under := func(variable string, fallback ...string) string {
		base := getenv(variable)
		if !filepath.IsAbs(base) {
			base = filepath.Join(user, filepath.Join(fallback...))
		}
		return filepath.Join(base, "interlock")
	}
	switch goos {
	case "windows":
		return Dirs{State: under("LOCALAPPDATA", "AppData", "Local"), Config: under("APPDATA", "AppData", "Roaming")}
	case "darwin":
		dir := filepath.Join(user, "Library", "Application Support", "interlock")
		return Dirs{State: dir, Config: dir}
	}
	return Dirs{State: under("XDG_STATE_HOME", ".local", "state"), Config: under("XDG_CONFIG_HOME", ".config")}
}

// Database is the SQLite store.
func (d Dirs) Database() string { return filepath.Join(d.State, "interlock.db") }

// Key is the ledger's signing key.
func (d Dirs) Key() string { return filepath.Join(d.State, "signing.key") }

// Pause is the file that says until when the gate is switched off.
func (d Dirs) Pause() string { return filepath.Join(d.State, "paused") }

// Away is the file that says when the person was last away.
func (d Dirs) Away() string { return filepath.Join(d.State, "away") }

// Sessions is the folder of what the hook remembers from one of a session's events to the next.
func (d Dirs) Sessions() string { return filepath.Join(d.State, "sessions") }

// Backlog is the folder of pauses and resumptions that the store could not record yet.
func (d Dirs) Backlog() string { return filepath.Join(d.State, "backlog") }

// Trusted is the folder that holds one marker for each trusted repository policy.
func (d Dirs) Trusted() string { return filepath.Join(d.State, "trusted") }

// Vault is the folder that holds the copies which undo puts back.
func (d Dirs) Vault() string { return filepath.Join(d.State, "vault") }

// Policy is the user's policy file.
func (d Dirs) Policy() string { return yamlFile(filepath.Join(d.Config, "policy")) }
