// Package images draws the files that machines boot or install.
package images
