// Package runs draws the answers of nodes to a check of an unsaved edit, or to "run now".
package runs
