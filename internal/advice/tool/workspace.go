package tool

import (
	"context"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/interlock/interlock/internal/home"
	"github.com/interlock/interlock/internal/pattern/pathset"
)

// rootsWait bounds the wait for a client that offers roots and does not give them.
const rootsWait = 2 * time.Second

// cannotSee goes with the ruling on an action whose folder is not known.
const cannotSee = "interlock cannot see which project you are working in, so it looked at no file, " +
	"and takes whatever could lose work to need confirmation. Give action.cwd, as a full path."

// A place is where a client works. If that is not known, dir is only a guess.
type place struct {
	dir   string
	known bool
}

// A workspace finds the client's place. Hosts often start a server in the home
// folder, so the server's own folder is only the last resort.
type workspace struct {
	opts Options

	mu    sync.Mutex
	found *place
}

// forget makes the next call ask again.
func (w *workspace) forget() {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.found = nil
}

func (w *workspace) find(ctx context.Context, req *mcp.CallToolRequest) place {
	if w.opts.Cwd == "" {
		return place{} // callers are on another machine
	}
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.found == nil {
		var folders []string
		if !w.opts.OverHTTP { // there the clients are many, and cannot be asked
			folders = roots(ctx, req)
		}
		if folders == nil && isNoProject(w.opts.Cwd) { // elsewhere the variable may only be inherited
			folders = existing(strings.Split(w.opts.Folders, ","))
		}
		w.found = new(choose(w.opts.Cwd, folders))
	}
	return *w.found
}

// choose picks between the folder that the server started in and those that the host has open.
func choose(started string, open []string) place {
	holdsStart := func(dir string) bool {
		_, ok := pathset.Under(filepath.ToSlash(dir), filepath.ToSlash(started))
		return ok
	}
	if len(open) > 0 && !slices.ContainsFunc(open, holdsStart) {
		return place{dir: open[0], known: len(open) == 1}
	}
	return place{dir: started, known: len(open) > 0 || !isNoProject(started)}
}

// isNoProject reports whether dir is the home folder or the root of the file system.
func isNoProject(dir string) bool {
	user, _ := os.UserHomeDir()
	return home.SameFile(dir, user) || filepath.Dir(dir) == dir
}

// roots asks the client for its folders. It returns nil if the client has none, or fails to say.
//
//nolint:staticcheck // Roots are deprecated in the newest protocol version, but hosts of the others offer them.
func roots(ctx context.Context, req *mcp.CallToolRequest) []string {
	if offers := req.ClientCapabilities(); offers == nil || offers.RootsV2 == nil {
		return nil
	}
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), rootsWait)
	defer cancel()
	list, err := req.Session.ListRoots(ctx, nil)
	if err != nil {
		return nil
	}
	var dirs []string
	for _, root := range list.Roots {
		dirs = append(dirs, pathOf(root.URI))
	}
	return existing(dirs)
}

// pathOf reads a file URI. Some hosts send a plain path instead.
func pathOf(uri string) string {
	u, err := url.Parse(uri)
	if err != nil || u.Scheme != "file" {
		return uri
	}
	if drive := strings.TrimPrefix(u.Path, "/"); filepath.VolumeName(drive) != "" { // file:///C:/work
		return drive
	}
	return u.Path
}

// existing returns those of paths that are full paths of folders on this machine.
func existing(paths []string) (dirs []string) {
	for _, path := range paths {
		path = filepath.Clean(strings.TrimSpace(path))
		if info, err := os.Stat(path); err == nil && info.IsDir() && filepath.IsAbs(path) {
			dirs = append(dirs, path)
		}
	}
	return dirs
}
