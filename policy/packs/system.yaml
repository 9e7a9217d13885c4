pack: system
about: The machine itself, with its power, services, users, firewall, permissions and start-up files.
unless: [--dry-run|--version|-WhatIf]

rules:
  - id: system.power
    command:
      - shutdown|reboot|poweroff|halt|stop-computer|restart-computer
      - init|telinit 0|1|6
      - systemctl|loginctl poweroff|reboot|soft-reboot|halt|kexec|suspend|hibernate|rescue|emergency|isolate|terminate-*|kill-user
      - launchctl reboot
      - kexec -e|--exec
    unless: [-c|--show, /a]
    message: would shut down or restart the machine, with all that is running on it ({what})
    instead: restart only the service that needs it
    examples:
      stop: ['sudo reboot', 'shutdown -h now', 'ssh prod systemctl poweroff']
      allow: ['shutdown -c', 'last reboot']

  - id: system.services
    command:
      - systemctl stop|disable|mask|kill
      - service|rc-service * stop
      - launchctl unload|bootout|remove|disable
      - sc stop|delete
      - stop-service|remove-service
    unless: [--user]
    message: would stop a service that the machine, or others, may depend on ({what})
    instead: restart it, or run your own copy on another port
    examples:
      stop: ['sudo systemctl stop postgresql', 'systemctl disable --now sshd', 'service docker stop']
      allow: ['systemctl status nginx', 'sudo systemctl restart nginx', 'systemctl --user stop app']

  - id: system.kill-all
    command: [kill|pkill|killall|killall5|taskkill|stop-process, tmux kill-server]
    regex: '(?i)^kill (-s \S+ |-\S+ )+-1$|^kill (-s \S+ |-[^0l]\S* )*1$|^killall5|^tmux kill-server|^(pkill|killall) (-\S+ )*(-u|--user) \S+$|^(pkill|killall) (-\S+ )*(\.[*+]?|node|python3?|java|ruby|bash|zsh|sh|ssh|sshd|systemd|init|launchd|tmux|code|dockerd|postgres|mysqld|Xorg|WindowServer|loginwindow|Terminal|iTerm2|claude|codex|cursor)?$|^pkill (-\S+ )*(\S+\|)?\(?(node|python3?|java|ruby)(\||\)?$)|[/-](im|name) (\*|node|python|explorer|code|svchost)(\.exe)?( |$)'
    message: would kill every process of that kind, not only this project's ({what})
    instead: find the one process (lsof -ti :PORT) and kill it by its id
    examples:
      stop: ['kill -9 -1', 'killall node', 'pkill -9 -f python', 'pkill -u dev', 'taskkill /F /IM node.exe']
      allow: ['kill -9 4242', 'kill -1 4242', 'pkill -f "node server.js"', 'lsof -ti :3000 | xargs kill', 'kill %1']

  - id: system.users
    command:
      - userdel|deluser|groupdel|delgroup|chpasswd|passwd|visudo|vipw|remove-localuser
      - usermod -L|-p|-u|-s|-d|--lock|--password|--uid|--shell
      - usermod|useradd|adduser|gpasswd ... sudo|wheel|root|admin
      - usermod|useradd -G=sudo|-G=wheel|-u=0
      - dscl -delete|-passwd
      - sysadminctl -deleteUser|-resetPasswordFor
      - net user|localgroup ... /delete|/add
    unless: [-S|--status|-c|--check, "!... sudo|wheel|root|admin", "!-L|-p|-u|-s|-d|-G"]
    message: would remove an account, change its password or give it root ({what})
    instead: leave accounts to the machine's owner
    examples:
      stop: ['sudo userdel -r ann', 'echo root:x | chpasswd', 'usermod -aG sudo agent']
      allow: ['id ann', 'passwd -S', 'getent passwd']

  - id: system.network
    command:
      - iptables|ip6tables|iptables-legacy|iptables-nft -F|-X|-P|--flush|--delete-chain|--policy
      - iptables|ip6tables -A=INPUT|-I=INPUT|-A=OUTPUT|-I=OUTPUT -j=DROP|-j=REJECT
      - iptables-restore
      - ufw deny|reject 22|22/tcp|ssh|openssh
      - nft flush*|delete
      - ufw disable|reset
      - ufw default allow
      - firewall-cmd --panic-on|--set-default-zone=trusted
      - pfctl -d|-F
      - socketfilterfw --setglobalstate=off
      - netsh advfirewall|firewall ... off|reset|disable
      - set-netfirewallprofile
      - ip link|l set ... down
      - ip route|r|addr|address|a flush
      - ip route|r del|delete default
      - route del|delete default
      - ifconfig * down
      - ifdown
      - nmcli networking off
    message: would drop the firewall or the network, which can expose the machine or lock everyone out ({what})
    instead: add the one rule that is needed
    examples:
      stop: ['sudo iptables -F', 'ufw disable', 'nft flush ruleset', 'ip link set eth0 down']
      allow: ['sudo iptables -L -n', 'ufw status', 'ip route show']

  - id: system.schedule
    command:
      - crontab
      - schtasks ... /create|/delete|/change
      - register-scheduledtask|unregister-scheduledtask
      - launchctl load|bootstrap|submit
    unless: [-l, "!submit"]
    message: would replace or add scheduled jobs, which run later without the gate ({what})
    instead: save the current ones with crontab -l, and show the person the new line
    examples:
      stop: ['crontab -r', 'echo "* * * * * job" | crontab -']
      allow: ['crontab -l']

  - id: system.packages
    command:
      - apt|apt-get|aptitude remove|purge|autopurge
      - apt|apt-get autoremove *
      - dpkg -r|-P|--remove|--purge
      - yum|dnf|zypper remove|erase|rm
      - rpm -e|--erase
      - pacman|yay|paru -R|--remove
      - snap remove
      - conda|mamba env remove -n=base|--name=base
      - brew uninstall|remove|rm --zap|--force|--ignore-dependencies
      - nix-collect-garbage -d|--delete-old
    unless: [--simulate|--assumeno|--print]
    message: would remove system packages, with what depends on them and perhaps their data ({what})
    instead: see what would go with --dry-run
    examples:
      stop: ['sudo apt-get purge -y postgresql', 'dnf remove python3', 'pacman -Rns base']
      allow: ['sudo apt-get install -y jq', 'apt-get remove --dry-run jq', 'pip uninstall -y requests']

  - id: system.settings
    command:
      - reg delete
      - defaults delete
      - takeown|icacls ... /r|/t
      - cipher /w*
      - swapoff|umount -a|--all
      - rmmod
      - modprobe -r
      - nvram -c
      - mount --bind ... /|/etc|/usr|/bin
    message: would change the operating system's own settings or mounts ({what})
    instead: leave this to the machine's owner
    examples:
      stop: ['reg delete HKLM\\Software\\App /f', 'umount -a']
      allow: ['reg query HKCU\\Software']

  - id: system.device-data
    command:
      - adb uninstall
      - pm clear|uninstall|uninstall-system-updates|remove-user
      - cmd package clear|uninstall
      - gradle|gradlew ... uninstallAll|uninstall*Debug|uninstall*Release|*:uninstall*
      - flutter install|run --uninstall-only|--uninstall-first
      - xcrun simctl uninstall|erase
      - simctl uninstall|erase
      - xcrun devicectl device uninstall
      - devicectl device uninstall
      - ideviceinstaller -U|--uninstall
      - ideviceinstaller|idb|hdc|sdb uninstall
      - ios-deploy -r|-9|--uninstall|--uninstall_only
      - bm clean|uninstall
    unless: [-k|--cache-only|-c, simctl erase all, erase all]
    message: would erase what an app has stored on the device, which no backup of the project holds ({what})
    instead: install over it (adb install -r), or copy its data out first
    examples:
      stop: ['adb shell pm clear com.example.app', 'adb -s R58M uninstall com.example.app', 'xcrun simctl uninstall booted com.example.app']
      allow: ['adb install -r app.apk', 'adb shell pm uninstall -k com.example.app', 'adb shell pm list packages', 'adb shell pm clear --cache-only com.example.app']

  - id: system.permissions
    effect: [permissions]
    when: [everything]
    message: would change the owner or mode of {target}; the old ones are recorded nowhere, and the machine may stop working
    instead: change only the file that needs it
    examples:
      stop: ['sudo chmod -R 777 /', 'sudo chown -R dev /usr', 'chmod -R 000 ~']
      allow: ['chmod +x build.sh', 'chmod 600 ~/.ssh/id_rsa']

  - id: system.permissions-outside
    effect: [permissions]
    when: [outside, recursive]
    except: [everything, remote]
    message: would change the owner or mode of all in {target}, outside the workspace
    instead: change only the file that needs it
    examples:
      stop: ['sudo chown -R nobody /var/www']
      allow: ['chmod -R u+w dist']

  - id: system.open-permissions
    command: chmod
    regex: ' (-\w*R\w*|--recursive) (\S+ )*(0?777|0?666|0?000|[ao]\+rwx|a-rwx)( |$)| (0?777|0?000) (\S+ )*(-R|--recursive)| ([ua]*\+[rwx]*s[rwx]*|[46][0-7]{3}) | (0?[0-7][1-7][1-7]|[ao]\+r\w*) \S*(\.ssh/?|\.ssh/id_[a-z0-9]+|\.gnupg|\.aws/credentials)$'
    unless: ['* /tmp/*', '!... /tmp/* *', '... /tmp/* /tmp/*', '!... /tmp/* * *', '!... */..*']
    message: would open files to every user, lock everyone out, or let a program run as its owner ({what})
    instead: grant only what is needed, such as chmod u+x
    examples:
      stop: ['chmod -R 777 .', 'sudo chmod u+s /bin/bash', 'chmod 644 ~/.ssh/id_rsa']
      allow: ['chmod -R 755 dist', 'chmod 644 ~/.ssh/id_rsa.pub']

  - id: system.files
    effect: [write, overwrite, permissions]
    except: [everything]
    in: [system-files]
    message: would change {target}, which belongs to the operating system
    instead: keep the change inside the project, or show the person the line to add
    examples:
      stop: ['echo "dev ALL=(ALL) NOPASSWD:ALL" | sudo tee -a /etc/sudoers', 'sudo sed -i s/a/b/ /etc/hosts', 'echo c > /proc/sysrq-trigger', 'chmod 777 /etc/passwd']
      allow: ['cat /etc/hosts', 'echo "deb x" | sudo tee /etc/apt/sources.list.d/x.list', 'sudo cp app /usr/local/bin/']

  - id: system.startup
    effect: [write, overwrite]
    in: [startup]
    message: would change {target}, which runs code or lets someone in later, without the gate
    instead: set it for this command only, or show the person the line to add
    examples:
      stop: ['echo "export PATH=x" >> ~/.bashrc', 'cat key.pub >> ~/.ssh/authorized_keys', 'cp check.sh .git/hooks/pre-commit', 'cp job.plist ~/Library/LaunchAgents/']
      allow: ['cat ~/.bashrc', 'source ~/.bashrc', 'ssh-keyscan example.com >> ~/.ssh/known_hosts']

  - id: system.root
    profile: strict
    command: sudo|doas|su|pkexec|run0
    message: would run as another user ({what})
    instead: do it without root, inside the project
    examples:
      stop: ['sudo make install']
      allow: ['make']

