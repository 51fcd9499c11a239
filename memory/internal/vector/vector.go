// Package vector stores embeddings and scans them exactly.
package vector

import (
	"encoding/base64"
	"encoding/binary"
	"errors"
	"fmt"
	"math"
)

// A Vector has length 1, or is all zeros. As text it is its little-endian
// 32-bit floats in base64, which takes half the room of JSON's numbers.
type Vector []float32

// Unit returns a copy of raw with length 1.
func Unit(raw []float32) (Vector, error) {
	var squares float64
	for _, x := range raw {
		squares += float64(x) * float64(x)
	}
	if len(raw) == 0 || math.IsNaN(squares) || math.IsInf(squares, 0) {
		return nil, errors.New("a vector is empty, or holds a value that is not a finite number")
	}
	v := make(Vector, len(raw))
	if length := math.Sqrt(squares); length > 0 {
		for i, x := range raw {
			v[i] = float32(float64(x) / length)
		}
	}
	return v, nil
}

// Dot returns the cosine similarity of v and w, or 0 if their dimensions differ.
func (v Vector) Dot(w Vector) float64 {
	if len(v) != len(w) {
		return 0
	}
	var a, b, c, d float32 // four sums, so that the additions need not wait for each other
	for ; len(v) >= 4 && len(w) >= 4; v, w = v[4:], w[4:] {
		a += v[0] * w[0]
		b += v[1] * w[1]
		c += v[2] * w[2]
		d += v[3] * w[3]
	}
	for i := range v {
		a += v[i] * w[i]
	}
	return float64(a + b + c + d)
}

// Same reports whether v and w differ by no more than two runs of one model do.
func (v Vector) Same(w Vector) bool {
	const jitter = 0.02
	return len(v) == len(w) && v.Dot(v)+w.Dot(w)-2*v.Dot(w) < jitter
}

// MarshalText implements [encoding.TextMarshaler].
func (v Vector) MarshalText() ([]byte, error) {
	raw, err := binary.Append(nil, binary.LittleEndian, []float32(v))
	return base64.StdEncoding.AppendEncode(nil, raw), err
}

// UnmarshalText implements [encoding.TextUnmarshaler].
func (v *Vector) UnmarshalText(text []byte) error {
	raw, err := base64.StdEncoding.AppendDecode(nil, text)
	if err != nil {
		return fmt.Errorf("reading a vector: %w", err)
	}
	*v = make(Vector, len(raw)/4)
	_, err = binary.Decode(raw, binary.LittleEndian, []float32(*v))
	return err
}

// A Table holds vectors by id. The zero Table is empty.
type Table struct {
	ids  []string
	rows []Vector
	at   map[string]int
}

// Len returns the number of vectors.
func (t *Table) Len() int { return len(t.rows) }

// Get returns the vector for id, or nil.
func (t *Table) Get(id string) Vector {
	if i, ok := t.at[id]; ok {
		return t.rows[i]
	}
	return nil
}

// Put adds a vector whose id is not in the table. It does not copy it.
func (t *Table) Put(id string, v Vector) {
	if t.at == nil {
		t.at = map[string]int{}
	}
	t.at[id], t.ids, t.rows = len(t.ids), append(t.ids, id), append(t.rows, v)
}

// Delete removes the vector for id, if there is one.
func (t *Table) Delete(id string) {
	i, ok := t.at[id]
	if !ok {
		return
	}
	last := len(t.ids) - 1
	t.ids[i], t.rows[i], t.at[t.ids[last]] = t.ids[last], t.rows[last], i
	t.ids[last], t.rows[last] = "", nil
	t.ids, t.rows = t.ids[:last], t.rows[:last]
	delete(t.at, id)
}

// Scan calls visit with the similarity of every vector to query.
func (t *Table) Scan(query Vector, visit func(id string, similarity float64)) {
	for i, row := range t.rows {
		visit(t.ids[i], query.Dot(row))
	}
}
