package cli

import (
	"cmp"
	"fmt"
	"io"
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/interlock/interlock/internal/home"
	"github.com/interlock/interlock/internal/session/report"
	"github.com/interlock/interlock/internal/text/display"
	"github.com/interlock/interlock/internal/text/quantity"
)

// A report fits the classic terminal, with a line left for resume's greeting and one for the prompt.
const (
	screenLines   = 22
	screenColumns = 80
)

// A section is a heading with lines under it, of which the first matter most.
type section struct {
	title, about string
	color        display.Color
	lines        []string
	shown        int
	closing      string // a last line that is always shown
}

// A reportPage words one report.
type reportPage struct {
	report.Report
	dataDir string
	here    string // the workspace that a command typed now would work in
	width   int    // 0 for no limit
	clock   string // the layout of an event's time
}

func (a *app) printReport(w io.Writer, r report.Report, scope report.Scope, req reportRequest) error {
	p := reportPage{Report: r, dataDir: a.dataDir, clock: "15:04"}
	p.here, _ = a.sessionFolder("")
	if !req.all {
		p.width = outputWidth(w, screenColumns)
	}
	if len(r.Sessions) > 0 && time.Since(r.Sessions[0].Started) > 24*time.Hour {
		p.clock = "_2 Jan 15:04"
	}

	top, end := []string{p.clip(p.headline(scope))}, p.summary()
	if len(r.Destroyed)+len(r.Waiting)+len(r.Unseen)+len(r.NotKept) == 0 && len(r.Sessions) > 0 {
		top = append(top, "Nothing needs you.")
	}
	if r.Elsewhere > 0 {
		end = append(end, fmt.Sprintf("%s worked elsewhere: %s", quantity.Count(r.Elsewhere, "session"), home.Command(p.dataDir, "report --workspace /")))
	}
	sections := slices.DeleteFunc(p.sections(), func(s *section) bool { return len(s.lines) == 0 && s.closing == "" })
	room := screenLines - len(top) - len(end) - len(sections) - min(len(r.Reached), 1)
	hidden := share(sections, room, req.all)
	if hidden > 0 {
		hidden = share(sections, room-1, false)
		end = append(end, fmt.Sprintf("%s left out: %s", quantity.Count(hidden, "line"), home.Command(p.dataDir, req.inFull())))
	}
	for _, s := range sections {
		room -= s.shown
	}

	lines, paint := top, display.PainterFor(w)
	spaced := req.all || hidden == 0 && room > len(sections)
	for _, s := range sections {
		if spaced {
			lines = append(lines, "")
		}
		lines = append(append(lines, paint.Paint(s.color, s.title)+"  "+s.about), s.lines[:s.shown]...)
		if s.closing != "" {
			lines = append(lines, s.closing)
		}
	}
	if spaced && len(end) > 0 {
		lines = append(lines, "")
	}
	_, err := fmt.Fprintln(w, strings.Join(append(lines, end...), "\n"))
	return err
}

// share deals the room out among the sections a line at a time, and returns how many lines found none.
func share(sections []*section, room int, all bool) (hidden int) {
	for _, s := range sections {
		s.shown, hidden = 0, hidden+len(s.lines)
	}
	for hidden > 0 && (all || room > 0) {
		for _, s := range sections {
			if s.shown < len(s.lines) && (all || room > 0) {
				s.shown, room, hidden = s.shown+1, room-1, hidden-1
			}
		}
	}
	return hidden
}

// inFull is the same request with nothing left out.
func (req reportRequest) inFull() string {
	words := []string{"report", "--all"}
	if req.session != "" {
		words = append(words, req.session)
	}
	if req.workspace != "" {
		words = append(words, "--workspace", req.workspace)
	}
	if !req.since.IsZero() {
		words = append(words, "--since", req.since.Local().Format("2006-01-02T15:04"))
	}
	return commandWords(words...)
}

// commandWords quotes words for a person to paste.
func commandWords(words ...string) string {
	text, err := shellText(words)
	if err != nil {
		text = strings.Join(words, " ")
	}
	return display.Line(text)
}

func (p reportPage) headline(scope report.Scope) string {
	const layout = "Mon 15:04"
	if len(p.Sessions) == 0 {
		text := "No session has worked in " + shortFolder(scope.Folder)
		if scope.Session != "" {
			text = "Session " + display.ShortID(scope.Session) + " has done nothing"
		}
		if !scope.Since.IsZero() {
			text += " since " + clockTime(scope.Since)
		}
		return text + "."
	}
	var hosts, folders []string
	first, steps, ended := p.Sessions[0], 0, time.Time{}
	for _, s := range p.Sessions {
		hosts, folders, steps = append(hosts, display.Line(cmp.Or(s.Host, "an agent"))), append(folders, s.Workspace), steps+s.Steps
		if s.Ended.After(ended) {
			ended = s.Ended
		}
	}
	who, where := hosts[0]+" "+display.ShortID(first.ID), shortFolder(first.Workspace)
	if len(p.Sessions) > 1 {
		who = fmt.Sprintf("%d sessions (%s)", len(p.Sessions), strings.Join(distinct(hosts), ", "))
	}
	if n := len(distinct(folders)); n > 1 {
		where = quantity.Count(n, "workspace")
	}
	from := first.Started.Local().Format(layout)
	if time.Since(first.Started) > 6*24*time.Hour {
		from = first.Started.Local().Format("2 Jan 15:04")
	}
	return fmt.Sprintf("%s, %s to %s: %s in %s", who, from, ended.Local().Format(layout), quantity.Count(steps, "step"), where)
}

