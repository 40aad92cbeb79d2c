//go:build ignore

// Sends QPSK at two samples a symbol through liquid-dsp's symtrack_cccf.
// Usage: liquid IN.cf32 OUT.cf32 BANDWIDTH

#include <complex.h>
#include <stdio.h>
#include <stdlib.h>

#include <liquid/liquid.h>

enum { BLOCK = 8192 };

int main(int argc, char **argv) {
    FILE *in = argc == 4 ? fopen(argv[1], "rb") : NULL;
    FILE *out = in ? fopen(argv[2], "wb") : NULL;
    if (!out) {
        fputs("usage: liquid IN.cf32 OUT.cf32 BANDWIDTH\n", stderr);
        return 1;
    }

    symtrack_cccf tracker = symtrack_cccf_create(LIQUID_FIRFILT_RRC, 2, 7, 0.35f, LIQUID_MODEM_QPSK);
    symtrack_cccf_set_bandwidth(tracker, strtof(argv[3], NULL));

    static float complex samples[BLOCK], symbols[2 * BLOCK];
    for (size_t n; (n = fread(samples, sizeof *samples, BLOCK, in)) > 0;) {
        unsigned count;
        symtrack_cccf_execute_block(tracker, samples, n, symbols, &count);
        if (fwrite(symbols, sizeof *symbols, count, out) != count) {
            return 1;
        }
    }
    symtrack_cccf_destroy(tracker);
    return fclose(out) != 0;
}
