// Package bert computes sentence embeddings with a BERT encoder, without cgo.
//
// A text that fits one window gets the vector that sentence-transformers gives
// it: the normalised mean of the last layer (TestVectorsMatchTheReference, in
// integration/engines). A longer text is read whole, window by window, and
// never cut. A Model is safe for concurrent use.
package bert

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"slices"

	"golang.org/x/sync/errgroup"
)

// window is the sequence length that sentence encoders of this family are run with.
const window = 256

// Model is a loaded encoder.
type Model struct {
	config
	tokenizer                 *tokenizer
	words, positions, segment []float32
	norm                      layerNorm
	layers                    []layer
}

type config struct {
	Width      int     `json:"hidden_size"`
	Inner      int     `json:"intermediate_size"`
	Heads      int     `json:"num_attention_heads"`
	Layers     int     `json:"num_hidden_layers"`
	Positions  int     `json:"max_position_embeddings"`
	Segments   int     `json:"type_vocab_size"`
	Vocabulary int     `json:"vocab_size"`
	Epsilon    float64 `json:"layer_norm_eps"`
}

// Load reads config.json, vocab.txt and model.safetensors from dir.
func Load(dir string) (*Model, error) {
	settings, err1 := os.ReadFile(filepath.Join(dir, "config.json"))
	vocabulary, err2 := os.ReadFile(filepath.Join(dir, "vocab.txt"))
	weights, err3 := os.ReadFile(filepath.Join(dir, "model.safetensors"))
	err := errors.Join(err1, err2, err3)
	if err != nil {
		return nil, err
	}
	m := &Model{}
	if err := json.Unmarshal(settings, &m.config); err != nil {
		return nil, fmt.Errorf("config.json: %w", err)
	}
	if min(m.Width, m.Inner, m.Heads, m.Segments, m.Positions-2) < 1 || m.Width%(m.Heads*tileCols) != 0 || m.Inner%tileCols != 0 {
		return nil, fmt.Errorf("config.json: head and layer sizes must be multiples of %d", tileCols)
	}
	if m.tokenizer, err = newTokenizer(string(vocabulary), m.Vocabulary); err != nil {
		return nil, fmt.Errorf("vocab.txt: %w", err)
	}
	if err := m.readWeights(weights); err != nil {
		return nil, fmt.Errorf("model.safetensors: %w", err)
	}
	return m, nil
}

func (m *Model) readWeights(file []byte) error {
	t, err := parseTensors(file)
	if err != nil {
		return err
	}
	readNorm := func(name string) layerNorm {
		return layerNorm{t.floats(name+".LayerNorm.weight", m.Width), t.floats(name+".LayerNorm.bias", m.Width), m.Epsilon}
	}
	readDense := func(name string, in, out int) dense {
		weights := t.floats(name+".weight", out, in)
		if weights == nil {
			return dense{}
		}
		return dense{pack(weights, in, out, 1, in), t.floats(name+".bias", out)}
	}
	m.words = t.floats("embeddings.word_embeddings.weight", m.Vocabulary, m.Width)
	m.positions = t.floats("embeddings.position_embeddings.weight", m.Positions, m.Width)
	m.segment = t.floats("embeddings.token_type_embeddings.weight", m.Segments, m.Width)
	m.norm = readNorm("embeddings")
	for i := range m.Layers {
		p := fmt.Sprintf("encoder.layer.%d.", i)
		m.layers = append(m.layers, layer{
			query:     readDense(p+"attention.self.query", m.Width, m.Width),
			key:       readDense(p+"attention.self.key", m.Width, m.Width),
			value:     readDense(p+"attention.self.value", m.Width, m.Width),
			merge:     readDense(p+"attention.output.dense", m.Width, m.Width),
			mergeNorm: readNorm(p + "attention.output"),
			widen:     readDense(p+"intermediate.dense", m.Width, m.Inner),
			narrow:    readDense(p+"output.dense", m.Inner, m.Width),
			outNorm:   readNorm(p + "output"),
		})
	}
	return t.err
}

// Embed returns a unit vector for each text, using every core.
func (m *Model) Embed(ctx context.Context, texts []string) ([][]float32, error) {
	vectors := make([][]float32, len(texts))
	var group errgroup.Group
	group.SetLimit(runtime.GOMAXPROCS(0))
	for i, text := range texts {
		group.Go(func() (err error) {
			vectors[i], err = m.embed(ctx, text)
			return err
		})
	}
	return vectors, group.Wait()
}

func (m *Model) embed(ctx context.Context, text string) ([]float32, error) {
	parts := slices.Collect(slices.Chunk(m.tokenizer.encode(text), min(window, m.Positions)-2))
	if len(parts) == 0 {
		parts = [][]int{nil}
	}
	sum := make([]float32, m.Width)
	for _, part := range parts {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		ids := slices.Concat([]int{m.tokenizer.first}, part, []int{m.tokenizer.last})
		for token := range slices.Chunk(m.encode(ids), m.Width) {
			add(sum, token)
		}
	}
	normalise(sum)
	return sum, nil
}
