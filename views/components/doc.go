// Package components holds the parts from which every console page is made.
// Their look is in static/console.css; none sets a style of its own.
package components
