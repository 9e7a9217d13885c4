package lab

import (
	"errors"
	"strings"
	"testing"

	"github.com/interlock/interlock/internal/advice/matrix"
	"github.com/interlock/interlock/internal/store"
	"github.com/interlock/interlock/internal/store/storetest"
	"github.com/interlock/interlock/internal/text/canon"
	"github.com/interlock/interlock/ledger"
)

func (c *client) changed(err error, want string) {
	c.Helper()
	if _, ok := errors.AsType[*MismatchError](err); !ok || !strings.Contains(err.Error(), want) {
		c.Errorf("got %v, want a mismatch with %q", err, want)
	}
}

func TestVerifyExports(t *testing.T) {
	each(t, func(c *client) {
		c.enter(matrix.Demo())
		if _, err := c.VerifyExport(c.Context(), c.export("markdown")); err == nil || !strings.Contains(err.Error(), "cites no ledger entry") {
			c.Errorf("before analysis: %v", err)
		}
		c.call("analyze", `{$id,"seed":99}`)
		page, data := c.export("markdown"), c.export("json")
		verifies := func(text string, superseded bool) {
			c.Helper()
			if v, err := c.VerifyExport(c.Context(), text); err != nil || v.Superseded != superseded || v.Entry.Subject != c.id || v.Entry.Follows == 0 {
				c.Errorf("got %+v, %v", v, err)
			}
		}
		verifies(page+"\n\n", false)
		verifies(string(canonical([]byte(data))), false)

		for _, edit := range [][4]string{
			{page, "flat monthly", "low monthly", "differs from the record"},
			{page, "92.9%", "99.9%", "differs from the record"},
			{page, "| Record hash | `", "| Record hash | `0", "hash that it cites"},
			{page, "| Ledger entry | ", "| Ledger entry | 9", "no record at entry"},
			{page, "4.91 to 6.27 |\n", "4.91 to 6.27 |\n\nAlso approved.\n", "after the end"},
			{page, "| MongoDB | 0.3% | 2.576 | 4.91 to 6.27 |\n", "", "line"},
			{data, `"score": 3,`, `"score": 2,`, "data differs"},
			{data, `"win_probability": 0.929`, `"win_probability": 0.999`, "not what its data gives"},
			{data, `"format_version": 1,`, `"format_version": 1, "approved": true,`, "not what its data gives"},
		} {
			_, err := c.VerifyExport(c.Context(), strings.Replace(edit[0], edit[1], edit[2], 1))
			c.changed(err, edit[3])
		}

		c.call("score_option", rescore)
		verifies(page, true)
		_, _, err := c.remove(c.Context(), c.id)
		c.must(err)
		verifies(data, true)
		if _, err := c.VerifyExport(c.Context(), page); err == nil || !strings.Contains(err.Error(), "was deleted") {
			c.Errorf("after deletion: %v", err)
		}
	})
}

func TestVerifySeesAnAlteredStore(t *testing.T) {
	each(t, func(c *client) {
		saved := c.call("save_decision", `{"title":"Logs","options":[{"name":"files"}],"criteria_matrix":{},"selected":"files","rationale":"simple"}`)
		c.id = string(canon.Member(saved, "id"))
		for _, format := range []string{"markdown", "json"} {
			_, err := c.VerifyExport(c.Context(), c.export(format))
			c.must(err)
		}
		v, err := c.VerifyStored(c.Context(), c.id)
		c.must(err)

		forged := strings.Replace(string(canonical(canon.Member([]byte(c.export("json")), "decision"))), "simple", "cheap", 1)
		storetest.Exec(c, c.cfg, "UPDATE records SET body = $1", []byte(forged))
		_, err = c.VerifyStored(c.Context(), c.id)
		c.changed(err, "stored record differs")
		_, err = c.VerifyExport(c.Context(), c.export("markdown"))
		c.changed(err, "data differs")

		// Rewriting the entry to match fails too, since it is then not in the tree.
		unlock := "DROP TRIGGER entries_no_update"
		if c.cfg.URL != "" {
			unlock = "ALTER TABLE entries DISABLE TRIGGER USER"
		}
		storetest.Exec(c, c.cfg, unlock)
		v.Entry.Digest = ledger.Digest([]byte(forged))
		storetest.Exec(c, c.cfg, "UPDATE entries SET body = $1 WHERE seq = $2", v.Entry.Bytes(), v.Entry.Seq)
		if _, err := c.VerifyStored(c.Context(), c.id); !store.Is(err, store.Corrupt) {
			c.Errorf("got %v", err)
		}
	})
}
