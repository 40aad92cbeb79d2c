//go:build ignore

// liquid IN OUT STEP: liquid-dsp's blind LMS equalizer at 32 taps, from file to
// file. Define IQ for complex samples.
#include <complex.h>
#include <stdio.h>
#include <stdlib.h>

#include <liquid/liquid.h>

#ifdef IQ
typedef float complex sample;
#define EQ(name) eqlms_cccf##name
#else
typedef float sample;
#define EQ(name) eqlms_rrrf##name
#endif

enum { taps = 32, block = 16384 };

int main(int argc, char **argv) {
	if (argc != 4) return 2;
	FILE *in = fopen(argv[1], "rb"), *out = fopen(argv[2], "wb");
	if (!in || !out) return 1;

	static sample x[block], y[block], spike[taps] = {[taps / 2] = 1};
	EQ() eq = EQ(_create)(spike, taps);
	EQ(_set_bw)(eq, atof(argv[3]));
	for (size_t n; (n = fread(x, sizeof *x, block, in)) > 0;) {
		EQ(_execute_block)(eq, 1, x, n, y);
		if (fwrite(y, sizeof *y, n, out) != n) return 1;
	}
	return fclose(out) != 0;
}
