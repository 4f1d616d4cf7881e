// Package profiles draws profiles, and the forms that their types declare.
package profiles
