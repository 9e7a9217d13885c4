package gate

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/interlock/interlock/assess"
	"github.com/interlock/interlock/internal/home"
	"github.com/interlock/interlock/internal/session/report"
	"github.com/interlock/interlock/internal/store"
	"github.com/interlock/interlock/internal/text/display"
	"github.com/interlock/interlock/internal/text/quantity"
)

// EndTurn notes that the agent in req.Conversation has ended its turn. If something has come to
// need the person since the last turn, it returns one line for them: unsaved work was
// destroyed that no verdict foresaw, or a request is waiting. Nothing is said twice.
func (g *Gate) EndTurn(ctx context.Context, req Request) (Notice, error) {
	session := assess.Mask(req.Conversation)
	if session == "" {
		return Notice{}, nil
	}
	g.closeRunning(ctx, req, false) // so that what the person does next is not taken for a step's; its losses are told below
	var seats []store.Session
	err := g.read(ctx, func(tx *store.Tx) (err error) {
		seats, err = tx.Seats(session)
		return err
	})
	if seats = slices.DeleteFunc(seats, func(s store.Session) bool { return s.Told >= s.Last }); err != nil || len(seats) == 0 {
		return Notice{}, err
	}
	news, err := g.newsOf(ctx, seats)
	if err != nil || len(news) == 0 {
		return Notice{}, err
	}
	err = g.write(ctx, func(tx *store.Tx) (err error) {
		for i := 0; i < len(seats) && err == nil; i++ {
			err = tx.MarkTold(seats[i])
		}
		return err
	})
	return Notice{Person: "interlock: " + strings.Join(news, "; ")}, err
}

// newsOf words what one conversation's seats have done that the person has not been told.
func (g *Gate) newsOf(ctx context.Context, seats []store.Session) (news []string, err error) {
	session := seats[0].Conversation
	pending, err := g.Pending(ctx)
	if err != nil {
		return nil, err
	}
	pending = slices.DeleteFunc(pending, func(w Waiting) bool { return w.Session != session })

	lost := map[int64]report.Loss{} // two seats may share a workspace of the vault
	asked := false
	for _, seat := range seats {
		asked = asked || slices.ContainsFunc(pending, func(w Waiting) bool { return w.Workspace == seat.Workspace && w.receipt.Entry > seat.Told })
		j, err := g.surroundings(seat.Workspace)
		if err != nil {
			return nil, err
		}
		losses, err := report.LossesAfter(g.vaultOf(j), seat.Workspace, session, seat.Told)
		if err != nil {
			return nil, err
		}
		for _, loss := range losses {
			if !loss.Foreseen {
				lost[loss.Step] = loss
			}
		}
	}
	command := func(words string) string { return "`" + display.Line(home.Command(g.opts.DataDir, words)) + "`" }
	for step, loss := range lost {
		if len(lost) == 1 && loss.Kept && !loss.Uncertain {
			news = append(news, fmt.Sprintf("step %d destroyed %s: %s", step, display.Clip(display.Line(loss.Why), 80), command(fmt.Sprint("undo ", step))))
		}
	}
	if len(lost) > 0 && news == nil {
		news = append(news, "unsaved work went in "+quantity.Count(len(lost), "step")+": "+command("report"))
	}
	if asked {
		news = append(news, quantity.Count(len(pending), "request")+" waiting for you: "+command("approve"))
	}
	return news, nil
}
