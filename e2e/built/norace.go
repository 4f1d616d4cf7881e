//go:build !race

package built

// Raced says that the tests, and so the programs, have the race detector.
const Raced = false
