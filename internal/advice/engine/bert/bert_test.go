package bert

import (
	"encoding/binary"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
)

func TestTokenizer(t *testing.T) {
	vocabulary := strings.Fields("[UNK] [CLS] [SEP] cafe un ##do ##ing , $ [ ] sep 日")
	tok, err := newTokenizer(strings.Join(vocabulary, "\r\n"), len(vocabulary))
	if err != nil {
		t.Fatal(err)
	}
	for text, want := range map[string]string{
		"CAFÉ,undoing":                  "cafe , un ##do ##ing",
		"un\u200bdo\t$日本":               "un ##do $ 日 [UNK]",
		"undone":                        "[UNK]",
		"[SEP]":                         "[ sep ]",
		"un" + strings.Repeat("do", 60): "[UNK]",
	} {
		var got []string
		for _, id := range tok.encode(text) {
			got = append(got, vocabulary[id])
		}
		if strings.Join(got, " ") != want {
			t.Errorf("%q gives %q, want %q", text, got, want)
		}
	}
}

func randomFloats(n int) []float32 {
	random := rand.New(rand.NewPCG(1, uint64(n)))
	values := make([]float32, n)
	for i := range values {
		values[i] = random.Float32() - 0.5
	}
	return values
}

func TestMultiplyMatchesTheDefinition(t *testing.T) {
	for _, size := range [][3]int{{4, 1, 1}, {8, 33, 17}, {12, 64, 48}} {
		n, depth, cols := size[0], size[1], size[2]
		a, b := randomFloats(n*depth), randomFloats(depth*cols)
		m := pack(b, depth, cols, cols, 1)
		got, portable := make([]float32, n*m.cols), make([]float32, tileRows*tileCols)
		m.multiply(got, m.cols, a, depth, n)
		portableTile(portable, tileCols, a, depth, m.panels[:depth*tileCols])
		for r := range n {
			for c := range cols {
				var want float32
				for k := range depth {
					want += a[r*depth+k] * b[k*cols+c]
				}
				results := []float32{got[r*m.cols+c]}
				if r < tileRows && c < tileCols {
					results = append(results, portable[r*tileCols+c])
				}
				if slices.Max(results)-want > 1e-5 || want-slices.Min(results) > 1e-5 {
					t.Fatalf("%v at (%d, %d): %v, want %v", size, r, c, results, want)
				}
			}
		}
	}
}

func TestGeluMatchesErf(t *testing.T) {
	for v := -10.0; v < 10; v += 0.0137 {
		x := []float32{float32(v)}
		gelu(x)
		if want := v * (0.5 + 0.5*math.Erf(v/math.Sqrt2)); math.Abs(float64(x[0])-want) > 3e-6 {
			t.Fatalf("gelu(%v) = %v, want %v", v, x[0], want)
		}
	}
}

func TestDamagedWeightsAreAnError(t *testing.T) {
	header := `{"embeddings.word_embeddings.weight":{"dtype":"F32","shape":[2,16],"data_offsets":[0,128]}}`
	cut := append(binary.LittleEndian.AppendUint64(nil, uint64(len(header))), header+"short"...)
	for want, file := range map[string][]byte{"not a safetensors": []byte("<html>sign in</html>"), "cut short": cut} {
		m := &Model{config: config{Width: 16, Vocabulary: 2, Layers: 1}}
		if err := m.readWeights(file); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}
