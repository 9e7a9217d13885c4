//go:build !amd64 && !arm64

package bert

func tile(dst []float32, dstStep int, a []float32, aStep int, panel []float32) {
	portableTile(dst, dstStep, a, aStep, panel)
}
