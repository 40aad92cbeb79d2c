//go:build !noasm

#include "textflag.h"

// Each pass takes 32 pairs as four vectors, whose steps are interleaved to hide
// their latency. A vector has three registers: t, the exponent and then its
// fraction; n, its integer part; and p, the polynomial.
#define EACH(STEP) \
	STEP(0, Y0, Y4, Y8); STEP(32, Y1, Y5, Y9); STEP(64, Y2, Y6, Y10); STEP(96, Y3, Y7, Y11)

// Y15 holds the constant in use: entry i of gaussConstants.
#define CONSTANT(i) VBROADCASTSS ·gaussConstants+(4*i)(SB), Y15

#define START(off, t, n, p) VMOVAPS Y15, t

// t += ((a - b) scale)²
#define DISTANCE(off, t, n, p) \
	VMOVUPS     off(R10)(AX*4), n;    \
	VSUBPS      off(R10)(BX*4), n, n; \
	VMULPS      Y14, n, n;            \
	VFMADD231PS n, n, t

// If t is NaN, the result is the constant.
#define CLAMP(off, t, n, p) VMINPS Y15, t, t

// n = -round(t), in the low bits; t = round(t) - t
#define SPLIT(off, t, n, p) VSUBPS t, Y15, n; VSUBPS n, Y15, p; VSUBPS t, p, t

#define LEAD(off, t, n, p) VMOVAPS Y15, p
#define HORNER(off, t, n, p) VFMADD213PS Y15, t, p

// p *= 2^n
#define EXPONENT(off, t, n, p) VPSLLD $23, n, n; VPADDD n, p, p

// func gaussSumSIMD(x [][]float32, at, lag int, weights []float32, scale float32) float32
TEXT ·gaussSumSIMD(SB), NOSPLIT, $0-76
	MOVQ         x_base+0(FP), SI
	MOVQ         x_len+8(FP), R9
	LEAQ         (R9)(R9*2), R9
	LEAQ         (SI)(R9*8), R9      // the end of the slice headers
	MOVQ         at+24(FP), AX       // the later point
	MOVQ         AX, BX
	SUBQ         lag+32(FP), BX      // the earlier point
	MOVQ         weights_base+40(FP), DI
	MOVQ         weights_len+48(FP), CX
	VBROADCASTSS scale+64(FP), Y14
	VXORPS       Y12, Y12, Y12
	VXORPS       Y13, Y13, Y13

pairs:
	CONSTANT(0); EACH(START)
	MOVQ SI, R8

coordinates:
	MOVQ (R8), R10
	EACH(DISTANCE)
	ADDQ $24, R8
	CMPQ R8, R9
	JB   coordinates

	CONSTANT(1); EACH(CLAMP)
	CONSTANT(2); EACH(SPLIT)
	CONSTANT(3); EACH(LEAD)
	CONSTANT(4); EACH(HORNER)
	CONSTANT(5); EACH(HORNER)
	CONSTANT(6); EACH(HORNER)
	CONSTANT(7); EACH(HORNER)
	CONSTANT(8); EACH(HORNER)
	EACH(EXPONENT)
	VFMADD231PS (DI), Y8, Y12
	VFMADD231PS 32(DI), Y9, Y13
	VFMADD231PS 64(DI), Y10, Y12
	VFMADD231PS 96(DI), Y11, Y13

	ADDQ $32, AX
	ADDQ $32, BX
	ADDQ $128, DI
	SUBQ $32, CX
	JG   pairs

	VADDPS       Y13, Y12, Y0
	VEXTRACTF128 $1, Y0, X1
	VADDPS       X1, X0, X0
	VMOVHLPS     X0, X0, X1
	VADDPS       X1, X0, X0
	VMOVSHDUP    X0, X1
	VADDSS       X1, X0, X0
	VZEROUPPER
	MOVSS        X0, ret+72(FP)
	RET
