"""IN OUT STEP: GNU Radio's constant-modulus equalizer at 32 taps, from file to file.

It takes only complex samples, so a real file is converted on the way in and out.
"""
import sys

from gnuradio import blocks, digital, gr

source, sink, step = sys.argv[1], sys.argv[2], float(sys.argv[3])
algorithm = digital.adaptive_algorithm_cma(digital.constellation_qpsk().base(), step, 1).base()
equalizer = digital.linear_equalizer(32, 1, algorithm, True, [], "")
equalizer.set_taps([complex(k == 16) for k in range(32)])
chain, size = [equalizer], gr.sizeof_gr_complex
if source.endswith(".f32"):
    chain, size = [blocks.float_to_complex(), equalizer, blocks.complex_to_real()], gr.sizeof_float
graph = gr.top_block()
graph.connect(blocks.file_source(size, source), *chain, blocks.file_sink(size, sink))
graph.run()
