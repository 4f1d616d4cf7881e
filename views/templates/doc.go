// Package templates draws the list of state templates, a template's page and its editor.
package templates
