package bert

import (
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"slices"
)

// tensors reads a safetensors file: a length, a JSON table, then the data.
// The first failure is kept in err, so a caller can read many and check once.
type tensors struct {
	table map[string]tensorInfo
	data  []byte
	err   error
}

type tensorInfo struct {
	Type    string `json:"dtype"`
	Shape   []int  `json:"shape"`
	Offsets [2]int `json:"data_offsets"`
}

func parseTensors(file []byte) (*tensors, error) {
	if len(file) < 8 || binary.LittleEndian.Uint64(file) > uint64(len(file)-8) {
		return nil, errors.New("not a safetensors file")
	}
	end := 8 + binary.LittleEndian.Uint64(file)
	t := &tensors{data: file[end:]}
	if err := json.Unmarshal(file[8:end], &t.table); err != nil {
		return nil, fmt.Errorf("not a safetensors file: %w", err)
	}
	return t, nil
}

// floats returns the named tensor, or nil once anything has failed.
func (t *tensors) floats(name string, shape ...int) []float32 {
	if t.err != nil {
		return nil
	}
	count := 1
	for _, n := range shape {
		count *= n
	}
	info := t.table[name]
	from, to := info.Offsets[0], info.Offsets[1]
	expected := info.Type == "F32" && slices.Equal(info.Shape, shape)
	fits := from >= 0 && to <= len(t.data) && to-from == 4*count
	if !expected || !fits {
		t.err = fmt.Errorf("tensor %s is missing, cut short, or not float32 of shape %v", name, shape)
		return nil
	}
	values := make([]float32, count)
	for i := range values {
		values[i] = math.Float32frombits(binary.LittleEndian.Uint32(t.data[from+4*i:]))
	}
	return values
}
