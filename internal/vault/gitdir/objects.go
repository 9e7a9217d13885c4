package gitdir

import (
	"bufio"
	"bytes"
	"context"
	"encoding/binary"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"sort"
	"strings"
	"sync"

	"github.com/interlock/interlock/internal/facts"
)

// Objects is a folder of mirrors, in which blobs can be found and read. Has may be
// called concurrently.
type Objects struct {
	dir     string
	shelves func() []*shelf
	opened  []*shelf
	hidden  map[string]bool
}

// A shelf is one mirror, ready for looking up.
type shelf struct {
	Mirror
	packs []packIndex

	git   *exec.Cmd
	ask   io.WriteCloser
	reply *bufio.Reader
}

// OpenObjects returns the mirrors in dir, which need not exist. Close them after use.
func OpenObjects(dir string) *Objects {
	o := &Objects{dir: dir}
	o.Close()
	return o
}

// Close releases what look-ups have opened. Later ones see the mirrors afresh.
func (o *Objects) Close() {
	for _, s := range o.opened {
		s.stop()
		for _, p := range s.packs {
			_ = p.file.Close()
		}
	}
	o.opened, o.hidden = nil, map[string]bool{}
	o.shelves = sync.OnceValue(func() []*shelf {
		for _, m := range o.Mirrors() {
			o.opened = append(o.opened, &shelf{Mirror: m, packs: openPacks(m.Dir + "/pack")})
		}
		return o.opened
	})
}

// Hide has look-ups pass over some object files until the next Close.
func (o *Objects) Hide(files []string) {
	for _, file := range files {
		o.hidden[file] = true
	}
}

// Mirror returns the mirror of an objects folder.
func (o *Objects) Mirror(source string) Mirror {
	return Mirror{Dir: o.dir + "/" + mirrorName(source), Source: source}
}

// Mirrors returns the mirrors that exist.
func (o *Objects) Mirrors() []Mirror {
	entries, _ := os.ReadDir(o.dir)
	var mirrors []Mirror
	for _, e := range entries {
		if source, err := os.ReadFile(filepath.Join(o.dir, e.Name(), sourceFile)); err == nil {
			mirrors = append(mirrors, Mirror{Dir: o.dir + "/" + e.Name(), Source: string(source)})
		}
	}
	return mirrors
}

// Has reports whether some mirror has the object with this SHA-1 id.
func (o *Objects) Has(id [20]byte) bool { return o.find(id) != nil }

func (o *Objects) find(id [20]byte) *shelf {
	name := hex.EncodeToString(id[:])
	for _, s := range o.shelves() {
		for _, p := range s.packs {
			if !o.hidden[p.pack] && p.has(id) {
				return s
			}
		}
		loose := s.Dir + "/" + name[:2] + "/" + name[2:]
		if info, err := os.Lstat(loose); err == nil && info.Size() > 0 && !o.hidden[loose] {
			return s
		}
	}
	return nil
}

// Copy writes a blob to w. The caller must check the bytes against the id.
func (o *Objects) Copy(w io.Writer, id [20]byte) error {
	s := o.find(id)
	if s == nil {
		return errors.New("git's object is gone")
	}
	if s.git == nil {
		if err := s.start(o.dir + "/empty.git"); err != nil {
			return err
		}
	}
	var size int64
	_, _ = fmt.Fprintf(s.ask, "%x\n", id) // a failure shows in the reply
	line, _ := s.reply.ReadString('\n')
	if _, err := fmt.Sscanf(line, "%s blob %d", new(string), &size); err != nil {
		s.stop()
		return errors.New("git's object is damaged")
	}
	_, err := io.CopyN(w, s.reply, size)
	if err == nil {
		_, err = s.reply.Discard(1)
	}
	if err != nil {
		s.stop()
	}
	return err
}

// start runs git on an empty repository of our own, with the mirror as its objects.
func (s *shelf) start(empty string) (err error) {
	if err := errors.Join(os.MkdirAll(empty+"/refs", 0o700), os.WriteFile(empty+"/HEAD", []byte("ref: refs/heads/none\n"), 0o600)); err != nil {
		return err
	}
	git := facts.GitCommand(context.Background(), empty, "cat-file", "--batch")
	git.Dir, git.Env = empty, append(git.Env, "GIT_OBJECT_DIRECTORY="+s.Dir, "GIT_FLUSH=1")
	if s.ask, err = git.StdinPipe(); err != nil {
		return err
	}
	out, err := git.StdoutPipe()
	if err == nil {
		err = git.Start()
	}
	if err == nil {
		s.git, s.reply = git, bufio.NewReader(out)
	}
	return err
}

func (s *shelf) stop() {
	if s.git != nil {
		_ = s.git.Process.Kill()
		_ = s.git.Wait()
		s.git = nil
	}
}

// A packIndex is a version 2 pack index, as in gitformat-pack(5): after the header, how many
// ids start with each byte or a lower one, and then the ids in order.
type packIndex struct {
	pack   string
	file   *os.File
	counts []byte
}

const (
	packHeader = "\xfftOc\x00\x00\x00\x02"
	packIDsAt  = len(packHeader) + 256*4
)

func openPacks(dir string) []packIndex {
	var packs []packIndex
	for _, name := range objectFiles(dir) {
		base, isIndex := strings.CutSuffix(name, ".idx")
		if pack, err := os.Lstat(dir + "/" + base + ".pack"); !isIndex || err != nil || pack.Size() == 0 {
			continue
		}
		file, err := os.Open(dir + "/" + name)
		if err != nil {
			continue
		}
		head := make([]byte, packIDsAt)
		if _, err := io.ReadFull(file, head); err != nil || !bytes.HasPrefix(head, []byte(packHeader)) {
			_ = file.Close()
			continue
		}
		packs = append(packs, packIndex{dir + "/" + base + ".pack", file, head[len(packHeader):]})
	}
	return packs
}

func (p packIndex) has(id [20]byte) bool {
	const mostWithOneFirstByte = 1 << 20
	from, to := 0, int(binary.BigEndian.Uint32(p.counts[4*int(id[0]):]))
	if id[0] > 0 {
		from = int(binary.BigEndian.Uint32(p.counts[4*int(id[0]-1):]))
	}
	if to <= from || to-from > mostWithOneFirstByte {
		return false
	}
	var seen [20]byte
	_, found := sort.Find(to-from, func(i int) int {
		if _, err := p.file.ReadAt(seen[:], int64(packIDsAt+len(id)*(from+i))); err != nil {
			return -1
		}
		return bytes.Compare(id[:], seen[:])
	})
	return found
}
