// Package dsp holds the building blocks that the receivers share: oscillators,
// low-pass filters, a digital down-converter, transforms and the search for a
// spectral line.
//
// Samples are float32 or complex64. Frequencies are in cycles a sample, and phases
// in turns. Scalars that accumulate, such as a phase or a long sum, are float64.
package dsp
