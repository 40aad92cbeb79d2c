//go:build !noasm

#include "textflag.h"

// A run of four samples takes two registers: their I, and their Q.
//
//	X0, X1 the carrier   X2 the frequency   X13 zero   X14 0.5   X15 1   X11, X12 scratch

DATA  sliceConstants<>+0(SB)/4, $0.5
DATA  sliceConstants<>+4(SB)/4, $1.5
DATA  sliceConstants<>+8(SB)/4, $8.0          // maxLead
GLOBL sliceConstants<>(SB), RODATA|NOPTR, $12

// TIMES sets (i, q) to the product of (ai, aq) and (bi, bq). The result may replace the first.
#define TIMES(ai, aq, bi, bq, i, q) \
	VMULPS bq, aq, X11 \
	VMULPS bq, ai, X12 \
	VMULPS bi, ai, i   \
	VMULPS bi, aq, q   \
	VSUBPS X11, i, i   \
	VADDPS X12, q, q

// COSINE is the real part of smallTurn.
#define COSINE(angle, cos) \
	VMULPS angle, angle, cos \
	VMULPS X14, cos, cos     \
	VSUBPS cos, X15, cos

// TURN advances the carriers in (X4, X5) by one symbol, and moves them up a lane.
#define TURN \
	TIMES(X4, X5, X3, X2, X4, X5) \
	VPALIGNR $12, X0, X4, X4      \
	VPALIGNR $12, X1, X5, X5

// NEAREST sets index to that of the level nearest to v.
#define NEAREST(v, top, index) \
	VBROADCASTSS 12(R9), index     \
	VBROADCASTSS top(R9), X11      \
	VADDPS       X14, X11, X12     \
	VADDPS       X11, X11, X11     \
	VMULPS       v, index, index   \
	VADDPS       X12, index, index \
	VMAXPS       X13, index, index \
	VMINPS       X11, index, index \
	VROUNDPS     $11, index, index

// LEVEL replaces an index by its level.
#define LEVEL(top, index) \
	VBROADCASTSS top(R9), X11      \
	VBROADCASTSS 8(R9), X12        \
	VSUBPS       X11, index, index \
	VMULPS       X12, index, index

// WITHIN limits the size of v.
#define WITHIN(limit, v) \
	VBROADCASTSS limit, X11    \
	VSUBPS       X11, X13, X12 \
	VMAXPS       X12, v, v     \
	VMINPS       X11, v, v

#define STORE(i, q, at) \
	VUNPCKLPS q, i, X11       \
	VUNPCKHPS q, i, X12       \
	VMOVUPS   X11, (at)(AX*8) \
	VMOVUPS   X12, 16(at)(AX*8)

// func sliceSIMD(symbols, e, y []complex64, cells []uint8, loop *PhaseLoop, lattice *Lattice)
TEXT ·sliceSIMD(SB), NOSPLIT, $0-112
	MOVQ         symbols_base+0(FP), DI
	MOVQ         e_base+24(FP), DX
	MOVQ         y_base+48(FP), SI
	MOVQ         y_len+56(FP), CX
	MOVQ         cells_base+72(FP), R10
	MOVQ         cells_len+80(FP), R11
	MOVQ         loop+96(FP), R8
	MOVQ         lattice+104(FP), R9
	VBROADCASTSS (R8), X0
	VBROADCASTSS 4(R8), X1
	VBROADCASTSS 8(R8), X2
	VXORPS       X13, X13, X13
	VBROADCASTSS sliceConstants<>(SB), X14
	VADDPS       X14, X14, X15
	XORQ         AX, AX

run:
	// (X4, X5) is the carrier at each symbol.
	COSINE(X2, X3)
	VMOVAPS X0, X4
	VMOVAPS X1, X5
	TURN
	TURN
	TURN

	// (X6, X7) is the samples, without the offset and then without the carrier.
	VMOVDDUP (R9), X3
	VMOVUPS  (SI)(AX*8), X8
	VMOVUPS  16(SI)(AX*8), X9
	VSUBPS   X3, X8, X8
	VSUBPS   X3, X9, X9
	VMOVUPS  X8, (SI)(AX*8)
	VMOVUPS  X9, 16(SI)(AX*8)
	VSHUFPS  $0x88, X9, X8, X6
	VSHUFPS  $0xdd, X9, X8, X7
	TIMES(X7, X6, X4, X5, X7, X6) // swapping I and Q conjugates the other factor

	// (X8, X9) is the nearest points.
	NEAREST(X6, 16, X8)
	NEAREST(X7, 20, X9)
	TESTQ      R11, R11
	JEQ        levels
	VCVTTPS2DQ X8, X11
	VCVTTPS2DQ X9, X12
	VPSLLD     $4, X11, X11
	VPOR       X12, X11, X11
	VPACKUSDW  X11, X11, X11
	VPACKUSWB  X11, X11, X11
	VMOVD      X11, (R10)(AX*1)

levels:
	LEVEL(16, X8)
	LEVEL(20, X9)

	// (X6, X7) is the errors, and X3 the lead.
	VSUBPS       X8, X6, X6
	VSUBPS       X9, X7, X7
	WITHIN(12(R8), X6)
	WITHIN(12(R8), X7)
	VMULPS       X8, X7, X3
	VMULPS       X9, X6, X10
	VSUBPS       X10, X3, X3
	VPERMILPS    $0xb1, X3, X10
	VADDPS       X10, X3, X3
	VPERMILPS    $0x4e, X3, X10
	VADDPS       X10, X3, X3
	VBROADCASTSS 16(R8), X10
	VMULPS       X10, X3, X3
	WITHIN(sliceConstants<>+8(SB), X3)

	TIMES(X8, X9, X4, X5, X8, X9)
	STORE(X8, X9, DI)
	TIMES(X6, X7, X4, X5, X6, X7)
	STORE(X6, X7, DX)

	// The last symbol's carrier is brought to unit size, and steered.
	VPERMILPS    $0xff, X4, X0
	VPERMILPS    $0xff, X5, X1
	VMULPS       X0, X0, X6
	VMULPS       X1, X1, X7
	VADDPS       X7, X6, X6
	VMULPS       X14, X6, X6
	VBROADCASTSS sliceConstants<>+4(SB), X7
	VSUBPS       X6, X7, X6
	VMULPS       X6, X0, X0
	VMULPS       X6, X1, X1
	VBROADCASTSS 20(R8), X7
	VMULPS       X3, X7, X7
	VADDPS       X2, X7, X7
	COSINE(X7, X6)
	TIMES(X0, X1, X6, X7, X0, X1)
	VBROADCASTSS 24(R8), X7
	VMULPS       X3, X7, X7
	VADDPS       X7, X2, X2
	WITHIN(28(R8), X2)

	ADDQ   $4, AX
	CMPQ   AX, CX
	JLT    run
	VMOVSS X0, (R8)
	VMOVSS X1, 4(R8)
	VMOVSS X2, 8(R8)
	RET
