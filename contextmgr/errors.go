package contextmgr

import "fmt"

// A BudgetError says that a request cannot fit, even with everything cut that
// may be. Its sizes are by the provider's count, as far as that is known.
type BudgetError struct {
	Budget int
	// Fixed is the size of the system prompt, tools, documents and pinned facts.
	Fixed int
	// Messages is the size of the first and the newest user message, the pinned
	// messages and the newest round, at their smallest.
	Messages int
	// Tools is the number of tools.
	Tools int
}

func (e *BudgetError) Error() string {
	return fmt.Sprintf("contextmgr: a budget of %d tokens is too small: the system prompt, %d tools, documents and pins take %d, "+
		"and the messages that must stay take %d more; raise the window, lower the reserve, or send less",
		e.Budget, e.Tools, e.Fixed, e.Messages)
}
