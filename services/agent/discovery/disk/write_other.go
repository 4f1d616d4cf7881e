//go:build !linux

package disk

func writeBehind(Device, int64, int64) {}

func zeroRange(Device, int64, int64) bool { return false }

func bypassCache(Device, bool) {}
