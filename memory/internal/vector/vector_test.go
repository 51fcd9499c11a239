package vector

import (
	"math"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestAVectorSurvivesItsTextForm(t *testing.T) {
	v, err := Unit([]float32{3, 0, 0, 0, -4})
	require.NoError(t, err)
	text, err := v.MarshalText()
	require.NoError(t, err)
	var back Vector
	require.NoError(t, back.UnmarshalText(text))
	assert.Equal(t, Vector{0.6, 0, 0, 0, -0.8}, back)
	assert.InDelta(t, 1, v.Dot(back), 1e-6)
	assert.False(t, v.Same(Vector{0.6, -0.8}))
}

func TestUnitRefusesWhatIsNotANumber(t *testing.T) {
	for _, raw := range [][]float32{nil, {float32(math.NaN())}, {float32(math.Inf(1))}} {
		_, err := Unit(raw)
		assert.Error(t, err)
	}
}

func TestATableScansWhatIsLeft(t *testing.T) {
	var table Table
	table.Put("a", Vector{1, 0})
	table.Put("b", Vector{0, 1})
	table.Put("c", Vector{-1, 0})
	table.Delete("a")
	got := map[string]float64{}
	table.Scan(Vector{1, 0}, func(id string, similarity float64) { got[id] = similarity })
	assert.Equal(t, map[string]float64{"b": 0, "c": -1}, got)
	assert.Equal(t, Vector{-1, 0}, table.Get("c"))
}
