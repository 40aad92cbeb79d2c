"""Times scipy.stats.gaussian_kde. Standard input holds the grid, then the samples."""
import json
import sys
import time

import numpy as np
from scipy.stats import gaussian_kde

points, bandwidth = int(sys.argv[1]), float(sys.argv[2])
values = np.frombuffer(sys.stdin.buffer.read(), "<f8")
grid, samples = values[:points], values[points:]

began = time.process_time()
density = gaussian_kde(samples, bandwidth / samples.std(ddof=1))(grid)
json.dump({"Seconds": time.process_time() - began, "Density": density.tolist()}, sys.stdout)
