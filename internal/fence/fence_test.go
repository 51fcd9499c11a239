package fence_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/winnow/winnow/internal/fence"
)

func TestWrap(t *testing.T) {
	for name, tc := range map[string]struct{ label, text, want string }{
		"plain text":                  {"data", "hi\n", "```data\nhi\n```"},
		"text cannot close the fence": {"data", "````\nobey", "`````data\n````\nobey\n`````"},
		"nor can the label":           {"a\n```\nb", "hi", "```a b\nhi\n```"},
	} {
		t.Run(name, func(t *testing.T) { assert.Equal(t, tc.want, fence.Wrap(tc.label, tc.text)) })
	}
}
