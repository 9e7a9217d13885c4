pack: cloud
about: Deleting resources, buckets and backups on AWS, Google Cloud, Azure and other clouds.
unless: [--dry-run|--dryrun|--generate-cli-skeleton|--what-if|-WhatIf, "!--no-dry-run"]

rules:
  - id: cloud.aws
    command:
      - aws * delete-*|batch-delete-*|terminate-*|deregister-*|purge-*|destroy-*|release-address|force-delete-*|admin-delete-*
      - aws kms schedule-key-deletion|disable-key
      - aws organizations close-account|leave-organization|remove-account-from-organization
      - aws ec2|rds stop-instances|stop-db-instance|stop-db-cluster
      - aws ec2 detach-volume --force
      - aws ec2 revoke-security-group-*
      - aws iam detach-*-policy|remove-user-from-group|remove-role-from-instance-profile|deactivate-mfa-device
      - aws rds|elasticache reboot-*|failover-*
      - aws lambda update-function-configuration --environment
      - aws s3api put-bucket-lifecycle*
      - aws dynamodb update-time-to-live
      - aws logs put-retention-policy
      - aws rds|docdb|neptune modify-* --no-deletion-protection
      - aws cloudformation deploy|update-termination-protection --no-enable-termination-protection
      - aws ecs update-service --desired-count=0
      - aws autoscaling * --desired-capacity=0|--max-size=0
      - aws route53 change-resource-record-sets --change-batch=*DELETE*
      - aws s3api put-bucket-versioning --versioning-configuration=*Suspended*
      - aws lambda put-function-concurrency --reserved-concurrent-executions=0
      - aws-nuke|cloud-nuke
      - eb terminate
    unless: ['* * help', '* delete-message|delete-message-batch|delete-tags|delete-change-set', '--endpoint-url=*//localhost:*|--endpoint-url=*//127.0.0.1:*']
    message: would delete or stop AWS resources in whichever account is current ({what})
    instead: check the account with aws sts get-caller-identity, and take a snapshot first
    examples:
      stop: ['aws ec2 terminate-instances --instance-ids i-1', 'aws --profile prod rds delete-db-instance --db-instance-identifier app', 'aws sqs purge-queue --queue-url u']
      allow: ['aws ec2 describe-instances', 'aws ec2 terminate-instances --dry-run --instance-ids i-1', 'aws --endpoint-url http://localhost:4566 dynamodb delete-table --table-name t']

  - id: cloud.gcp
    command:
      - gcloud ... delete|destroy|purge|bulk-delete|delete-*
      - gcloud services disable
      - gcloud compute instances stop|reset
      - gcloud ... clusters resize --num-nodes=0|--size=0
      - gcloud ... backups restore
      - gcloud sql import sql|bak
      - gcloud ... remove-iam-policy-binding
      - gcloud ... billing projects unlink
      - gcloud ... set-iam-policy
      - bq rm|truncate
      - bq load|query --replace
      - bq cp -f|--force
    unless: [help|config|components|topic, logging read, ... describe|read|call|list ... delete|destroy|purge|delete-*, functions|run deploy]
    message: would delete, stop or replace Google Cloud resources in whichever project is current ({what})
    instead: check the project with gcloud config list, and take a snapshot first
    examples:
      stop: ['gcloud projects delete shop', 'gcloud sql instances delete db --quiet', 'bq rm -r -f analytics']
      allow: ['gcloud compute instances list', 'gcloud run deploy web', 'bq ls']

  - id: cloud.azure
    command:
      - az ... delete|delete-*|purge
      - az deployment ... create --mode=Complete
      - az storage remove
      - az ad sp|app credential reset
      - az storage account keys renew
      - az acr run --cmd=*purge*
      - az vm|aks|webapp stop|deallocate|reimage
      - remove-az*
    unless: [config|find|extension|cache, ... show|list|create ... delete|delete-*|purge]
    message: would delete or stop Azure resources in whichever subscription is current ({what})
    instead: check the subscription with az account show, and list what it holds first
    examples:
      stop: ['az group delete -n prod --yes', 'az storage blob delete-batch -s uploads', 'az keyvault purge -n vault']
      allow: ['az group list', 'az deployment group create -g dev -f main.bicep']

  - id: cloud.other
    command:
      - doctl|hcloud|linode-cli|linode|vultr-cli|vultr|scw|oci|ibmcloud|openstack|civo|exo|upctl|yc ... delete|delete-*|*-delete|bulk-delete*|destroy|terminate|rebuild|rm
      - aliyun * Delete*
      - databricks ... delete|permanent-delete|destroy|rm
    unless: [help|config|context|auth]
    message: would delete cloud resources ({what})
    instead: take a snapshot first
    examples:
      stop: ['doctl compute droplet delete web -f', 'hcloud server delete db']
      allow: ['doctl compute droplet list']

  - id: cloud.storage
    command:
      - aws s3 rm|rb
      - aws s3 sync --delete
      - aws s3 mv --recursive
      - gsutil rm|rb
      - gsutil rsync -d
      - gcloud storage rm
      - gcloud storage rsync --delete-unmatched-destination-objects
      - azcopy remove|rm
      - azcopy sync --delete-destination
      - az storage blob sync --delete-destination
      - s3cmd|s5cmd|s4cmd del|rm|rb
      - s3cmd|s5cmd sync --delete-removed|--delete
      - mc|mcli rm|rb
      - mc|mcli mirror --remove
      - b2 rm|delete-*
      - b2 bucket|file delete
      - b2 sync --delete
      - hdfs|hadoop dfs|fs -rm|-rmr|-expunge
      - hdfs namenode -format
      - dvc gc|destroy
    unless: [rsync -n, '--endpoint-url=*//localhost:*|--endpoint-url=*//127.0.0.1:*']
    message: would delete stored objects, which have no trash unless the bucket keeps versions ({what})
    instead: see what would go with a dry run, or copy without deleting
    examples:
      stop: ['aws s3 rm s3://uploads --recursive', 'aws s3 sync . s3://site --delete', 'gsutil -m rm -r gs://backups', 'mc rb --force prod/data']
      allow: ['aws s3 sync dist s3://site', 'aws s3 rm s3://uploads --recursive --dryrun', 'gsutil rsync -n -d . gs://site']

  - id: cloud.backups
    command:
      - rclone sync|bisync|purge|delete|deletefile|cleanup|dedupe|move
      - restic|rustic forget|prune
      - restic key remove
      - borg|borgmatic delete|prune|compact|rdelete|repo-delete|recreate
      - kopia snapshot delete|expire
      - duplicity remove-*|cleanup
      - duplicacy prune
      - tarsnap -d|--nuke
    unless: [-n]
    message: would remove backups, or files that exist only at the destination ({what})
    instead: see what would go with --dry-run; rclone copy deletes nothing
    examples:
      stop: ['rclone sync empty/ drive:photos', 'restic -r /backup forget --keep-last 1 --prune', 'borg delete /backup/repo']
      allow: ['rclone copy docs drive:docs', 'rclone sync --dry-run docs drive:docs', 'restic snapshots']

  - id: cloud.expose
    command:
      - aws s3|s3api * --acl=public-read*
      - aws ec2 authorize-security-group-ingress --cidr=0.0.0.0/0
      - aws rds modify-db-instance --publicly-accessible
      - aws iam attach-*-policy --policy-arn=*/AdministratorAccess
      - gsutil iam|acl ch ... allUsers*|allAuthenticatedUsers*
      - gcloud storage ... add-iam-policy-binding --member=allUsers
      - gcloud projects add-iam-policy-binding --role=roles/owner
    message: would open a resource to everyone, or hand out full control ({what})
    instead: grant the least access that works, to a named party
    examples:
      stop: ['aws s3api put-bucket-acl --bucket data --acl public-read', 'gsutil iam ch allUsers:objectViewer gs://data']
      allow: ['aws s3 presign s3://data/report.pdf']

programs:
  - {command: [aws s3 cp|mv|sync, gsutil cp|mv|rsync, gcloud storage cp|mv|rsync, rclone copy|copyto|sync|move, s3cmd put|sync, mc cp, azcopy copy|cp],
     unless: ['... cp|mv|sync|rsync s3://*|gs://*'], sends: [before-last, stdin]}
  - {command: rclone rcat, sends: stdin}
  - {command: az storage blob|file upload, sends: [-f, --file, --source]}
  - {command: [aws s3 cp s3://*, gsutil|rclone cat, gcloud storage cat], output: fetched}
