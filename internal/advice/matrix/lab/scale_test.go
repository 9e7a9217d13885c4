package lab

import (
	"fmt"
	"regexp"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"
	"golang.org/x/sync/errgroup"

	"github.com/interlock/interlock/internal/advice/matrix"
	"github.com/interlock/interlock/internal/store/storetest"
	"github.com/interlock/interlock/internal/testkit"
)

func TestFourProcessesLoseNoScore(t *testing.T) {
	each(t, func(c *client) {
		d := &matrix.Decision{Question: "q", Options: []string{"A", "B", "C", "D"}}
		for j := range 25 {
			d.Criteria = append(d.Criteria, matrix.Criterion{Name: fmt.Sprint("c", j), Weight: 1})
		}
		c.enter(d)
		project := testkit.NewProject(c)
		var sessions []*mcp.ClientSession
		for range d.Options {
			cmd := project.Command(testkit.Binary(c), "serve", "--tools", "matrix", "--data-dir", c.cfg.Dirs.State)
			cmd.Env = append(cmd.Env[:len(cmd.Env):len(cmd.Env)], "INTERLOCK_DB="+c.cfg.URL)
			session, err := mcp.NewClient(&mcp.Implementation{Name: "test"}, nil).Connect(c.Context(), &mcp.CommandTransport{Command: cmd}, nil)
			c.must(err)
			defer session.Close()
			sessions = append(sessions, session)
		}
		var writers errgroup.Group
		for i, option := range d.Options {
			writers.Go(func() error {
				for _, criterion := range d.Criteria {
					result, err := sessions[i].CallTool(c.Context(), &mcp.CallToolParams{Name: "score_option", Arguments: map[string]any{
						"decision_id": c.id, "option": option, "criterion": criterion.Name, "score": i, "rationale": "scored in a race",
					}})
					if err != nil || result.IsError {
						return fmt.Errorf("%+v, %w", result, err)
					}
				}
				return nil
			})
		}
		c.must(writers.Wait())
		c.call("get_matrix", `{$id}`, `"status":"complete"`, `"totals":{"A":10,"B":9,"C":8,"D":7}`)
	})
}

func TestIDsOutgrowFourDigits(t *testing.T) {
	each(t, func(c *client) {
		id := "printf('dec-%04x', i)"
		if c.cfg.URL != "" {
			id = "'dec-' || lpad(to_hex(i), 4, '0')"
		}
		storetest.Exec(c, c.cfg, `WITH RECURSIVE n(i) AS (SELECT 0 UNION ALL SELECT i + 1 FROM n WHERE i < 65535)
			INSERT INTO matrices (position, id, body, entry, imported) SELECT i + 1, `+id+`, '', 0, '' FROM n`)
		seen := map[string]bool{}
		for range 20 {
			d := matrix.Demo()
			_, err := c.Keep(c.Context(), d, nil)
			if c.must(err); seen[d.ID] || !regexp.MustCompile(`^dec-[0-9a-f]{6,}$`).MatchString(d.ID) {
				c.Fatalf("id %s", d.ID)
			}
			seen[d.ID] = true
		}
		if _, text := c.try("get_matrix", `{"decision_id":"x"}`); !regexp.MustCompile(`Known ids: dec-0000, .*, and 65456 more\.$`).MatchString(text) {
			c.Error(text)
		}
	})
}