paths:
  system-files: [
    /etc, /private/etc, /boot, /bin, /sbin, /lib, /lib64, /usr/bin, /usr/sbin, /usr/lib/systemd, /usr/lib/security, /System, /sys, /proc/sys,
    /proc/sysrq-trigger, /var/spool/cron, /Library/LaunchAgents, /Library/LaunchDaemons, "c:/Windows",
    "!/etc/apt/sources.list.d", "!/etc/apt/keyrings", "!/etc/apt/trusted.gpg.d", "!/etc/yum.repos.d", "!c:/Windows/Temp",
  ]
  startup: [
    ~/.bashrc, ~/.bash_profile, ~/.bash_login, ~/.bash_logout, ~/.bash_aliases, ~/.profile, ~/.zshrc, ~/.zshenv, ~/.zprofile, ~/.zlogin, ~/.zlogout,
    ~/.kshrc, ~/.cshrc, ~/.tcshrc, ~/.config/fish/config.fish, ~/.config/fish/conf.d, ~/.config/nushell, ~/.xprofile, ~/.xinitrc, ~/.pam_environment,
    "Microsoft.PowerShell_profile.ps1", ~/.config/powershell/profile.ps1, "~/Documents/*PowerShell/profile.ps1",
    "**/.ssh/authorized_keys*", ~/.ssh/config, ~/.ssh/rc, ~/.ssh/environment, ~/.gitconfig, ~/.config/git/config, "**/.git/hooks/*", "**/.git/config",
    ~/.config/autostart/*, ~/.config/systemd/user/*, ~/.config/environment.d/*, ~/Library/LaunchAgents/*, "**/Start Menu/Programs/Startup/*",
  ]
