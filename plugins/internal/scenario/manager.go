package scenario

import (
	"testing"

	"github.com/winnow/winnow/middleware"
)

func newManager(t *testing.T, _ string) middleware.Hook {
	t.Skip("the context manager is not built yet")
	return nil
}
