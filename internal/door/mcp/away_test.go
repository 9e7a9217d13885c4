package mcp_test

import (
	"strings"
	"testing"
	"time"

	"github.com/interlock/interlock/gate"
	"github.com/interlock/interlock/internal/testkit"
)

func TestNoFormIsShownWhileThePersonIsAway(t *testing.T) {
	for _, version := range versions {
		t.Run(version, func(t *testing.T) {
			p, user := testkit.NewProject(t), new(person)
			user.says(yes)
			s := user.client(version).Serve(t, p)
			p.Write("src/app.js", "an hour's work\n")
			reset := shell("git reset --hard")
			confirm := ask(t, s, reset).is("REQUIRE_CONFIRM").confirm()

			g, err := gate.New(gate.Options{DataDir: p.Data})
			if err != nil {
				t.Fatal(err)
			}
			defer g.Close()
			if _, err := g.Away(t.Context(), time.Hour); err != nil {
				t.Fatal(err)
			}
			ask(t, s, reset, confirm).rejected("PERSON_REQUIRED").says("The user is away", "carry on")
			if r := ask(t, s, reset).is("REQUIRE_CONFIRM"); strings.Contains(r.text, "Re-run the tool") || user.asked != nil {
				t.Errorf("the person was asked %q, and the agent told:\n%s", user.asked, r.text)
			}
		})
	}
}
