package sqlite

import (
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/winnow/winnow/store/driver"
	"github.com/winnow/winnow/store/storetest"
)

func tempPath(t testing.TB) string { return filepath.Join(t.TempDir(), "winnow.db") }

func TestConformance(t *testing.T) {
	storetest.Run(t, func(t *testing.T) driver.Driver {
		d, err := openDriver(t.Context(), tempPath(t), false)
		require.NoError(t, err)
		return d
	})
}
