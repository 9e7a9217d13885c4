package lab

import (
	"fmt"
	"strings"
	"testing"

	"github.com/interlock/interlock/internal/advice/matrix"
	"github.com/interlock/interlock/internal/store/storetest"
)

func foreign(id, question, updated string) *matrix.Decision {
	d := matrix.Demo()
	d.ID, d.Question, d.Analyzed = id, question, true
	d.CreatedAt, d.UpdatedAt = "2026-03-01T10:00:00+00:00", "2026-03-0"+updated+"T10:00:00+00:00"
	return d
}

func (c *client) imports(want string, decisions ...*matrix.Decision) {
	c.Helper()
	result, err := c.Import(c.Context(), decisions)
	if got := fmt.Sprint(result); err != nil || !strings.HasPrefix(got, want) {
		c.Errorf("got %s, %v; want %s", got, err, want)
	}
}

func TestImport(t *testing.T) {
	each(t, func(c *client) {
		c.imports("{2 0 0 []}", foreign("dec-0002", "First?", "1"), foreign("dec-0001", "Second?", "1"))
		before := c.call("list_decisions", `{}`, `"winner":"Postgres"`)
		if strings.Index(string(before), "First?") > strings.Index(string(before), "Second?") {
			c.Errorf("not in order of creation: %s", before)
		}
		c.imports("{0 0 2 []}", foreign("dec-0002", "First?", "1"), foreign("dec-0001", "Second?", "1"))
		if after := c.call("list_decisions", `{}`); string(after) != string(before) {
			c.Errorf("a second import changed\n%s\nto\n%s", before, after)
		}
		c.call("memory_recall", `{"query":"first"}`, `"total":1`)

		c.imports("{0 1 0 []}", foreign("dec-0001", "Second?", "3"))
		c.imports("{0 0 1 [dec-0001 is older", foreign("dec-0001", "Second?", "2"))
		c.id = "dec-0001"
		c.call("score_option", rescore)
		c.imports("{0 0 1 []}", foreign("dec-0001", "Second?", "3"))
		c.imports("{0 0 1 [dec-0001 has changed both", foreign("dec-0001", "Second?", "4"))
		c.call("get_matrix", `{$id}`, "Dearer than we thought")

		c.imports("{1 0 0 [dec-0001 is dec-0001-", foreign("dec-0001", "Third?", "1"))
		c.imports("{0 0 1 []}", foreign("dec-0001", "Third?", "1"))
		c.imports("{0 1 0 []}", foreign("dec-0001", "Third?", "2"))
		c.call("list_decisions", `{}`, `"count":3`)
	})
}

func TestImportIsAllOrNothing(t *testing.T) {
	each(t, func(c *client) {
		c.imports("{1 0 0", foreign("dec-0002", "Damaged?", "1"))
		storetest.Exec(c, c.cfg, "UPDATE matrices SET body = $1", []byte("{"))
		if _, err := c.Import(c.Context(), []*matrix.Decision{foreign("dec-0001", "Sound?", "1"), foreign("dec-0002", "Damaged?", "1")}); err == nil {
			c.Fatal("no error")
		}
		if _, err := c.get(c.Context(), "dec-0001"); err == nil {
			c.Error("the first decision was kept")
		}
		c.call("memory_recall", `{"query":"sound"}`, `"total":0`)
	})
}
