// Package shell follows where a session's shell stands, for the hosts that keep a shell from one
// call to the next and do not say where it has got to.
//
// The answer is a list of the folders that it may be in. A command that is released adds every
// folder that it could end in, and its outcome narrows the list down again. So a cd that was
// stopped changes nothing, and one whose outcome never came leaves both folders possible.
package shell

import (
	"encoding/json"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/interlock/interlock/assess"
	"github.com/interlock/interlock/internal/home"
	"github.com/interlock/interlock/internal/session/memo"
)

// maxFolders is how many folders are told apart. Any more are [assess.Anywhere].
const maxFolders = 4

// awaitedFor is how long a command's outcome is waited for once later commands have moved the shell.
const awaitedFor = time.Hour

// settled names the note of where the last outcome left the shell. Every other note is a move
// that awaits its outcome, named after its command.
const settled = "settled"

// An Ending is what a host reports of a command.
type Ending int

// The endings.
const (
	Unsure    Ending = iota // it may have run in part, or in another shell
	Finished                // it ran, with an unknown exit status
	Succeeded               // it ran, with status 0
	Failed                  // it ran, with another status
	Apart                   // it did not run in this shell
)

// A move is a command that may change the folder. Once settled, it has only Before.
type move struct {
	Released time.Time   `json:"released"`
	Before   []string    `json:"before"`
	Ends     assess.Ends `json:"ends"`
}

func (m move) after(e Ending) []string {
	switch e {
	case Apart:
		return m.Before
	case Succeeded:
		return m.Ends.Succeeded
	case Failed:
		return m.Ends.Failed
	case Finished:
		return union(m.Ends.Succeeded, m.Ends.Failed)
	}
	return union(m.Ends.Succeeded, m.Ends.Failed, m.Before)
}

// A Shell is one session's.
type Shell struct {
	pad   memo.Pad
	start string
	notes map[string]move
}

// Of returns the shell of a host's conversation, which began in the folder start.
func Of(dirs home.Dirs, host, conversation, start string) *Shell {
	s := &Shell{memo.Of(dirs, host, conversation, "shell"), start, map[string]move{}}
	for _, name := range s.pad.Names() {
		var m move
		data, err := s.pad.Read(name)
		if os.IsNotExist(err) { // settled meanwhile
			continue
		}
		if err != nil || json.Unmarshal(data, &m) != nil {
			s.notes[name] = move{Before: []string{assess.Anywhere}}
			continue
		}
		s.notes[name] = m
	}
	return s
}

// Folders lists the folders that the shell may be in, the likeliest first.
func (s *Shell) Folders() []string {
	last, moved := s.notes[settled]
	if !moved {
		last.Before = []string{s.start}
	}
	// A later command's outcome has answered for the moves that were released before it.
	var open []move
	for name, m := range s.notes {
		if name != settled && !m.Released.Before(last.Released) {
			open = append(open, m)
		}
	}
	slices.SortFunc(open, func(a, b move) int { return a.Released.Compare(b.Released) })
	folders := last.Before
	for _, m := range open {
		folders = union(m.after(Unsure), folders)
	}
	// A cd to a folder that is not there has failed. If that leaves none, it was removed under the shell.
	folders = slices.DeleteFunc(slices.Clone(folders), isMissing)
	if len(folders) == 0 || len(folders) > maxFolders {
		folders = union(folders[:min(len(folders), maxFolders-1)], []string{assess.Anywhere})
	}
	return folders
}

// Expect notes that a command has been released. One that cannot move the shell leaves no note.
func (s *Shell) Expect(command string, ends assess.Ends) error {
	m := move{Released: time.Now(), Before: s.Folders(), Ends: ends}
	stays := func(end []string) bool {
		return len(end) == 0 || len(end) == len(m.Before) && len(union(end, m.Before)) == len(end)
	}
	_, earlier := s.notes[memo.Name(command)] // whose note this one's outcome must not settle
	if stays(ends.Succeeded) && stays(ends.Failed) && !earlier {
		return nil
	}
	return s.write(memo.Name(command), m)
}

// Settle notes how a command ended.
func (s *Shell) Settle(command string, e Ending) error {
	name := memo.Name(command)
	m, expected := s.notes[name]
	if !expected {
		return nil
	}
	folders := m.after(e)
	if len(folders) == 0 { // it went otherwise than it read
		folders = m.after(Unsure)
	}
	if err := s.write(settled, move{Released: m.Released, Before: folders}); err != nil {
		return err
	}
	_ = s.pad.Remove(name) // a second delivery of the outcome may have been quicker
	return nil
}

// Seen notes that the shell has said where it is.
func (s *Shell) Seen(folder string) error {
	if slices.Equal(s.Folders(), []string{folder}) || isMissing(folder) {
		return nil
	}
	return s.write(settled, move{Released: time.Now(), Before: []string{folder}})
}

func (s *Shell) write(name string, m move) error {
	data, err := json.Marshal(m)
	if err != nil {
		return err
	}
	if err := s.pad.Write(name, data); err != nil {
		return err
	}
	s.notes[name] = m
	for other, old := range s.notes {
		if other != settled && m.Released.Sub(old.Released) > awaitedFor {
			_ = s.pad.Remove(other) // m has taken its folders into account
		}
	}
	return nil
}

func isMissing(folder string) bool {
	info, err := os.Stat(folder)
	return !strings.Contains(folder, assess.Anywhere) && (err != nil || !info.IsDir())
}

func union(lists ...[]string) (all []string) {
	for _, folder := range slices.Concat(lists...) {
		if !slices.Contains(all, folder) {
			all = append(all, folder)
		}
	}
	return all
}
