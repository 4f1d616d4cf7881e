// Package nodes draws the list of nodes, a node's page, and the page that adds one.
package nodes
