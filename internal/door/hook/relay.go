package hook

import (
	"strconv"
	"strings"
	"time"

	"github.com/interlock/interlock/internal/host"
	"github.com/interlock/interlock/internal/session/memo"
)

// relay holds a notice for the agent that this event's reply has no place for, and adds it to
// the next reply that has. Cursor, for one, discards the reply to afterMCPExecution.
func (k *hook) relay(c host.Call, a host.Answer) host.Answer {
	if a.Stance != host.Pass || c.Conversation == "" || !c.Host.TellsAgent() {
		return a
	}
	held := memo.Of(k.dirs, c.Host.Name, c.Conversation, "notices")
	if !c.TellsAgent() {
		if a.Agent != "" {
			_ = held.Write(strconv.FormatInt(time.Now().UnixNano(), 10), []byte(a.Agent)) // the report has it in any case
		}
		return a
	}
	var earlier []string
	for _, name := range held.Names() {
		if text, err := held.Read(name); err == nil && held.Remove(name) == nil {
			earlier = append(earlier, string(text))
		}
	}
	a.Agent = strings.TrimSpace(strings.Join(append(earlier, a.Agent), "\n"))
	return a
}
