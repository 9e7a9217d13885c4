package bert

func tile(dst []float32, dstStep int, a []float32, aStep int, panel []float32) {
	vectorTile(&dst[0], dstStep, &a[0], aStep, &panel[0], len(panel)/tileCols)
}

//go:noescape
func vectorTile(dst *float32, dstStep int, a *float32, aStep int, panel *float32, depth int)
