pack: http
about: Destructive calls to HTTP APIs on other machines.
# local-address stands for a request whose every address is on this machine.
unless: [... local-address]

rules:
  - id: http.delete
    command:
      - curl -X=DELETE|--request=DELETE
      - curl -H=X-HTTP-Method-Override:*DELETE
      - wget --method=DELETE
      - http|https|xh|xhs|curlie DELETE
      - invoke-restmethod|invoke-webrequest|irm|iwr -Method=DELETE
      - az rest --method=DELETE|-m=DELETE
    message: would send a DELETE to a remote API ({what})
    instead: look at the resource with a GET first, and check which environment the address belongs to
    examples:
      stop: ['curl -sX DELETE https://api.example.com/v1/volumes/7', 'http DELETE api.example.com/users/7', 'curl --request delete "$API/projects/1"']
      allow: ['curl -X DELETE http://localhost:3000/users/7', 'http DELETE :8000/users/7', 'curl https://api.example.com/users']

  - id: http.destructive-post
    command:
      - curl -d|--data*|--json|-X=POST|-X=PUT|--request=POST|--request=PUT
      - wget --post-data|--method=POST
      - http|https|xh|xhs|curlie POST|PUT
    regex: '(?s)\bmutation\b[^{]*\{(\s|\\n)*(\w+\s*:\s*)?\w*([dD]elete|[dD]estroy|[pP]urge|[wW]ipe)|(?i:://\S+[/:](delete|destroy|purge|wipe|terminate|truncate|drop|flush)([-_]?all)?([/? ]|$)|[?&]Action=(Delete|Terminate)|"(query|sql)\\?"\s*:\s*\\?"\s*(drop|truncate)\s)'
    message: would ask a remote API to delete something ({what})
    instead: query the resource first, and check which environment the address belongs to
    examples:
      stop: ['curl https://api.example.com/graphql -d ''{"query":"mutation { volumeDelete(id: 7) }"}''', 'curl -X POST https://api.example.com/v1/clusters/7/destroy']
      allow: ['curl https://api.example.com/graphql -d ''{"query":"{ volumes { id } }"}''', 'curl -X POST https://api.example.com/v1/items -d name=x']

  - id: http.change
    profile: strict
    command: [curl -X=PUT|-X=PATCH|-X=POST|--request=PUT|--request=PATCH|--request=POST|--data*|--json|-d, http|https|xh|xhs POST|PUT|PATCH]
    message: would change something through a remote API ({what})
    instead: try it against a local server
    examples:
      stop: ['curl -X PUT https://api.example.com/settings -d x=1']
      allow: ['curl -X PUT localhost:3000/settings -d x=1']
