pack: kubernetes
about: Deleting workloads, data and clusters with kubectl, Helm, Argo CD, Flux and their kin.
unless: [--dry-run]

rules:
  - id: kubernetes.delete
    command: kubectl|oc|k|kubecolor delete
    unless: [delete po|pod|pods|po/*|pod/*|pods/*|job|jobs|job/*|job.batch/*|ev|event|events]
    message: would delete resources from whichever cluster is current, with any data that they hold ({what})
    instead: see what would go with --dry-run=server, and check kubectl config current-context
    examples:
      stop: ['kubectl delete namespace shop', 'kubectl -n shop delete pvc data-db-0', 'kubectl delete -f k8s/', 'oc delete project shop', 'kubectl delete deploy/web']
      allow: ['kubectl delete pod web-5d9 -n shop', 'kubectl delete ns shop --dry-run=client', 'kubectl rollout restart deploy/web', 'kubectl auth can-i delete ns']

  - id: kubernetes.delete-all
    command:
      - kubectl|oc|k|kubecolor delete --all|-A|--all-namespaces
      - kubectl|oc|k|kubecolor apply --prune|--force
      - kubectl|oc|k|kubecolor replace --force
      - kubectl|oc|k|kubecolor delete --force
      - kubectl|oc|k|kubecolor delete ... pvc/*|pv/*|ns/*|namespace/*|sts/*|statefulset/*|deploy/*|deployment/*|secret/*|svc/*|service/*|cm/*|configmap/*|crd/*|node/*|ingress/*
      - microk8s|minikube|k3s|k0s kubectl delete
    message: would delete or recreate resources in bulk, or by force ({what})
    instead: name the resources, or see what would go with --dry-run=server
    examples:
      stop: ['kubectl delete pods --all -n shop', 'kubectl apply --prune -l app=x -f .']
      allow: ['kubectl apply -f k8s/', 'kubectl get pods -A']

  - id: kubernetes.outage
    command:
      - kubectl|oc|k|kubecolor drain
      - oc adm drain
      - kubectl|oc|k|kubecolor scale --replicas=0
      - 'kubectl|oc|k|kubecolor patch -p=*"replicas":0*|-p=*"finalizers":null*|-p=*"finalizers":[]*|-p=*/finalizers*|--patch=*finalizers*'
      - kubectl|oc|k|kubecolor taint ... *:NoExecute
      - kubectl|oc|k|kubecolor create clusterrolebinding --clusterrole=cluster-admin
    message: would take workloads out of service, or hand out control of the cluster ({what})
    instead: check kubectl config current-context, and agree it with whoever runs the cluster
    examples:
      stop: ['kubectl drain node-1 --ignore-daemonsets', 'kubectl scale deploy web --replicas 0']
      allow: ['kubectl scale deploy web --replicas=3', 'kubectl uncordon node-1']

  - id: kubernetes.releases
    command:
      - helm uninstall|delete|del|un
      - helm upgrade|rollback --force|--force-replace
      - helmfile destroy|delete
      - argocd app|appset|proj|cluster delete|rm|delete-resource
      - argocd app sync --prune|--force|--replace
      - flux uninstall|delete
      - kapp|skaffold delete
      - kpt live destroy
      - tk delete|prune
      - kn service delete
      - istioctl|cilium|linkerd uninstall
      - velero backup|schedule|backup-location delete
      - velero delete|uninstall
    message: would remove a release and all that it installed ({what})
    instead: roll it back, or see what would go with --dry-run
    examples:
      stop: ['helm -n shop uninstall db', 'argocd app delete shop', 'flux uninstall --silent', 'velero backup delete --all']
      allow: ['helm upgrade --install web ./chart', 'helm uninstall db --dry-run', 'argocd app sync shop']

  - id: kubernetes.cluster
    command:
      - eksctl|kops delete
      - kubeadm|talosctl|k0s|microk8s reset
      - rke remove
      - k3s-uninstall.sh|k3s-agent-uninstall.sh|rke2-uninstall.sh
      - rosa delete
      - openshift-install destroy
      - minikube delete --all|--purge
      - k3d cluster delete --all|-a
      - kind delete clusters --all|-A
      - kubectl|oc|k config delete-cluster|delete-user
    message: would destroy a cluster, its nodes or the credentials for it ({what})
    instead: leave this to whoever runs the cluster
    examples:
      stop: ['eksctl delete cluster --name prod', 'kubeadm reset -f']
      allow: ['eksctl get cluster', 'kind delete cluster --name test']

  - id: kubernetes.change
    profile: strict
    command:
      - kubectl|oc|k|kubecolor apply|patch|replace|scale|delete|cordon|set|edit
      - kubectl|oc|k|kubecolor rollout undo|restart
      - helm install|upgrade|rollback
      - kind|minikube delete
      - k3d cluster delete
    message: would change a cluster ({what})
    instead: see the change first with kubectl diff
    examples:
      stop: ['kubectl apply -f k8s/']
      allow: ['kubectl diff -f k8s/']
