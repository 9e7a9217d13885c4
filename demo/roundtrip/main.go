// Command roundtrip shows the gate at work, and keeps the evidence.
//
// It starts the real server in a throwaway home and drives it with a real MCP
// client: a receipt is issued, redeemed once, refused the second time, and
// refused for a plan that has changed. Then it verifies the ledger, and undoes a
// step that deleted a file. It exits with status 1 at the first step that does
// not go so.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"
)

const (
	bundleName    = "server-roundtrip-evidence"
	bundleVersion = "v0.3d"
)

func main() {
	binary := flag.String("binary", "", "the interlock to drive (default: build this checkout's)")
	out := flag.String("out", "", "folder for the evidence (default: demo/_evidence in this checkout)")
	flag.Parse()
	if err := run(*binary, *out); err != nil {
		fmt.Fprintln(os.Stderr, "[demo] FAIL:", err)
		os.Exit(1)
	}
	fmt.Println("PASS: server roundtrip evidence")
	fmt.Printf("{ \"ok\": true, \"bundle\": %q, \"version\": %q }\n", bundleName, bundleVersion)
}

// A demo is one server, and the folder for what it says.
type demo struct {
	binary, home, out string
	session           *mcp.ClientSession
}

func run(binary, out string) error {
	ctx, cancel := context.WithTimeout(context.Background(), 10*time.Minute)
	defer cancel()
	home, err := os.MkdirTemp("", "interlock-demo-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(home)

	d := &demo{binary: binary, home: home, out: out}
	if err := d.prepare(ctx); err != nil {
		return err
	}
	client := mcp.NewClient(&mcp.Implementation{Name: "roundtrip", Version: bundleVersion}, nil)
	if d.session, err = client.Connect(ctx, &mcp.CommandTransport{Command: d.command(ctx, "serve")}, nil); err != nil {
		return fmt.Errorf("starting the server: %w", err)
	}
	if err := errors.Join(d.redeemOnce(ctx), d.session.Close()); err != nil {
		return err
	}
	if err := d.verifyLedger(ctx); err != nil {
		return err
	}
	if err := d.takeBack(ctx); err != nil {
		return err
	}
	fmt.Println("[demo] evidence is in", d.out)
	return nil
}

// prepare fills in the binary and the evidence folder, where the flags have not.
func (d *demo) prepare(ctx context.Context) (err error) {
	if d.binary == "" || d.out == "" {
		module, err := exec.CommandContext(ctx, "go", "list", "-m", "-f", "{{.Dir}}").Output()
		if err != nil {
			return fmt.Errorf("run this inside the checkout, or give -binary and -out: %w", err)
		}
		root := strings.TrimSpace(string(module))
		if d.out == "" {
			d.out = filepath.Join(root, "demo", "_evidence")
			if err := os.RemoveAll(d.out); err != nil {
				return err
			}
		}
		if d.binary == "" {
			if err := d.build(ctx, root); err != nil {
				return err
			}
		}
	}
	if d.binary, err = exec.LookPath(d.binary); err == nil {
		d.binary, err = filepath.Abs(d.binary)
	}
	return errors.Join(err, os.MkdirAll(d.out, 0o755))
}

func (d *demo) build(ctx context.Context, root string) error {
	if d.binary = filepath.Join(d.home, "interlock"); runtime.GOOS == "windows" {
		d.binary += ".exe"
	}
	build := exec.CommandContext(ctx, "go", "build", "-o", d.binary, "./cmd/interlock")
	build.Dir, build.Stderr = root, os.Stderr
	return build.Run()
}

// command prepares interlock to run with none of the user's own settings.
func (d *demo) command(ctx context.Context, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(ctx, d.binary, args...)
	cmd.Env = slices.DeleteFunc(os.Environ(), func(v string) bool { return strings.HasPrefix(v, "INTERLOCK_") })
	cmd.Env = append(cmd.Env, "HOME="+d.home, "INTERLOCK_HOME="+filepath.Join(d.home, "data"))
	cmd.Dir, cmd.Stderr = d.home, os.Stderr
	return cmd
}
