"""Times the GCF in vectorised float32 NumPy.

Takes the lags, the bandwidth and a block length as arguments, and float32
samples on standard input. Prints the CPU time and the values as JSON.
"""
import json
import sys
import time

import numpy as np


def gcf(x, lags, bandwidth, block):
    """Works in place on one block at a time, which can stay in the cache."""
    factor = np.float32(-0.5 / bandwidth**2)
    sums, scratch = np.zeros(lags + 1), np.empty(block, np.float32)
    for start in range(0, len(x), block):
        end = min(start + block, len(x))
        for lag in range(1, lags + 1):
            first = max(start, lag)
            d = scratch[: end - first]
            np.subtract(x[first:end], x[first - lag : end - lag], out=d)
            d *= d
            d *= factor
            sums[lag] += np.exp(d, out=d).sum()
    sums[0] = len(x)
    return sums / (len(x) - np.arange(lags + 1))


samples = np.frombuffer(sys.stdin.buffer.read(), "<f4")
began = time.process_time()
values = gcf(samples, int(sys.argv[1]), float(sys.argv[2]), int(sys.argv[3]))
json.dump({"Seconds": time.process_time() - began, "Values": values.tolist()}, sys.stdout)
