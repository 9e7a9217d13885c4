package facts

import (
	"fmt"
	"os"
	"slices"
	"testing"

	"github.com/interlock/interlock/assess"
)

func (p project) fill(files int) {
	for i := range files {
		p.Write(fmt.Sprintf("data/%d/%d.csv", i/500, i), fmt.Sprintln("row", i))
	}
}

// TestPastEveryBound checks that what a receipt binds follows the work that is not
// listed or not read, and nothing else.
func TestPastEveryBound(t *testing.T) {
	p := newProject(t, ": > big.bin")
	defer func(usual int) { maxItems = usual }(maxItems)
	maxItems = 50
	p.fill(60)
	grow := func(size int64) {
		if err := os.Truncate(p.Dir+"/big.bin", size); err != nil {
			t.Fatal(err)
		}
	}
	grow(2 << 30)
	for _, c := range []struct {
		command string
		change  func()
	}{
		{"git clean -fd", func() { p.Write("zz-thesis.md", "chapter one\n") }},
		{"rm data/*/*.csv", func() { p.Write("data/0/9.csv", "longer than it was\n") }},
		{"rm big.bin", func() { grow(3 << 30) }},
	} {
		first := p.judge(c.command)
		p.Write("src/app.js", "not at stake: "+c.command)
		if !slices.Equal(first.AtStake, p.judge(c.command).AtStake) || first.Verdict != assess.RequireConfirm {
			t.Errorf("%s: an approval would not hold: %v", c.command, first.Reasons)
		}
		if c.change(); slices.Equal(first.AtStake, p.judge(c.command).AtStake) {
			t.Errorf("%s: an approval would outlast the change", c.command)
		}
	}
	for command, want := range map[string]assess.Verdict{
		"find . -name '*.tmp' -delete": assess.Allow, "find . -name '*.draft' -delete": assess.Allow, "find . -iname 'ZZ-*' -delete": assess.RequireConfirm,
		"git stash -u && git clean -fd": assess.Allow, "git add -A && git commit -m x && rm -rf data": assess.Allow,
		"git stash -u -- data && git clean -fd": assess.RequireConfirm,
	} {
		if d := p.judge(command); d.Verdict != want {
			t.Errorf("%s: %s %v", command, d.Verdict, d.Reasons)
		}
	}
}

// BenchmarkManyUntracked gives the time and memory of a judgement among many untracked files.
func BenchmarkManyUntracked(b *testing.B) {
	for _, files := range []int{5_000, 50_000} {
		p := newProject(b, "")
		p.fill(files)
		for _, command := range []string{"git clean -fd", "git stash -u && git clean -fd", "find . -name '*.tmp' -delete"} {
			b.Run(fmt.Sprint(files, "/", command), func(b *testing.B) {
				b.ReportAllocs()
				for b.Loop() {
					p.judge(command)
				}
			})
		}
	}
}
