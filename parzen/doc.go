// Package parzen estimates probability densities by Parzen windowing, and from
// them entropies and the Cauchy-Schwarz divergence.
//
// A [Density] says how structured a set of points is. [Divergence] says how far
// sets are from each other, and a [Monitor] follows that distance along a
// stream. A [Windowed] is the fast, coarse density of recent samples that the
// equalizer learns from. Logarithms are natural, and a bandwidth is always the
// window's standard deviation.
//
// # Method and error
//
// Densities, entropies and divergences are sums over pairs of points. Up to 2^22
// pairs the sum is exact, or up to 2^19 for the Gaussian window in one or two
// dimensions. Beyond that the cost is linear in the number of points:
//
//   - In one to three dimensions, crowded regions are binned and smoothed by
//     FFT, and sparse ones are summed directly. The grid's step follows the
//     bandwidth and never the range, so outliers and offsets cost no accuracy.
//     With the Gaussian window the density is within 1e-6, 1e-4 and 3e-3 of its
//     peak in one, two and three dimensions.
//   - In more, sums stay exact up to 2^26 pairs. Then a low-rank factorisation
//     of the Gram matrix is corrected by exact sums over a sample. Entropies and
//     divergences are typically within 0.02.
//
// The sampling is seeded, so a result never changes from run to run.
package parzen
