//go:build !linux

package discovery

// Init returns at once: discovery runs on Linux alone.
func Init() {}
