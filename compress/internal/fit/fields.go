package fit

import (
	"strings"

	"github.com/winnow/winnow/compress/internal/jsontree"
)

// A rank says how early a field of an array's item is given up.
type rank int

const (
	identity rank = iota // what the agent passes to its next call
	label                // what it picks the item by
	status               // how the item stands, and what it refers to
	brief                // any other short scalar
	detail               // long strings and nested values
	filler               // empty values and secondary links
)

// briefBytes is the longest scalar that counts as brief.
const briefBytes = 48

func rankOf(field *jsontree.Value) rank {
	key := field.Key()
	lower := strings.ToLower(key)
	switch field.Raw {
	case "null", `""`, "[]", "{}":
		return filler
	}
	if field.IsNested() {
		return detail
	}
	switch lower {
	case "id", "_id", "uuid", "uid", "key", "number", "sha", "path", "slug", "sku", "ref", "filename", "file":
		return identity
	case "name", "title", "subject", "label", "login", "username", "full_name", "displayname", "display_name", "email":
		return label
	case "status", "state", "conclusion", "type", "kind", "level", "severity", "error", "code", "msg", "message":
		return status
	case "url", "html_url", "href", "link":
		return brief
	case "node_id":
		return filler
	}
	switch {
	case strings.HasSuffix(lower, "_id"), strings.HasSuffix(lower, "_number"), strings.HasSuffix(key, "Id"), strings.HasSuffix(key, "ID"):
		return status
	case strings.HasSuffix(lower, "url"):
		return filler
	case len(field.Raw) <= briefBytes:
		return brief
	}
	return detail
}

// ranksOf ranks the fields of an item. If none has the name of an identifier,
// the first that looks like one, or else the best, stands in for it.
func ranksOf(item *jsontree.Value) []rank {
	ranks := make([]rank, len(item.Items))
	best := 0
	for i := range item.Items {
		ranks[i] = rankOf(&item.Items[i])
		if ranks[i] == identity {
			best = -1
		} else if best >= 0 && standIn(ranks[i]) < standIn(ranks[best]) {
			best = i
		}
	}
	if best >= 0 && len(ranks) > 0 {
		ranks[best] = identity
	}
	return ranks
}

// standIn orders the candidates for an item's identifier. A label comes no sooner
// than a field such as order_id, so that an item which starts with one keeps both.
func standIn(r rank) rank { return max(r, status) }

// reportsFailure reports whether an item is a log record or a result that failed.
func reportsFailure(item *jsontree.Value) bool {
	if item.IsString() {
		return isError(Head(item.Text(), wholeLineBytes))
	}
	for _, key := range []string{"level", "severity", "status", "state", "conclusion", "outcome", "Action"} {
		switch strings.ToLower(item.Get(key).Text()) {
		case "error", "fatal", "critical", "fail", "failed", "failure":
			return true
		}
	}
	failure := item.Get("error")
	return failure.IsObject() || failure.IsString() && failure.Text() != ""
}
