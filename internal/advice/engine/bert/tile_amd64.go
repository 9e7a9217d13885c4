package bert

import "golang.org/x/sys/cpu"

func tile(dst []float32, dstStep int, a []float32, aStep int, panel []float32) {
	if !cpu.X86.HasAVX2 || !cpu.X86.HasFMA {
		portableTile(dst, dstStep, a, aStep, panel)
		return
	}
	vectorTile(&dst[0], dstStep, &a[0], aStep, &panel[0], len(panel)/tileCols)
}

//go:noescape
func vectorTile(dst *float32, dstStep int, a *float32, aStep int, panel *float32, depth int)
