pack: hosting
about: Deleting apps, databases and settings on hosting platforms.
unless: [--dry-run|-h]

rules:
  - id: hosting.destroy
    command:
      - heroku destroy|*:destroy|pg:reset|pg:backups:restore|pg:backups:delete|pg:copy|pg:push|addons:remove|domains:clear
      - vercel|vc remove|rm
      - vercel|vc project|projects|domains|dns|blob|alias|certs|integration-resource ... rm|remove|del
      - netlify|netlify-cli|ntl sites:delete|blobs:delete
      - fly|flyctl destroy
      - fly|flyctl * destroy|delete|rm|remove
      - railway delete|down
      - railway volume|environment|project|service delete|rm|remove
      - wrangler delete
      - wrangler d1|r2|kv|kv:*|pages|queues|vectorize|hyperdrive|workflows ... delete|purge
      - wrangler d1 time-travel restore
      - firebase|firebase-tools *:delete|database:remove|database:set|hosting:disable|functions:secrets:destroy|ext:uninstall
      - supabase projects|branches|functions delete
      - supabase storage rm
      - neon|neonctl * delete|reset|restore
      - pscale|atlas|render|koyeb|upstash|xata|fauna|northflank * delete
      - turso db|group destroy
      - dokku *:destroy
      - kamal remove
      - kamal accessory|app remove
      - cf delete|delete-*|purge-*
      - platform|upsun *:delete
      - terminus site:delete|env:wipe|multidev:delete
      - modal volume|secret|environment delete|rm
      - sanity dataset delete
      - shopify theme delete
      - surge teardown
      - stripe ... delete|cancel --live
    unless: [--local, "!--remote", channel|hosting:channel:delete]
    message: would delete a hosted app, database or volume, often with its backups ({what})
    instead: take a backup that lives elsewhere, and leave deleting to the owner
    examples:
      stop: ['heroku pg:reset DATABASE -a shop --confirm shop', 'vercel rm shop --yes', 'fly volumes destroy vol_1', 'railway volume delete -v data',
        'wrangler d1 delete app', 'firebase firestore:delete --all-collections', 'turso db destroy app', 'neonctl projects delete p1']
      allow: ['heroku logs --tail', 'vercel deploy', 'fly status', 'wrangler kv key delete k --local']

  - id: hosting.settings
    command:
      - heroku config:unset|config:remove|maintenance:on|ps:stop|ps:kill|addons:detach|apps:transfer|apps:leave
      - heroku domains:remove|access:remove|members:remove|certs:remove|drains:remove|keys:clear
      - heroku ps:scale|scale ... *=0
      - vercel|vc env rm|remove
      - netlify|netlify-cli|ntl env:unset|env:delete
      - netlify|netlify-cli|ntl env:import --replace-existing|-r
      - fly|flyctl|supabase secrets unset
      - fly|flyctl scale count 0
      - fly|flyctl postgres|pg detach
      - wrangler secret delete
    message: would remove a live app's settings, or take it offline ({what})
    instead: note the current value first
    examples:
      stop: ['heroku config:unset DATABASE_URL', 'vercel env rm API_KEY production', 'fly scale count 0']
      allow: ['vercel env ls', 'fly scale count 2']

  - id: hosting.deploy
    profile: strict
    command:
      - vercel|vc|netlify|netlify-cli|ntl --prod
      - fly|flyctl|wrangler|firebase|kamal deploy|publish
      - railway up
      - gcloud app|run|functions deploy
      - supabase db push
    message: would deploy to a live service ({what})
    instead: deploy a preview
    examples:
      stop: ['vercel --prod']
      allow: ['vercel']
