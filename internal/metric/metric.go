// Package metric scores predictions, and says how far a score can be trusted.
// Scores run from 0 to 1.
package metric
