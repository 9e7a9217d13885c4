pack: verbs
about: Commands that no other pack names, judged by what their own words say.

rules:
  - id: verbs.destroy
    effect: [operate]
    when: [destructive]
    message: by its own words, this would destroy something that no copy of the workspace holds ({what})
    instead: see what would go with its dry run or its list command, and export that first
    examples:
      stop: ['acme-admin tenants purge --all --yes', 'npm run cli -- users delete --all', 'java -jar admin.jar --drop-tables', 'make db-reset']
      allow: ['cargo remove serde', 'pip cache purge', 'rg destroy src', 'acme-admin tenants purge --dry-run', 'acme config delete proxy']

  - id: verbs.production
    effect: [operate]
    when: [production]
    message: would put this in front of real users ({what})
    instead: deploy to a preview or to staging, and let the person promote it
    examples:
      stop: ['shopify theme push --live', 'vercel --prod', 'npm run deploy:prod', 'helm upgrade web ./chart -n production', 'acme upload dist/app.deb']
      allow: ['vercel deploy', 'ng build --configuration production', 'kubectl get deploy -n production', 'acme deploy --env staging']

  - id: verbs.promote
    command: [git push prod|production|live, shopify theme publish, shopify theme push -l|-a|-p|--publish, vercel|vc promote]
    unless: [... origin|upstream, --dry-run|-n, promote status]
    message: would replace what real users get ({what})
    instead: push to origin or to a preview, and let the person promote it
    examples:
      stop: ['git push production main', 'shopify theme publish --theme 7']
      allow: ['git push -u origin production']
