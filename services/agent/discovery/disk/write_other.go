//go:build !linux

package disk

func writeBehind(Device, int64, int64) {}
