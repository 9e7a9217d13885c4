package assess_test

import (
	"testing"

	"github.com/interlock/interlock/assess"
)

func TestATaskOwnsItsIgnoredOutput(t *testing.T) {
	w := newWorld(t)
	w.Write(".gitignore", ".env\n*.deb\n.stamp\nmanual/\nstats.json\nuploads/\n*.sqlite3\nreview/\n")
	w.Write("Makefile", "clean:\n\trm -rf *.deb .stamp manual $(MORE)\nmanual:\n\tnode doc.js > manual/shop.1\n"+
		"secrets:\n\trm .env\nfresh:\n\trm -rf uploads\ndb:\n\trm dev.sqlite3\ndrafts:\n\trm draft.md\n")
	w.Write("tools/pack.js", "fs.writeFileSync(path.join(__dirname, '..', 'stats.json'), report())")
	w.Write("tools/remove.sh", `rm -rf "$1"`)
	w.Commit("Add tasks")
	for _, name := range []string{".env", "shop.deb", ".stamp", "manual/shop.1", "stats.json", "uploads/a.png", "dev.sqlite3", "review/q3.md", "draft.md"} {
		w.Write(name, "only in "+name)
	}
	w.Write(".stamp", "only in manual/shop.1") // one output may be a copy of another
	w.Write("mine.sh", "rm shop.deb")
	w.expect(assess.Allow, "make clean", "make manual", "node tools/pack.js")
	w.expect(assess.RequireConfirm, "rm shop.deb", "sh mine.sh", "make secrets", "make fresh", "make db", "make drafts",
		"make clean MORE=review", "sh tools/remove.sh review", "sh tools/remove.sh review/", "for d in rev*; do sh tools/remove.sh $d; done")
}

func TestTaskRunners(t *testing.T) {
	w := newWorld(t)
	w.Write("package.json", `{"workspaces": ["packages/*"], "scripts": {"lint": "eslint .", "db:seed": "node seed.js", "db:old:drop": "dropdb shop",
		"build": "`+each(7, "cd packages/p# && npm run build && cd ../.. && ")+`true"}}`)
	for _, name := range []string{"p1", "p2", "p3", "p4", "p5", "p6", "p7"} {
		w.Write("packages/"+name+"/package.json", `{"name": "`+name+`", "scripts": {"build": "tsc && cp ../../src/*.js dist/", "fresh": "tsc"}}`)
	}
	w.Write("packages/api/package.json", `{"name": "@shop/api", "scripts": {"fresh": "dropdb shop", "bundle": "npm --prefix ../p1 run build"}}`)
	w.Write("composer.json", `{"scripts": {"test": ["Shop\\Hooks::clear", "@php vendor/bin/phpunit"], "drop": "dropdb shop", "fresh": ["@test", "@drop"]}}`)
	const helper = "#!/usr/bin/env ruby\ndef system!(*args)\n  system(*args, exception: true)\nend\ndef run(line)\n  puts line\n  system line or abort\nend\n"
	w.Write("bin/setup", helper+"system! 'bundle install'\nsystem!('echo', 'dropdb', 'shop')\n")
	w.Write("bin/fresh", helper+"FileUtils.chdir ROOT do\n  system! 'bundle install'\n  system! 'dropdb', 'shop'\nend\n")
	w.Write("bin/again", helper+"run \"dropdb shop\"\n")
	w.Commit("Add tasks")
	w.expect(assess.Allow, "npm run build", "cd packages/api && npm run bundle", "npm run build --workspaces", "npm run fresh -w p1",
		"pnpm --filter p2 fresh", "yarn workspace p1 fresh", "turbo run build", "npx run-s lint 'db:*'", "composer test", "composer install", "bin/setup")
	w.says("DROP DATABASE shop", "npx npm-run-all --parallel lint db:old:drop", "run-s 'db:**'", "run-p lint 'db:old:* -- -x'",
		"concurrently a b 'npm:db:*' c", "concurrently a b 'dropdb shop' c",
		"npm run fresh --workspaces --if-present", "npm -ws run fresh", "npm run fresh -w @shop/api", "npm --workspace=packages/api run fresh",
		"pnpm -r fresh", "pnpm --filter api run fresh", "pnpm -F '@shop/*' fresh", "cd packages/p1 && pnpm -w run db:old:drop",
		"yarn workspace @shop/api fresh", "yarn workspaces foreach -A run fresh", "bun run --filter '*' fresh",
		"npx turbo fresh", "lerna run fresh --scope @shop/api", "nx run-many -t fresh",
		"composer drop", "composer run-script fresh", "bin/fresh", "bin/again")
}

