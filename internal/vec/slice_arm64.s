//go:build !noasm

#include "textflag.h"

// The assembler has no names for these operations on four lanes. Registers
// are given by number, in its order: d = n op m.
#define OP(base, m, n, d) WORD $(base | (m)<<16 | (n)<<5 | (d))
#define FADD4(m, n, d) OP(0x4e20d400, m, n, d)
#define FADDP4(m, n, d) OP(0x6e20d400, m, n, d)
#define FSUB4(m, n, d) OP(0x4ea0d400, m, n, d)
#define FMUL4(m, n, d) OP(0x6e20dc00, m, n, d)
#define FMAXNM4(m, n, d) OP(0x4e20c400, m, n, d)
#define FMINNM4(m, n, d) OP(0x4ea0c400, m, n, d)
#define FRINTZ4(n, d) OP(0x4ea19800, 0, n, d)
#define FCVTZS4(n, d) OP(0x4ea1b800, 0, n, d)

// A run of four samples takes two registers: their I, and their Q.
//
//	V0, V1 the carrier   V2 the frequency   V13 zero   V14 0.5   V15 1   V11, V12 scratch
//	V16 Limit   V17 PerPower   V18 PhaseGain   V19 FrequencyGain   V20 MaxFrequency
//	V21, V22 Offset   V23 Spacing   V24 PerSpacing   V25 TopI   V26 TopQ   V27 1.5   V28 maxLead

// TIMES sets (i, q) to the product of (ai, aq) and (bi, bq). The result may replace the first.
#define TIMES(ai, aq, bi, bq, i, q) \
	FMUL4(bq, aq, 11) \
	FMUL4(bq, ai, 12) \
	FMUL4(bi, ai, i)  \
	FMUL4(bi, aq, q)  \
	FSUB4(11, i, i)   \
	FADD4(12, q, q)

// COSINE is the real part of smallTurn.
#define COSINE(angle, cos) \
	FMUL4(angle, angle, cos) \
	FMUL4(14, cos, cos)      \
	FSUB4(cos, 15, cos)

// TURN advances the carriers in (i, q) by one symbol, and moves them up a lane into (V4, V5).
#define TURN(i, q) \
	TIMES(i, q, 3, 2, 4, 5)          \
	VEXT $12, V4.B16, V0.B16, V4.B16 \
	VEXT $12, V5.B16, V1.B16, V5.B16

// NEAREST sets index to that of the level nearest to v.
#define NEAREST(v, top, index) \
	FADD4(14, top, 12)        \
	FADD4(top, top, 11)       \
	FMUL4(24, v, index)       \
	FADD4(12, index, index)   \
	FMAXNM4(13, index, index) \
	FMINNM4(11, index, index) \
	FRINTZ4(index, index)

// WITHIN limits the size of v.
#define WITHIN(limit, v) \
	FSUB4(limit, 13, 12) \
	FMAXNM4(12, v, v)    \
	FMINNM4(limit, v, v)

#define CONSTANT(bits, v) \
	MOVW $bits, R8 \
	VDUP R8, v.S4

// func sliceSIMD(symbols, e, y []complex64, cells []uint8, loop *PhaseLoop, lattice *Lattice)
TEXT ·sliceSIMD(SB), NOSPLIT, $0-112
	MOVD    symbols_base+0(FP), R0
	MOVD    e_base+24(FP), R1
	MOVD    y_base+48(FP), R2
	MOVD    y_len+56(FP), R3
	MOVD    cells_base+72(FP), R4
	MOVD    cells_len+80(FP), R5
	MOVD    loop+96(FP), R6
	MOVD    lattice+104(FP), R7
	VLD2R.P 8(R7), [V21.S4, V22.S4]
	VLD4R   (R7), [V23.S4, V24.S4, V25.S4, V26.S4]
	MOVD    R6, R7
	VLD3R.P 12(R7), [V0.S4, V1.S4, V2.S4]
	VLD4R.P 16(R7), [V16.S4, V17.S4, V18.S4, V19.S4]
	VLD1R   (R7), [V20.S4]
	VEOR    V13.B16, V13.B16, V13.B16
	CONSTANT(0x3f000000, V14)
	CONSTANT(0x3f800000, V15)
	CONSTANT(0x3fc00000, V27)
	CONSTANT(0x41000000, V28)

run:
	// (V4, V5) is the carrier at each symbol.
	COSINE(2, 3)
	TURN(0, 1)
	TURN(4, 5)
	TURN(4, 5)

	// (V6, V7) is the samples, without the offset and then without the carrier.
	VLD2   (R2), [V6.S4, V7.S4]
	FSUB4(21, 6, 6)
	FSUB4(22, 7, 7)
	VST2.P [V6.S4, V7.S4], 32(R2)
	TIMES(7, 6, 4, 5, 7, 6)       // swapping I and Q conjugates the other factor

	// (V8, V9) is the nearest points.
	NEAREST(6, 25, 8)
	NEAREST(7, 26, 9)
	CBZ    R5, levels
	FCVTZS4(8, 11)
	FCVTZS4(9, 12)
	VSLI   $4, V11.S4, V12.S4
	VUZP1  V12.H8, V12.H8, V12.H8
	VUZP1  V12.B16, V12.B16, V12.B16
	VST1.P V12.S[0], 4(R4)

levels:
	FSUB4(25, 8, 8)
	FSUB4(26, 9, 9)
	FMUL4(23, 8, 8)
	FMUL4(23, 9, 9)

	// (V6, V7) is the errors, and V3 the lead.
	FSUB4(8, 6, 6)
	FSUB4(9, 7, 7)
	WITHIN(16, 6)
	WITHIN(16, 7)
	FMUL4(8, 7, 3)
	FMUL4(9, 6, 10)
	FSUB4(10, 3, 3)
	FADDP4(3, 3, 3)
	FADDP4(3, 3, 3)
	FMUL4(17, 3, 3)
	WITHIN(28, 3)

	TIMES(8, 9, 4, 5, 8, 9)
	VST2.P [V8.S4, V9.S4], 32(R0)
	TIMES(6, 7, 4, 5, 6, 7)
	VST2.P [V6.S4, V7.S4], 32(R1)

	// The last symbol's carrier is brought to unit size, and steered.
	VDUP V4.S[3], V0.S4
	VDUP V5.S[3], V1.S4
	FMUL4(0, 0, 6)
	FMUL4(1, 1, 7)
	FADD4(7, 6, 6)
	FMUL4(14, 6, 6)
	FSUB4(6, 27, 6)
	FMUL4(6, 0, 0)
	FMUL4(6, 1, 1)
	FMUL4(18, 3, 7)
	FADD4(2, 7, 7)
	COSINE(7, 6)
	TIMES(0, 1, 6, 7, 0, 1)
	FMUL4(19, 3, 7)
	FADD4(7, 2, 2)
	WITHIN(20, 2)

	SUBS  $4, R3
	BGT   run
	FMOVS F0, (R6)
	FMOVS F1, 4(R6)
	FMOVS F2, 8(R6)
	RET
