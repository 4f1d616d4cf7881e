// Package tags draws tags and the rules that give them.
package tags
