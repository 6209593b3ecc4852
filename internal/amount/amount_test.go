package amount

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestParse(t *testing.T) {
	for input, want := range map[string]float64{
		"16": 16, "016": 16, "0": 0, "0.5": 0.5, ".5": 0.5, "500m": 0.5, "1e3": 1000,
		"64Gi": 64 << 30, "64GiB": 64 << 30, "64 Gi": 64 << 30, "1.5Ti": 1.5 * (1 << 40), "2G": 2e9, "2GB": 2e9, "3k": 3000,
	} {
		got, err := Parse("custom", input)
		require.NoError(t, err, input)
		assert.InDelta(t, want, got, 0, input)
	}
}

func TestParseRefuses(t *testing.T) {
	for input, want := range map[string]string{
		"": "empty", "-1": "negative", "-1Gi": "negative", "NaN": "not a number", "Inf": "not a number", "1e999": "not a number",
		"0x10": "not a number", "1_0": "not a number", "Gi": "not a number", "64gi": "not a number", "four": "not a number",
		"64m": "megabytes are Mi",
	} {
		_, err := Parse("memory", input)
		assert.ErrorContains(t, err, want, input)
	}
}

func TestFormat(t *testing.T) {
	assert.Equal(t, "64Gi", Format("memory", 64<<30))
	assert.Equal(t, "63.99Gi", Format("object_store_memory", 64<<30-1))
	assert.Equal(t, "2048", Format("GPU", 2048))
	assert.Equal(t, "0.5", Format("CPU", 0.5))
}
