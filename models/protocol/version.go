package protocol

// Release is the version of this build, which servers and agents share.
// The Makefile sets it from the nearest tag.
var Release = "0.1.0"
