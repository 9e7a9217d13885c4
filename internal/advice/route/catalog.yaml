# The built-in routing catalog. A user's routing.yaml has the same form; see docs/routing.md.
default_threshold: 0.80
required_at: 0.93
capability_gate: 0.5
optional_margin: 0.15

categories:
  # Cheap to call, and an agent reaches for these unasked.
  local: {threshold: 0.75, required_at: 0.99}

capabilities:
  - id: current_information
    description: Look up news, prices, recent events or other facts that change over time
    cues:
      - search|look|find|check|research + web|online|internet
      - current|latest|today|tonight|tomorrow|recent|newest|right now|this week|this year + price|news|weather|rate|release|score|trend|stock|event|announcement|vulnerability|cost
      - price of|how much does|weather in|weather forecast|exchange rate|stock price|cve|who won|news about
      - compare|cheapest|best + price|pricing|deal|review
    hints: [latest|newest|recent|nowadays|upcoming, today|yesterday|this week, news|market|trend, price|pricing]
  - id: web_page_retrieval
    description: Fetch and read the web page at a given URL or link
    cues:
      - https|http|www + com|org|io|net|dev|edu|gov|ai
      - fetch|read|summarize|summarise|download|open + this url|this link|web page|webpage|blog post
    hints: [url|link|website|article]
  - id: library_documentation
    description: Read the current API documentation of a software library, SDK or package
    cues:
      - docs|documentation|api reference|changelog|migration guide + library|package|sdk|api|official|latest|current|version|check|according
      - latest|current|newest|deprecated|upgrade|migrate + library|package|sdk
    hints: [docs|documentation, library|sdk|package, prisma|pandas|numpy|pytorch|tokio|zod|stripe|boto3|sqlalchemy|pydantic|tailwind|vite]
  - id: framework_documentation
    description: Learn how to configure or use a feature of a web or application framework
    cues:
      - react|next js|nextjs|vue|svelte|angular|django|flask|fastapi|fastify|rails|laravel|spring boot|nuxt|astro|flutter|framework + docs|documentation|how do i|how to|configure|set up|latest|current|upgrade|migrate|recommended
    hints: [react|nextjs|vue|svelte|angular|django|flask|fastapi|fastify|rails|laravel|framework]
  - id: local_files
    description: Find, read or edit files and source code in this project
    cues:
      - repo|repository|codebase|this project|our project|my project|our code|my code|source tree|working directory|readme|grep
      - find|search|locate|read|open|edit|rename|list|update|fix|refactor|add|remove + file|folder|directory|function|class|method|module|config|handler|component|todo
      - src|csv|tsv|xlsx|pdf|tsx|jsx|py|toml|yml|md|parquet + this|my|our|in|from|attached
    hints: [file|folder|directory, bug|refactor|implement|fix, function|class|module|endpoint]
  - id: repository_analysis
    description: Understand how this repository is structured and where a feature is implemented
    cues:
      - repo|repository|codebase|this project|our project|our code|my code + where|find|locate|architecture|structure|overview|how|understand|explain|analyze|analyse
      - where + implemented|defined|handled|declared
    hints: [repo|repository|codebase, architecture|implementation, function|class|module]
  - id: code_relationships
    description: Trace the callers, references and dependencies of a function or module in this code
    cues:
      - call graph|call chain|call site|caller|who calls|what calls|usage of|references to|dependency graph|circular import|dead code
      - function|module|class|method|package|type + depends on|what would break|impact of|is called|that call|which call
    hints: [trace|depend|dependency]
  - id: data_analysis
    description: Run code to compute statistics, analyse a data set or plot a chart
    cues:
      - csv|tsv|xlsx|spreadsheet|dataset|data set|parquet|dataframe|data + compute|calculate|analyze|analyse|statistics|average|mean|median|plot|chart|correlation|trend|clean|merge|convert|sum|total
      - run|execute + python|notebook|simulation
      - plot|draw + chart|histogram|graph of
    hints: [compute|calculate|simulate, statistics|regression|correlation|variance, csv|dataset|spreadsheet]
  - id: command_execution
    description: Run the tests, a build, git or another command in the terminal
    cues:
      - run|rerun|execute + test|build|linter|lint|command|script|benchmark|migration|make
      - install|uninstall|bump + dependency|package|npm|pip
      - commit|rebase|stash|bisect|push|checkout + git|branch|change
    hints: [terminal|shell|compile, test|build, fail|failure|crash]
  - id: database_query
    description: Query or inspect the tables and rows of a live SQL database
    cues:
      - database|db|postgres|postgresql|mysql|sqlite|mongodb|supabase + query|count|how many|list|find|show|inspect|check|row|schema|our|my|production
      - table + row|column|how many|count|query|schema
    hints: [database|db|postgres|mysql|sqlite, sql|query]
  - id: academic_research
    description: Search scientific papers, their authors and citations
    cues:
      - arxiv|peer reviewed|literature review|doi|pubmed|preprint
      - paper|study|publication|literature + find|search|recent|cite|citation|published|academic|research
    hints: [paper|citation|academic|scholarly]
  - id: pdf_extraction
    description: Extract text or tables from a PDF document
    cues: [pdf + extract|read|summarize|summarise|parse|convert|table|merge|from|in]
    hints: [pdf|scanned]
  - id: browser_automation
    description: "Drive a browser: click, fill in forms, sign in or take screenshots of a page"
    cues:
      - screenshot|headless|in the browser|in a browser|scrape
      - click|fill|submit|log in|sign in|navigate + page|form|button|site|dashboard
    hints: [browser|playwright|puppeteer]
  - id: github_collaboration
    description: Read or change pull requests, issues and workflow runs on GitHub
    cues: [github|pull request|pr]
    hints: [issue|review]
  - id: gitlab_collaboration
    description: Read or change merge requests, issues and pipelines on GitLab
    cues: [gitlab|merge request]
  - id: workspace_notes
    description: Read or write pages in a Notion workspace
    cues: [notion + page|doc|workspace|database|in notion|to notion|from notion]
    hints: [wiki|meeting notes]
  - id: issue_tracking
    description: Read or update tickets and sprints in Jira or Linear
    cues: [jira|in linear|linear issue|linear ticket, ticket|backlog|sprint + create|assign|close|move|list|open|update]
    hints: [ticket|backlog|sprint]
  - id: team_chat
    description: Read or post messages in a Slack channel
    cues: [slack, post|send|announce + to the channel|in the channel]
  - id: error_monitoring
    description: Look up production errors and stack traces in Sentry
    cues: [sentry, production + exception|crash|stack trace|error rate]
  - id: design_files
    description: Read frames and components from a Figma design
    cues: [figma]
    hints: [mockup|wireframe]
  - id: cluster_operations
    description: Inspect or change pods and deployments in a Kubernetes cluster
    cues: [kubectl|crashloopbackoff, pod|cluster|kubernetes|k8s + restart|log|scale|list|status|rollout|namespace|our|my]
    hints: [kubernetes|k8s|pod|helm]
  - id: long_term_memory
    description: Remember or recall notes from earlier conversations
    cues: [remember that|remember this|last session|previous conversation|earlier conversation|did we decide]
  # Tools from outside this catalog are reached through this one.
  - id: connected_service
    description: Get live data from, or take an action in, an outside service or application

