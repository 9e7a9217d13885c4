package bert

// A product is computed one tile at a time, so that a tile's sums stay in registers.
const (
	tileRows = 4
	tileCols = 16
)

func roundUp(n, step int) int { return (n + step - 1) / step * step }

// matrix is the right-hand side of a product, stored as panels of tileCols
// columns that a tile reads front to back. Columns are padded with zeros.
type matrix struct {
	rows, cols int
	panels     []float32
}

// pack copies the matrix whose element (r, c) is src[r*rowStep+c*colStep].
func pack(src []float32, rows, cols, rowStep, colStep int) matrix {
	m := matrix{rows: rows, cols: roundUp(cols, tileCols)}
	m.panels = make([]float32, m.rows*m.cols)
	for c := range cols {
		panel := m.panels[c/tileCols*tileCols*rows+c%tileCols:]
		for r := range rows {
			panel[r*tileCols] = src[r*rowStep+c*colStep]
		}
	}
	return m
}

// multiply sets dst to a×m for n rows of a, where n is a multiple of tileRows.
// The steps are the distances between rows.
func (m matrix) multiply(dst []float32, dstStep int, a []float32, aStep, n int) {
	for c := 0; c < m.cols; c += tileCols {
		panel := m.panels[c*m.rows : (c+tileCols)*m.rows]
		for r := 0; r < n; r += tileRows {
			// Slicing to the exact extent is the bounds check for the assembly.
			last := r + tileRows - 1
			tile(dst[r*dstStep+c:last*dstStep+c+tileCols], dstStep, a[r*aStep:last*aStep+m.rows], aStep, panel)
		}
	}
}

// portableTile multiplies tileRows rows of a by one panel.
func portableTile(dst []float32, dstStep int, a []float32, aStep int, panel []float32) {
	for r := range tileRows {
		row := a[r*aStep:][:len(panel)/tileCols]
		for c := 0; c < tileCols; c += 4 {
			var s0, s1, s2, s3 float32
			for k, x := range row {
				p := (*[4]float32)(panel[k*tileCols+c:])
				s0, s1, s2, s3 = s0+x*p[0], s1+x*p[1], s2+x*p[2], s3+x*p[3]
			}
			*(*[4]float32)(dst[r*dstStep+c:]) = [4]float32{s0, s1, s2, s3}
		}
	}
}