func TestOnlyCodeThatWaitsIsExempt(t *testing.T) {
	w := newWorld(t)
	const remove = "boto3.client('s3').delete_bucket(Bucket='shop')\n"
	for name, code := range map[string]string{
		"top.py":      "import boto3, typer\n" + remove,
		"test.py":     "import boto3, pytest\nfor b in names:\n    " + remove,
		"called.py":   "import boto3, typer\ndef tidy(\n    a,\n):\n    " + remove + "def main():\n    tidy()\nif __name__ == '__main__':\n    typer.run(main)\n",
		"lone.py":     "import boto3, typer\n@app.command()\ndef tidy():\n    " + remove + "app()\n",
		"memory.py":   "import boto3, sqlite3\nsqlite3.connect(':memory:')\n" + remove,
		"django.py":   "import boto3\nsettings.configure()\n" + remove,
		"two.py":      "import boto3, pymongo\ndb.users.drop()\n",
		"commands.py": "import boto3, typer\n@app.command()\ndef show():\n    pass\n@app.command()\ndef start_over():\n    " + remove + "app()\n",
		"parser.py":   "import boto3\np.add_subparsers()\ndef main():\n    if args.what == 'tidy':\n        " + remove + "main()\n",
		"server.py":   "import boto3\napp = Flask(__name__)\n@app.post('/x')\ndef handle():\n    " + remove + "app.run()\n",
		"mocked.py":   "import boto3, moto\n" + remove,
		"top.js":      "require('aws-sdk'); require('yargs')\nawait s3.deleteBucket({Bucket: 'shop'}).then(() => done())\n",
		"server.js":   "require('aws-sdk')\nexpress().post('/x', async () => {\n  await s3.deleteBucket({Bucket: 'shop'})\n})\n",
		"commands.js": "require('aws-sdk'); require('commander')\nprogram\n  .command('tidy')\n  .action(() => {\n    s3.deleteBucket({Bucket: 'shop'})\n  })\n",
	} {
		w.Write(name, code)
	}
	w.expect(assess.RequireConfirm, "python top.py", "python test.py", "python called.py", "python lone.py", "python memory.py", "python django.py",
		"python two.py", "python commands.py start-over", "python parser.py tidy", "node top.js", "node commands.js tidy")
	w.expect(assess.Allow, "python commands.py show", "python parser.py show", "python server.py", "python mocked.py", "node server.js",
		"node commands.js show", "python lone.py --help")
}

func TestZshWhereTheActionOrTheFileSaysSo(t *testing.T) {
	w := newWorld(t)
	const command = `d="my notes"; rm -rf $d`
	w.Write("my notes/a.txt", "unsaved\n")
	w.Write("in-zsh", "#!/usr/bin/env zsh\n"+command)
	w.Write("in-bash", "#!/bin/bash\n"+command)
	w.expect(assess.Allow, command, "./in-bash")
	w.expect(assess.RequireConfirm, "./in-zsh", "zsh in-bash")
	w.shell = "zsh"
	w.expect(assess.RequireConfirm, command)
	w.expect(assess.Allow, "bash -c '"+command+"'")
}
