// Package inventory draws the search through what nodes have.
package inventory
