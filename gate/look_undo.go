package gate

import (
	"context"
	"errors"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/interlock/interlock/assess"
	"github.com/interlock/interlock/internal/facts"
	"github.com/interlock/interlock/internal/pattern/cmdline"
	"github.com/interlock/interlock/internal/vault"
)

// An agent may take back its own steps; any other undo is judged like any write. Neither the
// command nor the MCP server knows who is asking, but the hook does. So the gate asks the vault
// what the undo would touch besides the session's own doing, and assess judges only that.

// undoWait bounds the wait for a workspace that another step has open.
const undoWait = 2 * time.Second

// An undoQuestion is an [assess.NeedUndo] with its words read.
type undoQuestion struct {
	line     cmdline.Line
	restore  bool
	operands []string
	// session is the asker's, if that is known. served says that the asker is our MCP server.
	session string
	served  bool
}

func (q undoQuestion) value(name string) string {
	f, _ := q.line.Last(name)
	return f.Value
}

// lookAtUndos answers the needs that only the vault can.
func (g *Gate) lookAtUndos(ctx context.Context, j *judgement, conversation string, found []assess.Fact) {
	for i := range found {
		need := found[i].Need
		if need.Kind != assess.NeedUndo {
			continue
		}
		q := undoQuestion{line: cmdline.Syntax{Values: "--data-dir --workspace --session --before --at --to"}.Parse(need.Args)}
		for _, at := range q.line.Operands[min(len(q.line.Operands), 1):] {
			q.operands, q.restore = append(q.operands, need.Args[at]), need.Args[q.line.Operands[0]] == "restore"
		}
		if q.session = assess.Mask(conversation); conversation == "" && j.door != "" {
			q.session, q.served = sessionOf(Request{Door: j.door}), j.door == DoorMCP && j.action.Kind == assess.KindTool
		}
		found[i] = assess.Fact{Need: need}
		if err := g.answerUndo(ctx, j, q, &found[i]); err != nil {
			found[i].Failed = err.Error()
		}
	}
}

func (g *Gate) answerUndo(ctx context.Context, j *judgement, q undoQuestion, f *assess.Fact) error {
	at := g.vaultOf(j).Locate(f.Need.Path, q.value("--workspace"))
	if dir := q.value("--data-dir"); dir != "" && at.Folder(dir) != facts.Resolve(strings.ReplaceAll(g.cfg.Dirs.State, `\`, "/")) {
		return errors.New("it uses another data folder")
	}
	if to := q.value("--to"); to != "" && q.restore {
		for _, name := range q.operands {
			f.Matches = append(f.Matches, at.Beside(at.Folder(to), at.Path(name)))
			f.Items = append(f.Items, assess.Item{Kind: assess.ItemContent, Name: at.Path(name)})
		}
		return nil
	}
	if f.Missing = !at.Known; f.Missing {
		return nil
	}
	there, err := g.surroundings(at.Root)
	if err != nil {
		return err
	}
	w, err := g.vaultOf(there).Open(at.Root, undoWait)
	if err != nil {
		return err
	}
	defer w.Close()
	// A mere check must write nothing, so it goes by the last look.
	if q.session != "" {
		if err := w.Look(ctx); err != nil {
			return err
		}
	}
	// A hook has already judged this call for a session, and a person may have approved it there.
	caller, hooked := w.Caller()
	if hooked = hooked && q.served && caller.Action == vault.UndoCall; hooked {
		q.session = caller.Session
	} else {
		caller = vault.Step{}
	}
	stake, err := q.stake(w, at)
	if errors.Is(err, vault.ErrNoStep) || errors.Is(err, vault.ErrNoSession) || errors.Is(err, vault.ErrNothingToUndo) {
		f.Missing = true // the command will say so
		return nil
	}
	judged := func(p string) bool { return slices.Contains(caller.Named, p) }
	f.Matches = slices.DeleteFunc(stake.Replaced, judged)
	for _, p := range slices.DeleteFunc(stake.Removed, judged) {
		f.Items = append(f.Items, assess.Item{Kind: assess.ItemUntracked, Name: p})
	}
	for _, ref := range stake.Refs {
		if !caller.DropsRefs {
			f.Items = append(f.Items, assess.Item{Kind: assess.ItemCommit, Name: ref})
		}
	}
	return err
}

func (q undoQuestion) stake(w *vault.Workspace, at vault.Place) (all vault.Stake, err error) {
	step := q.value("--before")
	if !q.restore && len(q.operands) > 0 {
		step = q.operands[0]
	}
	var number int64
	if step != "" {
		if number, err = strconv.ParseInt(strings.TrimPrefix(strings.TrimSpace(step), "#"), 10, 64); err != nil {
			return all, vault.ErrNoStep
		}
	}
	if !q.restore {
		steps, err := w.Choose(number, q.value("--session"))
		if err != nil {
			return all, err
		}
		return w.UndoStake(q.session, steps, q.line.Has("--uncertain"))
	}
	var when vault.Moment
	if number != 0 {
		before, err := w.Step(number)
		if when.Before = &before; err != nil {
			return all, err
		}
	} else if q.line.Has("--at") {
		when.At = time.Now()
	}
	for _, name := range q.operands {
		p := at.Path(name)
		stake, err := w.RestoreStake(q.session, p, when)
		if err != nil {
			return all, err
		}
		// What the look did not cover may have changed unseen.
		all.Replaced = append(all.Replaced, stake.Replaced...)
		if !w.Steady(p) && !slices.Contains(all.Replaced, p) {
			all.Replaced = append(all.Replaced, p)
		}
	}
	return all, nil
}