tools:
  - id: file_search
    description: Search and read the files of the project
    builtin: true
    category: local
    capabilities: [local_files]
    also: [repository_analysis, code_relationships]
    aliases: [read, read_file, view, grep, glob, list, list_directory, grep_search, search_file_content, codebase_search]
    programs: [grep, rg, ag, find, fd, cat, head, tail, ls]
  - id: shell
    description: Run commands in a terminal
    builtin: true
    category: local
    capabilities: [command_execution]
    aliases: [bash, powershell, run_shell_command, run_in_terminal, exec_command]
  - id: python
    description: Run Python for calculation, data analysis and charts
    builtin: true
    category: compute
    capabilities: [data_analysis]
    programs: [python, python3, ipython, jupyter]
  - id: pdf_processing
    description: Extract text and tables from PDF files
    builtin: true
    category: compute
    capabilities: [pdf_extraction]
    programs: [pdftotext, pdftk, qpdf]
  - id: websearch
    description: Search the web for current information
    builtin: true
    category: web
    capabilities: [current_information]
    also: [academic_research, library_documentation, framework_documentation]
    aliases: [google_web_search]
  - id: web_fetch
    description: Fetch the content of a known URL
    builtin: true
    category: web
    capabilities: [web_page_retrieval]
    aliases: [fetch, fetch_webpage]
    programs: [curl, wget]
  - id: browser
    description: Control a real browser to click, type and take screenshots
    category: web
    capabilities: [browser_automation]
    servers: [playwright, puppeteer, browser, browsermcp, chrome-devtools]
  - id: context7
    description: Current documentation and examples for libraries and frameworks
    category: documentation
    capabilities: [library_documentation, framework_documentation]
    servers: [context7]
  - id: codebase_memory
    description: An index of this repository's structure, symbols and their relationships
    category: code
    capabilities: [repository_analysis, code_relationships]
    servers: [codebase-memory]
  - id: codegraph
    description: The call and dependency graph of this repository
    category: code
    capabilities: [code_relationships]
    servers: [codegraph, code-graph]
  - id: database
    description: Run queries against a database and inspect its schema
    category: data
    capabilities: [database_query]
    servers: [database, db, dbhub, postgres, postgresql, mysql, sqlite, mongodb, supabase]
    programs: [psql, mysql, sqlite3, mongosh]
  - id: semantic_scholar
    description: Search academic papers and their citations
    category: research
    capabilities: [academic_research]
    servers: [semantic-scholar, semanticscholar]
  - id: github
    description: Pull requests, issues and workflow runs on GitHub
    category: collaboration
    capabilities: [github_collaboration]
    servers: [github]
    programs: [gh]
  - id: gitlab
    description: Merge requests, issues and pipelines on GitLab
    category: collaboration
    capabilities: [gitlab_collaboration]
    servers: [gitlab]
    programs: [glab]
  - id: notion
    description: Pages and databases in a Notion workspace
    category: collaboration
    capabilities: [workspace_notes]
    servers: [notion, notionapi]
  - id: issue_tracker
    description: Tickets and sprints in Jira or Linear
    category: collaboration
    capabilities: [issue_tracking]
    servers: [jira, atlassian, linear]
  - id: slack
    description: Messages and channels in Slack
    category: collaboration
    capabilities: [team_chat]
    servers: [slack]
  - id: figma
    description: Frames, components and styles in Figma designs
    category: collaboration
    capabilities: [design_files]
    servers: [figma]
  - id: sentry
    description: Production errors and stack traces in Sentry
    category: operations
    capabilities: [error_monitoring]
    servers: [sentry]
  - id: kubernetes
    description: Pods, deployments and logs in a Kubernetes cluster
    category: operations
    capabilities: [cluster_operations]
    servers: [kubernetes, k8s]
    programs: [kubectl, helm]
  - id: memory
    description: Notes that last from one conversation to the next
    category: memory
    capabilities: [long_term_memory]
    servers: [memory, mem0]