func distinct(list []string) []string { return slices.Compact(slices.Sorted(slices.Values(list))) }

// sections lists events newest first, so that what a full screen leaves out is the oldest.
func (p reportPage) sections() []*section {
	destroyed := &section{title: "DESTROYED", color: display.Red, about: "unsaved work, in " + quantity.Count(len(p.Destroyed), "step")}
	for _, foreseen := range []bool{false, true} { // what nobody agreed to comes first
		for _, loss := range slices.Backward(p.Destroyed) {
			if loss.Foreseen == foreseen {
				destroyed.lines = append(destroyed.lines, p.line(loss.Event, p.undoCommand(loss)))
			}
		}
	}
	waiting := &section{title: "WAITING FOR YOU", color: display.Yellow, lines: p.lines(p.Waiting),
		about: quantity.Count(len(p.Waiting), "request") + ": " + home.Command(p.dataDir, "approve")}
	blocked := &section{title: "BLOCKED", color: display.Bold, lines: p.lines(p.Blocked), about: quantity.Count(len(p.Blocked), "action")}
	irreversible := &section{title: "CANNOT BE UNDONE", color: display.Bold, lines: p.lines(p.Irreversible),
		about: quantity.Count(len(p.Irreversible), "action")}
	if len(p.Reached) > 0 {
		if len(p.Irreversible) == 0 {
			irreversible.about = "if they changed anything"
		}
		irreversible.closing = p.list("  calls to ", countsText(p.Reached))
	}
	return []*section{destroyed, waiting, blocked, irreversible}
}

func (p reportPage) undoCommand(loss report.Loss) string {
	switch {
	case !loss.Kept:
		return "NOT KEPT"
	case loss.Workspace != p.here:
		return home.Command(p.dataDir, commandWords("undo", fmt.Sprint(loss.Step), "--workspace", loss.Workspace))
	}
	return home.Command(p.dataDir, fmt.Sprint("undo ", loss.Step))
}

func (p reportPage) lines(events []report.Event) (lines []string) {
	for _, e := range slices.Backward(events) {
		lines = append(lines, p.line(e, ""))
	}
	return lines
}

// line gives the action and the reason half of the room each, or all that the other leaves. The tail is never cut.
func (p reportPage) line(e report.Event, tail string) string {
	head, action, why := "  "+e.Time.Local().Format(p.clock)+"  ", display.Line(e.Action), display.Line(e.Why)
	if e.Times > 1 {
		tail = fmt.Sprintf("(%d times)", e.Times)
	}
	if tail != "" {
		tail = "  " + tail
	}
	if why != "" {
		why = " - " + why
	}
	if p.width > 0 {
		const least = 40
		room := max(p.width-utf8.RuneCountInString(head+tail), least)
		action = display.Clip(action, max(room/2, room-utf8.RuneCountInString(why)))
		why = display.Clip(why, room-utf8.RuneCountInString(action))
	}
	return head + action + why + tail
}

func (p reportPage) summary() (lines []string) {
	var kinds []string
	for _, c := range []report.Count{{Name: "modified", Count: p.Files.Modified}, {Name: "created", Count: p.Files.Created}, {Name: "deleted", Count: p.Files.Deleted}} {
		if c.Count > 0 {
			kinds = append(kinds, fmt.Sprint(c.Count, " ", c.Name))
		}
	}
	if len(kinds) > 0 {
		lines = append(lines, p.list("Files     "+strings.Join(kinds, ", ")+": ", countsText(p.Files.Folders)))
	}
	var branches []string
	for _, b := range p.Branches {
		text := display.Line(b.Name) + " " + b.Change
		if b.Commits > 0 {
			text = fmt.Sprintf("%d on %s", b.Commits, display.Line(b.Name))
		}
		branches = append(branches, text)
	}
	if len(branches) > 0 {
		lines = append(lines, p.list("Commits   ", branches))
	}
	if len(p.NotKept) > 0 {
		lines = append(lines, p.list("Not kept  ", countsText(p.NotKept)))
	}
	if len(p.Unseen) > 0 {
		lines = append(lines, p.clip("Not seen  "+display.Line(strings.Join(p.Unseen, "; "))))
	}
	return lines
}

func countsText(counts []report.Count) []string {
	texts := make([]string, len(counts))
	for i, c := range counts {
		if texts[i] = display.Line(c.Name); c.Count > 1 {
			texts[i] += fmt.Sprintf(" (%d)", c.Count)
		}
	}
	return texts
}

// list joins as many items as fit on the line, and counts the rest.
func (p reportPage) list(head string, items []string) string {
	text := head + strings.Join(items, ", ")
	for n := min(len(items)-1, p.width); n > 0 && utf8.RuneCountInString(text) > p.width; n-- {
		more := fmt.Sprintf(" and %d more", len(items)-n)
		if text = head + strings.Join(items[:n], ", "); n == 1 {
			text = display.Clip(text, p.width-len(more))
		}
		text += more
	}
	return p.clip(text)
}

func (p reportPage) clip(text string) string {
	if p.width == 0 {
		return text
	}
	return display.Clip(text, p.width)
}
