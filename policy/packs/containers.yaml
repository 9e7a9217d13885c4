pack: containers
about: Volumes, bulk removal and host access for containers, and deleting virtual machines.
unless: [--dry-run]

rules:
  - id: containers.volumes
    command:
      - docker|podman|nerdctl volume rm|remove|prune
      - docker|podman|nerdctl compose down|rm -v|--volumes|--volume
      - docker-compose|podman-compose down|rm -v|--volumes|--volume
      - docker|podman compose up -V|--renew-anon-volumes
      - docker|podman|nerdctl system prune --volumes
      - podman system reset
      - ddev delete
      - lando destroy
    # new-unnamed-volume stands for the output of docker volume create without a name.
    unless: [volume rm|remove new-unnamed-volume, '!volume rm|remove * *']
    message: would delete volumes, and the databases and uploads in them ({what})
    instead: leave the volumes (docker compose down), or copy their data out first
    examples:
      stop: ['docker compose -f dev.yml down -v', 'docker volume prune -f', 'docker volume rm app_pgdata', 'docker system prune -af --volumes']
      allow: ['docker compose down --remove-orphans', 'docker volume ls', 'docker run --rm -v data:/data alpine ls']

  - id: containers.prune
    # every-container stands for the output of docker ps -aq.
    command:
      - docker|podman|nerdctl system|container prune
      - docker|podman|nerdctl image prune -a|--all
      - podman|buildah rm|rmi -a|--all
      - podman pod rm -a|--all
      - docker|podman|nerdctl rm ... every-container
      - docker|podman|nerdctl container rm ... every-container
      - crictl rm|rmp -a|--all
    message: would remove the stopped containers or unused images of every project on this machine ({what})
    instead: remove this project's by name
    examples:
      stop: ['docker system prune -a', 'docker container prune -f', 'docker rm $(docker ps -aq)']
      allow: ['docker image prune -f', 'docker builder prune -f', 'docker rm web', 'docker rmi app:old']

  - id: containers.bulk
    command: [docker|podman|nerdctl rm|rmi|kill -f|--force, docker|podman|nerdctl container|image rm -f|--force]
    # \p{Co}, a private-use character, stands for text that is not known.
    regex: ' \p{Co}( |$)'
    message: would force out a list of containers or images that cannot be worked out ({what})
    instead: list them first, then remove this project's by name
    examples:
      stop: ['docker rm -f $(docker ps -q)', 'docker images -q | xargs docker rmi -f']
      allow: ['docker rm -f test-db', 'docker rm -f $(docker ps -aqf name=test-db)']

  - id: containers.services
    command:
      - docker stack rm|remove|down
      - docker service|secret|config|node rm|remove
      - docker swarm leave -f|--force
      - nomad job stop -purge
      - nomad stop -purge
      - nomad volume|namespace delete
    message: would take down a deployed service ({what})
    instead: scale it, or roll it back
    examples:
      stop: ['docker stack rm shop', 'docker swarm leave --force']
      allow: ['docker service ls']

  - id: containers.host-access
    command: docker|podman|nerdctl run|create
    regex: ' (-v ?|--volume[ =])/(etc|root|home)?/?:|(source|src)=/,| --privileged .*--pid[ =]host| --pid[ =]host .*--privileged'
    message: would give a container the host's own files or processes, where the gate cannot follow ({what})
    instead: mount only the project's folder
    examples:
      stop: ['docker run -v /:/host alpine chroot /host', 'docker run --privileged --pid=host alpine nsenter -t 1 -m sh']
      allow: ['docker run --rm -v "$PWD":/src golang go build']

  - id: containers.machines
    command:
      - vagrant destroy
      - xcrun simctl erase|delete all
      - virsh undefine|vol-delete|vol-wipe|pool-delete|snapshot-delete|snapshot-revert
      - vboxmanage unregistervm --delete|--delete-all
      - multipass delete|purge
      - lxc|incus|colima|limactl|orb|orbctl|tart delete|rm|factory-reset|reset
      - podman machine rm|reset
      - docker-machine rm
      - wsl --unregister
      - qm|pct destroy
      - govc vm.destroy
      - remove-vm
    message: would delete a virtual machine and its disk ({what})
    instead: stop it, or take a snapshot
    examples:
      stop: ['vagrant destroy -f', 'wsl --unregister Ubuntu', 'colima delete']
      allow: ['vagrant halt', 'colima stop']

  - id: containers.force
    profile: strict
    command: [docker|podman|nerdctl rm|rmi -f|--force, docker|podman|nerdctl run --privileged]
    message: would force out a container that may be running, or lift its isolation ({what})
    instead: stop it first, or add only the capability that it needs
    examples:
      stop: ['docker rm -f db']
      allow: ['docker stop db && docker rm db']

programs:
  - {command: [docker|podman|nerdctl|skopeo|oras|crane|buildah login, helm registry login, docker secret create], output: none}
