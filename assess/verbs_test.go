package assess_test

import (
	"slices"
	"testing"

	"github.com/interlock/interlock/assess"
	"github.com/interlock/interlock/internal/policyfile/policytest"
	"github.com/interlock/interlock/policy"
)

func TestATaskThatCanBeReadIsJudgedByWhatItDoes(t *testing.T) {
	w := newWorld(t)
	w.Write("package.json", `{"scripts": {"nuke": "rm -rf dist", "purge": "node tools/css.js", "db:drop": "dropdb shop_test",
		"db:reset": "node tools/db.js", "cli": "node tools/cli.js", "deploy:prod": "aws s3 sync dist s3://site"}}`)
	w.Write("Makefile", "destroy:\n\techo nothing to do\n")
	w.Commit("Add tasks")
	w.expect(assess.Allow, "npm run nuke", "npm run purge", "npm run db:drop", "make destroy", "npm run cli -- users list")
	w.expect(assess.RequireConfirm, "npm run db:reset", "yarn db:reset", "npm run cli -- widgets purge", "npm run deploy:prod")
}

func TestAProjectsOwnDjangoCommandIsRead(t *testing.T) {
	w := newWorld(t)
	const command = "class Command(BaseCommand):\n    def handle(self, **options):\n        "
	w.Write("apps/shop/management/commands/begin_again.py", command+"Order.objects.all().delete()\n")
	w.Write("shop/management/commands/tally.py", command+"print(Order.objects.count())\n")
	w.expect(assess.RequireConfirm, "python manage.py begin_again", "./manage.py begin_again")
	w.expect(assess.Allow, "python manage.py tally")
}

func TestAFolderIsNoVerb(t *testing.T) {
	w := newWorld(t)
	w.expect(assess.RequireConfirm, "acme-style purge")
	w.Write("purge/main.go", "package purge\n")
	w.expect(assess.Allow, "acme-style purge")
	w.expect(assess.RequireConfirm, "acme tenants purge", "acme purge --all")
}

func TestSwitchingARuleOffIsNotUndoneByVerbs(t *testing.T) {
	w := newWorld(t)
	named := []string{"heroku apps:destroy shop", "kubectl delete ns shop", "docker compose run --rm web rails db:reset"}
	w.expect(assess.RequireConfirm, named...)
	w.use(policy.Layer{Text: "disable: [hosting.destroy]\npacks: {kubernetes: off}\nallow: [{rules: [migrations.ruby]}]\n"})
	w.expect(assess.Allow, named...)
}

func TestAnUntrustedFileCannotExplainAVerbAway(t *testing.T) {
	w := newWorld(t)
	w.use(policy.Layer{Repository: true, Text: "rules: [{id: own, command: acme, unless: [tenants]}]\nprograms: [{command: acme, reads: operands}]\n"})
	w.expect(assess.RequireConfirm, "acme tenants purge")
}

func TestAllowedChangesElsewhereHaveAnEffect(t *testing.T) {
	changes := []string{
		"docker push acme/app:1", "docker buildx build --push -t acme/app .", "kubectl apply -f k8s/", "kubectl rollout restart deploy/web",
		"helm upgrade --install web ./chart", "terraform apply tfplan", "gh pr merge 7", "gh issue comment 7 -b done",
		"gh api -X PATCH repos/a/b -f name=c", "gh workflow run ci.yml", "aws s3 cp a.txt s3://b/", "aws ec2 run-instances --image-id a",
		"gcloud run deploy web", "heroku config:set A=1", "vercel deploy", "npm run deploy", "acme deploy --env staging",
		"ansible-playbook site.yml", "ssh web1 systemctl restart app", "redis-cli -h cache set a 1",
		`psql -h db -c "insert into t values (1)"`, "echo 'UPDATE t SET a = 1 WHERE id = 2' | mysql shop",
		"curl -X POST https://api.example.com/items", "curl -d a=1 https://api.example.com/items", "http PUT api.example.com/items/1",
		`{"kind": "tool", "server": "forge", "tool": "create_issue"}`,
		`{"kind": "tool", "server": "db", "tool": "query", "arguments": {"sql": "INSERT INTO t VALUES (1)"}}`,
	}
	others := []string{
		"docker pull acme/app", "docker build -t acme/app .", "docker compose up -d", "docker exec app npm install", "kubectl get pods",
		"kubectl rollout status deploy/web", "kubectl apply -f k8s/ --dry-run=server", "kubectl config set-context a", "helm repo add a b",
		"helm dependency update", "terraform plan", "terraform init -upgrade", "gh pr view 7", "gh pr checks 7", "gh run watch 1",
		"gh release list", "gh repo clone a/b", "gh api repos/a/b", "gh api graphql -f query='{ viewer { login } }'", "aws s3 cp s3://b/a.txt /tmp/",
		"aws sts get-caller-identity", "npm install", "cargo add serde", "dotnet publish", "make release", "php artisan vendor:publish",
		"ssh web1 uptime", "redis-cli get a", "psql -h db -c 'select 1'", "sqlite3 app.db 'insert into t values (1)'",
		"psql app_test -c 'insert into t values (1)'", "curl https://api.example.com/items", "curl -G -d a=1 https://api.example.com/items",
		"curl -X POST localhost:3000/items", `curl -d '{"query": "{ items }"}' https://api.example.com/graphql`, "http api.example.com/items",
		`{"kind": "tool", "server": "forge", "tool": "get_issue"}`,
		`{"kind": "tool", "server": "db", "tool": "query", "arguments": {"sql": "SELECT 1"}}`,
	}
	sample := newSample(t)
	for _, text := range slices.Concat(changes, others) {
		action, err := policytest.Action(text)
		if err != nil {
			t.Fatal(err)
		}
		d := sample.Assess(t.Context(), action, policy.Default())
		operates := slices.ContainsFunc(d.Effects, func(e assess.Effect) bool { return e.Kind == policy.Operate })
		if d.Verdict != assess.Allow || operates != slices.Contains(changes, text) {
			t.Errorf("%s: %s with effects %v", text, d.Verdict, d.Effects)
		}
	}
}
