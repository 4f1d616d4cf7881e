// Package overview draws the first page, which says whether anything is wrong, and where.
package overview
