package route

import (
	"context"
	"sync"

	"github.com/interlock/interlock/internal/advice/tool"
	"github.com/interlock/interlock/internal/store"
)

const (
	names     = `{"type":"array","items":{"type":"string"}}`
	taskInput = `"user_query":{"type":"string","description":"The task, in plain words"},"backend":{"type":"string"}`
	toolInput = taskInput + `,"context":{"type":"object","properties":{"available_mcp_servers":` + names + `}}`
	doneInput = `"task_id":{"type":"string"},"executed_tools":` + names + `,"recommended_tools":` + names
)

// The tools that the command line stands in for.
const (
	DecideTool = "systemone_decide_tools"
	ListTool   = "systemone_get_catalog"
)

// AgentInstructions is the section for a project's AGENTS.md.
const AgentInstructions = `
## Choosing tools

- Before a task of several steps, call systemone_decide_tools with the task and the MCP servers you have, and systemone_recommend_skills.
- Use what comes back as required or recommended, and read those skills. Skip all this for a simple question.
- When you are done, call systemone_audit_execution with the task_id. If you skipped a required tool, say why.
`

// session is what a tool has to work with once the gate has released its call.
type session struct {
	*Router
	store *store.Store
	entry int64
}

// routers holds one Router for callers on this machine and one for others.
type routers struct {
	local, blind func() (*Router, error)
}

// Tools returns the eight routing tools. It calls config only when one of them is used.
func Tools(config func() (Config, error)) []tool.Tool {
	lazy := func(blind bool) func() (*Router, error) {
		return sync.OnceValues(func() (*Router, error) {
			c, err := config()
			c.Blind = blind
			return New(c), err
		})
	}
	r := routers{lazy(false), lazy(true)}
	return []tool.Tool{
		scoring(r, tool.Spec{
			Name:  DecideTool,
			Title: "Choose tools for a task",
			Description: "Before a complex task: which tools it needs, each required, recommended or optional. " +
				"List your MCP servers in context for an exact answer. Advice only.",
			Input: `{"type":"object","required":["user_query"],"properties":{` + toolInput + `}}`,
		}, func(ctx context.Context, s session, in Task) (Advice, error) {
			return s.Route(ctx, s.store, s.entry, in)
		}),
		scoring(r, tool.Spec{
			Name:        "systemone_recommend_skills",
			Title:       "Recommend skills",
			Description: "Which installed skills suit a task, best first, with their paths.", Idempotent: true,
			Input: `{"type":"object","required":["user_query"],"properties":{` + taskInput + `,"limit":{"type":"integer","minimum":1,"maximum":100}}}`,
		}, func(ctx context.Context, s session, in SkillQuestion) (SkillAdvice, error) {
			return s.RecommendSkills(ctx, in)
		}),
		scoring(r, tool.Spec{
			Name:        "systemone_analyze_task",
			Title:       "Analyze a task",
			Description: "Score the capabilities that a task needs, without choosing tools.", Idempotent: true,
			Input: `{"type":"object","required":["user_query"],"properties":{` + toolInput + `}}`,
		}, withSeen((*Router).Analyze)),
		scoring(r, tool.Spec{
			Name:        "systemone_check_tool_need",
			Title:       "Check the need for a tool",
			Description: "Whether a task needs one tool from the catalog.", Idempotent: true,
			Input: `{"type":"object","required":["user_query","tool_id"],"properties":{` + toolInput + `,"tool_id":{"type":"string"}}}`,
		}, withSeen((*Router).CheckTool)),
		handling(r, tool.Spec{
			Name:        "systemone_audit_execution",
			Title:       "Audit the tools used",
			Idempotent:  true,
			Description: "After a routed task: which recommended tools ran and which were missed. Omit executed_tools to read them from the ledger.",
			Input:       `{"type":"object","required":["task_id"],"properties":{` + doneInput + `}}`,
		}, func(ctx context.Context, s session, in Execution) (Audit, error) { return s.Audit(ctx, s.store, in) }),
		handling(r, tool.Spec{
			Name:        "systemone_evaluate_result",
			Title:       "Evaluate a finished task",
			Idempotent:  true,
			Description: "Measure a finished task. Success stays unknown unless the user reported an outcome.",
			Input: `{"type":"object","properties":{` + doneInput +
				`,"final_answer":{"type":"string"},"user_reported_outcome":{"type":"string","enum":["success","partial","failure","unknown"]}}}`,
		}, func(ctx context.Context, s session, in Result) (Evaluation, error) {
			return s.Evaluate(ctx, s.store, in)
		}),
		handling(r, tool.Spec{
			Name:        ListTool,
			Title:       "List tools and skills",
			Description: "List the tools or skills that routing knows, and why any is passed over.", Idempotent: true,
			Input: `{"type":"object","properties":{"type":{"type":"string","enum":["tools","skills","all"]},
				"availability":{"type":"string","enum":["all","builtin","available","unverified","disabled","unavailable"]}}}`,
		}, withSeen(func(r *Router, _ context.Context, q ListQuery, seen []SeenTool) (Listing, error) {
			return r.List(q, seen)
		})),
		handling(r, tool.Spec{
			Name:        "systemone_refresh_catalog",
			Title:       "Refresh the catalog",
			Description: "Read the agents' settings, the skills and the routing catalog again.", Idempotent: true,
		}, withSeen(func(r *Router, _ context.Context, _ struct{}, seen []SeenTool) (Inventory, error) {
			return r.Refresh(seen)
		})),
	}
}

type handler[In, Out any] = func(context.Context, session, In) (Out, error)

func handling[In, Out any](r routers, spec tool.Spec, handle handler[In, Out]) tool.Tool {
	spec.ReadOnly = true
	return tool.New(spec, func(ctx context.Context, call *tool.Call, in In) (out Out, err error) {
		router := r.local
		if call.Cwd == "" {
			router = r.blind
		}
		s := session{entry: call.Entry}
		if s.Router, err = router(); err != nil {
			return out, err
		}
		if s.store, err = store.Of(ctx, call.Gate); err != nil {
			return out, err
		}
		return handle(ctx, s, in)
	})
}

// scoring is handling for a tool that may send its task to an engine.
func scoring[In interface{ task() Task }, Out any](r routers, spec tool.Spec, handle handler[In, Out]) tool.Tool {
	spec.OpenWorld = true
	return tool.Sending(handling(r, spec, handle), func(in In) string {
		router, err := r.local()
		if err != nil {
			return ""
		}
		return router.SendsTo(in.task())
	})
}

func withSeen[In, Out any](method func(*Router, context.Context, In, []SeenTool) (Out, error)) handler[In, Out] {
	return func(ctx context.Context, s session, in In) (out Out, err error) {
		seen, err := Seen(ctx, s.store)
		if err != nil {
			return out, err
		}
		return method(s.Router, ctx, in, seen)
	}
}
