package doctor

import "testing"

func TestANetworkMountIsKnownByItsDevice(t *testing.T) {
	const mountinfo = `29 1 259:2 / / rw,relatime shared:1 - ext4 /dev/nvme0n1p2 rw
412 29 0:57 / /home rw,relatime shared:230 - nfs4 files:/export/home rw,vers=4.2
430 412 0:5 / /home/dev/a\040-\040b rw,nosuid - fuse.sshfs dev@box: rw,user_id=1000
431 412 0:61 / /home/dev/private rw,nosuid - fuse.gocryptfs /home/dev/.private rw
`
	for device, want := range map[string]string{"259:2": "", "0:57": "nfs4", "0:5": "fuse.sshfs", "0:61": "", "8:1": ""} {
		if got := networkMount(mountinfo, device); got != want {
			t.Errorf("%s is %q, want %q", device, got, want)
		}
	}
}
