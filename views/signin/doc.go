// Package signin draws the sign-in page.
package signin
