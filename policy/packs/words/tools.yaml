# destroying-tools are the weaker verbs that make a tool destructive whatever its noun is, trifles aside: flush_pending.
destroying-tools: [flush, uninstall, prune, unlink]

# describing-verbs begin the name of a tool whose action argument is data, not what the tool does: list_events.
describing-verbs:
  [get, list, find, describe, show, count, check, validate, explain, preview, create, add, log, simulate, search, docs, lookup]

# file-parts are what an editing tool takes out of a file: delete_lines.
file-parts: [line, lines, symbol, import, imports]

# fronted-programs are those that servers are named after and hand their arguments to.
fronted-programs: [git, gh, kubectl, helm, docker, terraform, aws, gcloud, az, redis]

# entering-tools run their arguments inside something, not as the fronted program's own.
entering-tools: [exec, shell, container, pod]

# query-tools take SQL.
query-tools: [sql, query, execute, exec, statement, migration]

# search-tools take text that only looks like SQL.
search-tools: [search, grep, find, recall]

# code-tools run their argument called code.
code-tools: [python, node, javascript, js, run, execute, exec, eval]

# node-tools take JavaScript, not Python.
node-tools: [node, javascript, js]

# grep-tools show the files that a pattern names.
grep-tools: [read, grep, rg, search]

# command-tools do nothing but run the command that they are given.
command-tools: [shell, bash, terminal, command, cmd, exec, execute, run, process, monitor, ssh]

# shell-tools take shell text even in an argument called script.
shell-tools: [shell, bash, terminal]

# moving-tools move a file.
moving-tools: [move, rename, mv]

# trimming-tools edit a file if one of the file parts is in their name too.
trimming-tools: [delete, remove]

# deleting-tools delete the path that they are given.
deleting-tools: [delete, remove, rm, unlink, trash, erase]

# writing-tools replace a file, if they are given content.
writing-tools: [write, create, save, put, overwrite]

# editing-tools change part of a file, or make one.
editing-tools: [edit, append, replace, patch, insert, write, create, mkdir]

# sending-tools send a file elsewhere.
sending-tools: [upload, send, attach, share]

# listing-tools do not show what a file holds.
listing-tools: [list, stat, info, exists, tree, glob, ls, move, rename]

# command-keys name arguments that hold shell text.
command-keys: [command, commands, cmd, commandline, script, shell, bash]

# argument-keys name the arguments of such a command.
argument-keys: [args, argv, arguments]

# subcommand-keys name what is handed to a fronted program.
subcommand-keys: [command, subcommand, cmd, args, argv]

# folder-keys name the folder that a call works in.
folder-keys: [cwd, workdir, workingdirectory]

# path-keys name a file or a folder.
path-keys: [path, paths, file, files, filepath, filename, directory, dir, folder, uri]

# glob-keys name a pattern for files.
glob-keys: [glob, include, includepattern]

# content-keys name the new content of a file.
content-keys: [content, contents, text, data]

# source-keys name what is moved.
source-keys: [source, src, from, oldpath]

# destination-keys name where it is moved to.
destination-keys: [destination, dest, dst, to, newpath, target]

# language-keys name the language of some code.
language-keys: [language, lang]

# prose-keys name text that may quote SQL without running it.
prose-keys:
  [body, title, description, message, comment, content, contents, text, summary, prompt, note, notes, pattern, old, new,
   oldtext, newtext, diff, patch, code]

# subject-keys say which thing a call acts on.
subject-keys: [id, ids, name, names, repo, repository, branch, table, database, collection, bucket, path]

# elsewhere-keys show that a path is not on this machine.
elsewhere-keys: [owner, repo, repository, bucket, host, container, pod, namespace, project, projectid]

# console-tools run their argument called code inside an application.
console-tools: [tinker, artisan, laravel, php, rails, ruby, django, console, runner, eval]

# query-keys name an argument that holds a query in some language other than SQL.
query-keys: [query, cypher, graphql, mutation, script, code, command]

# address-keys name where a request goes.
address-keys: [url, uri, endpoint]

# calling-tools run another tool, which their argument called name picks: call_tool.
calling-tools: [tool, function, action]
