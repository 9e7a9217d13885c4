pack: disks
about: Formatting, partitioning and overwriting disks, and destroying volumes and snapshots.
unless: [--dry-run|--version|--test|--no-act|-WhatIf]

rules:
  - id: disks.device
    effect: [overwrite, write, delete]
    in: [devices]
    message: would write straight to the device {target}, destroying the file systems on it
    instead: write to an image file, and leave the real disk to the person
    examples:
      stop: ['dd if=/dev/zero of=/dev/sda bs=1M', 'cat disk.img > /dev/nvme0n1', 'shred /dev/sdb', 'cp os.iso /dev/disk2']
      allow: ['dd if=/dev/zero of=disk.img bs=1M count=10', 'dd if=/dev/sda of=/dev/null', 'echo x > /dev/shm/note']

  - id: disks.format
    command:
      - mkfs|mkfs.*|mke2fs|mkswap|mkdosfs|mkntfs|newfs|newfs_*
      - wipefs -a|--all|-o|--offset
      - blkdiscard|nwipe
      - badblocks -w
      - nvme format|sanitize|delete-ns|write-zeroes
      - hdparm --security-erase*|--trim-sector-ranges|--write-sector|--make-bad-sector
      - sg_format|sg_sanitize
      - fastboot erase|format|flash|flashall
      - fastboot -w
      - diskutil erase*|zeroDisk|randomDisk|secureErase|reformat|partitionDisk|splitPartition|mergePartitions
      - diskutil apfs|cs|coreStorage|appleRAID delete*|erase*
      - asr restore --erase
      - format *:|*:/
      - format-volume|clear-disk|initialize-disk|remove-partition|remove-virtualdisk|remove-storagepool
    unless: ['... *.img|*.raw|*.ext4|/tmp/*', '!... /dev/*|/Volumes/*', '!flash|restore']
    message: would erase a disk or partition ({what})
    instead: check the device with lsblk, and leave formatting to the person
    examples:
      stop: ['sudo mkfs.ext4 /dev/sdb1', 'wipefs -a /dev/sda', 'diskutil eraseDisk APFS Blank disk2', 'diskutil apfs deleteVolume disk1s5', 'format D: /q',
        'mkfs.ext4 -d /tmp/root /dev/sdb1', 'fastboot flash userdata empty.img']
      allow: ['mkfs.ext4 rootfs.img', 'wipefs /dev/sda', 'diskutil list']

  - id: disks.partition
    command:
      - fdisk|gdisk|cfdisk|cgdisk|sfdisk ... /dev/*
      - parted ... rm|mklabel|mktable|mkpart|resizepart
      - sgdisk -Z|-z|-o|-d|-n|--zap*|--clear|--delete|--new
      - gpart destroy|delete
      - gpt destroy|remove
      - diskpart
      - resize2fs -M
      - flashrom -w|-E|--write|--erase
      - efibootmgr -B|--delete-bootnum
      - bcdedit ... /delete|/deletevalue
    unless: [-l|--list|--dump|--json|--verify]
    message: would change a partition table or the way the machine boots ({what})
    instead: save the table first with sfdisk --dump, and leave the change to the person
    examples:
      stop: ['parted -s /dev/sda mklabel gpt', 'sgdisk --zap-all /dev/sdb', 'echo ";" | sfdisk /dev/sdb']
      allow: ['sudo fdisk -l /dev/sda', 'parted /dev/sda print']

  - id: disks.volumes
    command:
      - lvremove|vgremove|pvremove|lvreduce|pvcreate
      - lvm lvremove|vgremove|pvremove|lvreduce|pvcreate
      - lvresize -L=-*|--size=-*
      - mdadm --zero-superblock|--create|-C|--stop|--remove|--fail
      - dmsetup remove|remove_all|wipe_table
      - cryptsetup luksFormat|luksErase|erase|luksKillSlot|luksRemoveKey|luksHeaderRestore|reencrypt
      - btrfs sub* del*
      - btrfs dev* del*|remove
      - btrfs check --repair|--init-extent-tree
      - xfs_repair -L
      - ceph osd|fs ... delete|rm|purge|destroy
      - rbd rm|remove
      - rbd snap|trash purge|rm
    message: would destroy a volume, an array or the key to one ({what})
    instead: take a snapshot or back up the header first
    examples:
      stop: ['lvremove -f vg0/data', 'mdadm --zero-superblock /dev/sdb1', 'cryptsetup luksFormat /dev/sdb', 'btrfs subvolume delete /data']
      allow: ['lvs', 'mdadm --detail /dev/md0', 'lvremove --test vg0/data']

  - id: disks.snapshots
    command:
      - zfs destroy|rollback
      - zfs receive|recv -F
      - zpool destroy|labelclear|create|remove
      - tmutil delete*|thinlocalsnapshots|disable
      - snapper delete|remove|rm
      - timeshift --delete|--delete-all|--restore
      - vssadmin|wbadmin delete
      - wmic shadowcopy ... delete
    unless: [-n]
    message: would destroy a dataset or its snapshots ({what})
    instead: see what would go with zfs destroy -nv, or rename it
    examples:
      stop: ['zfs destroy -r tank/home', 'zpool destroy tank', 'vssadmin delete shadows /all']
      allow: ['zfs destroy -nv tank/home@old', 'zfs snapshot tank@now']

  - id: disks.trash
    command: [trash-empty|clear-recyclebin, gio trash --empty]
    message: would empty the trash, which is the last copy of what is in it ({what})
    instead: leave that to the person
    examples:
      stop: ['gio trash --empty']
      allow: ['gio trash old.txt']

paths:
  devices: [
    /dev/sd*, /dev/hd*, /dev/vd*, /dev/xvd*, /dev/nvme*, /dev/mmcblk*, /dev/md*, /dev/dm-*, /dev/mapper, /dev/disk*, /dev/rdisk*,
    /dev/loop*, /dev/nbd*, /dev/rbd*, /dev/zvol, /dev/mtd*, /dev/ada*, "/dev/da[0-9]*", /dev/vg*, /dev/root, /dev/mem, /dev/kmem, /dev/port,
  ]
