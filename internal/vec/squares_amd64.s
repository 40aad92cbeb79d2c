//go:build !noasm

#include "textflag.h"

// Each pass takes 32 pairs as four vectors, whose steps are interleaved to hide their latency.
#define EACH(STEP) STEP(0, Y0, Y5); STEP(32, Y1, Y6); STEP(64, Y2, Y7); STEP(96, Y3, Y8)

// z = max(1 - slope (u² + v²), 0). If that is NaN, the maximum is the 0.
#define START(off, z, sum) \
	VMOVUPS      off(SI)(AX*4), z;     \
	VSUBPS       off(DI)(AX*4), z, z;  \
	VMOVUPS      off(R8)(AX*4), Y4;    \
	VSUBPS       off(R9)(AX*4), Y4, Y4; \
	VMULPS       z, z, z;              \
	VFMADD231PS  Y4, Y4, z;            \
	VFNMADD213PS Y10, Y9, z;           \
	VMAXPS       Y11, z, z

#define SQUARE(c) VFMADD213PS c, Y0, Y0; VFMADD213PS c, Y1, Y1; VFMADD213PS c, Y2, Y2; VFMADD213PS c, Y3, Y3
#define ADD_SQUARE(off, z, sum) VFMADD231PS z, z, sum
#define ZERO(off, z, sum) VXORPS sum, sum, sum

// func squaresSumSIMD(i, i0, q, q0 []float32, slope float32) float32
TEXT ·squaresSumSIMD(SB), NOSPLIT, $0-108
	MOVQ         i_base+0(FP), SI
	MOVQ         i_len+8(FP), CX
	MOVQ         i0_base+24(FP), DI
	MOVQ         q_base+48(FP), R8
	MOVQ         q0_base+72(FP), R9
	VBROADCASTSS slope+96(FP), Y9
	MOVL         $0x3f800000, AX // 1
	VMOVD        AX, X10
	VBROADCASTSS X10, Y10
	VXORPS       Y11, Y11, Y11
	VBROADCASTSS ·squaresConstants+0(SB), Y12
	VBROADCASTSS ·squaresConstants+4(SB), Y13
	VBROADCASTSS ·squaresConstants+8(SB), Y14
	VBROADCASTSS ·squaresConstants+12(SB), Y15
	EACH(ZERO)
	XORQ         AX, AX

pairs:
	EACH(START)
	SQUARE(Y12)
	SQUARE(Y13)
	SQUARE(Y14)
	SQUARE(Y15)
	EACH(ADD_SQUARE)
	ADDQ $32, AX
	CMPQ AX, CX
	JL   pairs

	VADDPS       Y6, Y5, Y0
	VADDPS       Y8, Y7, Y1
	VADDPS       Y1, Y0, Y0
	VEXTRACTF128 $1, Y0, X1
	VADDPS       X1, X0, X0
	VHADDPS      X0, X0, X0
	VHADDPS      X0, X0, X0
	VZEROUPPER
	MOVSS        X0, ret+104(FP)
	RET
