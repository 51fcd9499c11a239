// Package compress makes what an agent reads smaller, without a model.
//
// [Compress] looks at a payload and treats it as what it is:
//
//   - A screen dump becomes an outline, with every visible text and every control.
//   - Base64 gives way to a note, and images are returned as images.
//   - JSON over the budget stays JSON. A long array keeps the identifying fields of
//     every item before it keeps the detail of any.
//   - A log over the budget keeps its errors and its end.
//   - Other text over the budget keeps its start, its end, and the declarations and
//     headings in between, as exact lines.
//
// Anything else is returned unchanged. The context manager calls this package for
// each message; call it yourself to shape a tool's output before the agent sees it.
package compress
