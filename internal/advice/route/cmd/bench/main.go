// Command bench measures routing on each engine that is set up, and says which it skipped.
//
//	go run ./internal/advice/route/cmd/bench [-data DIR] [-remote] [-out DIR]
//
// With -data it also measures the embedded engine on the held-out part of the
// public samples. It contacts a remote engine, which is billed, only with -remote.
package main

import (
	"cmp"
	"context"
	"errors"
	"flag"
	"fmt"
	"log"
	"os"
	"path/filepath"

	"github.com/interlock/interlock/internal/advice/engine"
	"github.com/interlock/interlock/internal/advice/route"
	"github.com/interlock/interlock/internal/home"
)

// A contender is one engine in one configuration.
type contender struct {
	name, backend string
	set           *engine.Set
	skip          error
}

// router knows only the built-in catalog, so that the figures do not depend on this machine's agents.
func (c contender) router(empty string) *route.Router {
	return route.New(route.Config{Engines: c.set, Cwd: empty, ConfigDir: empty, Blind: true})
}

func main() {
	data := flag.String("data", "", "folder of public samples, as package corpus reads them")
	remote := flag.Bool("remote", false, "also measure an engine on another machine")
	out := flag.String("out", "", "folder for benchmark.json, benchmark.csv and benchmark.md")
	flag.Parse()
	log.SetFlags(0)
	if err := run(context.Background(), *data, *out, *remote); err != nil {
		log.Fatal(err)
	}
}

func run(ctx context.Context, data, out string, remote bool) error {
	dirs, err := home.Find("")
	if err != nil {
		return err
	}
	if len(os.Args) == 2 && os.Args[1] == "supervise" {
		return engine.NewSet(engine.Config{Dir: filepath.Join(dirs.State, "engines"), Getenv: os.Getenv}).SuperviseLaya(ctx)
	}
	empty, err := os.MkdirTemp("", "bench-routing-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(empty)
	all, err := contenders(dirs, empty, remote)
	if err != nil {
		return err
	}

	tables := []*table{routingTable(ctx, all, empty)}
	if data == "" {
		fmt.Print("skipped: the public samples; pass -data DIR\n\n")
	} else {
		more, err := publicTables(ctx, data, all[:2], empty)
		if err != nil {
			return err
		}
		tables = append(tables, more...)
	}
	fmt.Print(markdown(tables))
	if out == "" {
		return nil
	}
	return save(out, tables)
}

func contenders(dirs home.Dirs, empty string, remote bool) ([]contender, error) {
	program, err1 := os.Executable()
	userHome, err2 := os.UserHomeDir()
	if err := cmp.Or(err1, err2, os.Setenv("INTERLOCK_HOME", dirs.State)); err != nil {
		return nil, err
	}
	set := engine.NewSet(engine.Config{Dir: filepath.Join(dirs.State, "engines"), Home: userHome, Getenv: os.Getenv, Supervisor: []string{program, "supervise"}})
	all := []contender{
		{name: "embedded, words", backend: engine.Embedded, set: engine.NewSet(engine.Config{Dir: empty, Getenv: os.Getenv})},
		{name: "embedded, model", backend: engine.Embedded, set: set},
	}
	if _, err := os.Stat(set.ModelDir()); err != nil {
		all[1].skip = errors.New("not set up: run 'interlock engine setup embedded'")
	}
	for _, name := range []string{engine.Laya, engine.Jev} {
		e, err := set.ForRouting(empty, empty).Select(name)
		if err == nil && e.Traits().Remote != "" && !remote {
			err = errors.New("it is remote: pass -remote")
		}
		all = append(all, contender{name, name, set, err})
	}
	return all, nil
}
