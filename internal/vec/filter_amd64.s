//go:build !noasm

#include "textflag.h"

// Both filters work on tiles of outputs, from wide to narrow. Within a tile
// each tap is broadcast and multiplied into every accumulator.
//
//	DI dst   SI x   DX taps   CX floats of dst left   BX bytes of taps   AX tap offset

#define ARGS \
	MOVQ dst_base+0(FP), DI   \
	MOVQ dst_len+8(FP), CX    \
	MOVQ x_base+24(FP), SI    \
	MOVQ taps_base+48(FP), DX \
	MOVQ taps_len+56(FP), BX  \
	SHLQ $2, BX

// TILE starts a tile of n floats, or goes on to a narrower one.
#define TILE(n, narrower) \
	CMPQ CX, $n   \
	JLT  narrower \
	MOVQ SI, R8   \
	XORQ AX, AX

#define NEXT_TAP(size, loop) \
	ADDQ $size, R8 \
	ADDQ $size, AX \
	CMPQ AX, BX    \
	JLT  loop

#define NEXT_TILE(n, tile) \
	ADDQ $(4*n), SI \
	ADDQ $(4*n), DI \
	SUBQ $n, CX     \
	JMP  tile

#define ZERO4(a, b, c, d) \
	VXORPS a, a, a \
	VXORPS b, b, b \
	VXORPS c, c, c \
	VXORPS d, d, d

#define FMA4(at, a, b, c, d) \
	VFMADD231PS (at+0)(R8), Y8, a  \
	VFMADD231PS (at+32)(R8), Y8, b \
	VFMADD231PS (at+64)(R8), Y8, c \
	VFMADD231PS (at+96)(R8), Y8, d

#define STORE4(at, a, b, c, d) \
	VMOVUPS a, (at+0)(DI)  \
	VMOVUPS b, (at+32)(DI) \
	VMOVUPS c, (at+64)(DI) \
	VMOVUPS d, (at+96)(DI)

// The real filter is limited by its loads. Taps that are eight apart meet the same vectors of
// samples, so it takes each group of 32 taps in the order 0, 8, 16, 24, 1, 9 and so on, and
// then any others in turn. Every tile keeps that order, so that all outputs are rounded alike.
//
//	R9 bytes of taps in whole groups

// GROUPS goes on to the other taps if there is no group, and otherwise to the next line.
#define GROUPS(others) \
	TESTQ R9, R9 \
	JEQ   others

#define FOUR_TAPS \
	VBROADCASTSS (DX)(AX*1), Y8    \
	VBROADCASTSS 32(DX)(AX*1), Y9  \
	VBROADCASTSS 64(DX)(AX*1), Y10 \
	VBROADCASTSS 96(DX)(AX*1), Y11

// NEXT_FOUR goes round eight times for each group, and falls through after the last group.
#define NEXT_FOUR(loop) \
	ADDQ  $4, R8   \
	ADDQ  $4, AX   \
	TESTQ $31, AX  \
	JNE   loop     \
	ADDQ  $96, R8  \
	ADDQ  $96, AX  \
	CMPQ  AX, R9   \
	JLT   loop

#define OTHERS(store) \
	CMPQ AX, BX \
	JGE  store

// A vector of samples meets up to four accumulators, each through another tap.
#define MEET1(at, tap, a) \
	VMOVUPS     at(R8), Y12 \
	VFMADD231PS Y12, tap, a

#define MEET2(at, t, a, u, b) \
	MEET1(at, t, a) \
	VFMADD231PS Y12, u, b

#define MEET3(at, t, a, u, b, v, c) \
	MEET2(at, t, a, u, b) \
	VFMADD231PS Y12, v, c

#define MEET4(at, a, b, c, d) \
	MEET3(at, Y8, a, Y9, b, Y10, c) \
	VFMADD231PS Y12, Y11, d

#define FIRST_THREE \
	MEET1(0, Y8, Y0)          \
	MEET2(32, Y8, Y1, Y9, Y0) \
	MEET3(64, Y8, Y2, Y9, Y1, Y10, Y0)

#define LAST_THREE(at, a, b, c) \
	MEET3(at, Y9, a, Y10, b, Y11, c) \
	MEET2((at+32), Y10, a, Y11, b)   \
	MEET1((at+64), Y11, a)

// func filterRealSIMD(dst, x, taps []float32)
TEXT ·filterRealSIMD(SB), NOSPLIT, $0-72
	ARGS
	MOVQ BX, R9
	ANDQ $-128, R9

tile64:
	TILE(64, tile32)
	ZERO4(Y0, Y1, Y2, Y3)
	ZERO4(Y4, Y5, Y6, Y7)
	GROUPS(tap64)
	PCALIGN $32

four64:
	FOUR_TAPS
	FIRST_THREE
	MEET4(96, Y3, Y2, Y1, Y0)
	MEET4(128, Y4, Y3, Y2, Y1)
	MEET4(160, Y5, Y4, Y3, Y2)
	MEET4(192, Y6, Y5, Y4, Y3)
	MEET4(224, Y7, Y6, Y5, Y4)
	LAST_THREE(256, Y7, Y6, Y5)
	NEXT_FOUR(four64)
	OTHERS(store64)

tap64:
	VBROADCASTSS (DX)(AX*1), Y8
	FMA4(0, Y0, Y1, Y2, Y3)
	FMA4(128, Y4, Y5, Y6, Y7)
	NEXT_TAP(4, tap64)

store64:
	STORE4(0, Y0, Y1, Y2, Y3)
	STORE4(128, Y4, Y5, Y6, Y7)
	NEXT_TILE(64, tile64)

tile32:
	TILE(32, tile16)
	ZERO4(Y0, Y1, Y2, Y3)
	GROUPS(tap32)

four32:
	FOUR_TAPS
	FIRST_THREE
	MEET4(96, Y3, Y2, Y1, Y0)
	LAST_THREE(128, Y3, Y2, Y1)
	NEXT_FOUR(four32)
	OTHERS(store32)

tap32:
	VBROADCASTSS (DX)(AX*1), Y8
	FMA4(0, Y0, Y1, Y2, Y3)
	NEXT_TAP(4, tap32)

store32:
	STORE4(0, Y0, Y1, Y2, Y3)
	NEXT_TILE(32, tile32)

tile16:
	TILE(16, tile8)
	VXORPS Y0, Y0, Y0
	VXORPS Y1, Y1, Y1
	GROUPS(tap16)

four16:
	FOUR_TAPS
	MEET1(0, Y8, Y0)
	MEET2(32, Y8, Y1, Y9, Y0)
	MEET2(64, Y9, Y1, Y10, Y0)
	MEET2(96, Y10, Y1, Y11, Y0)
	MEET1(128, Y11, Y1)
	NEXT_FOUR(four16)
	OTHERS(store16)

tap16:
	VBROADCASTSS (DX)(AX*1), Y8
	VFMADD231PS  (R8), Y8, Y0
	VFMADD231PS  32(R8), Y8, Y1
	NEXT_TAP(4, tap16)

store16:
	VMOVUPS Y0, (DI)
	VMOVUPS Y1, 32(DI)
	NEXT_TILE(16, tile16)

tile8:
	TILE(8, tile1)
	VXORPS Y0, Y0, Y0
	GROUPS(tap8)

four8:
	FOUR_TAPS
	VFMADD231PS (R8), Y8, Y0
	VFMADD231PS 32(R8), Y9, Y0
	VFMADD231PS 64(R8), Y10, Y0
	VFMADD231PS 96(R8), Y11, Y0
	NEXT_FOUR(four8)
	OTHERS(store8)

tap8:
	VBROADCASTSS (DX)(AX*1), Y8
	VFMADD231PS  (R8), Y8, Y0
	NEXT_TAP(4, tap8)

store8:
	VMOVUPS Y0, (DI)
	NEXT_TILE(8, tile8)

tile1:
	TILE(1, done)
	VXORPS X0, X0, X0
	GROUPS(tap1)

four1:
	FOUR_TAPS
	VFMADD231SS (R8), X8, X0
	VFMADD231SS 32(R8), X9, X0
	VFMADD231SS 64(R8), X10, X0
	VFMADD231SS 96(R8), X11, X0
	NEXT_FOUR(four1)
	OTHERS(store1)

tap1:
	VMOVSS      (DX)(AX*1), X8
	VFMADD231SS (R8), X8, X0
	NEXT_TAP(4, tap1)

store1:
	VMOVSS X0, (DI)
	NEXT_TILE(1, tile1)

done:
	VZEROUPPER
	RET

// An I/Q output is a + jb, where a sums the samples times the taps' real parts
// and b times their imaginary parts.
#define IQ_FMA(at, a, b) \
	VMOVUPS     at(R8), Y10 \
	VFMADD231PS Y10, Y8, a  \
	VFMADD231PS Y10, Y9, b

#define IQ_JOIN(a, b) \
	VPERMILPS $0xb1, b, b \
	VADDSUBPS b, a, a

#define IQ_TAP \
	VBROADCASTSS (DX)(AX*1), Y8 \
	VBROADCASTSS 4(DX)(AX*1), Y9

// func filterIQSIMD(dst, x, taps []float32)
TEXT ·filterIQSIMD(SB), NOSPLIT, $0-72
	ARGS

tile32:
	TILE(32, tile16)
	ZERO4(Y0, Y1, Y2, Y3)
	ZERO4(Y4, Y5, Y6, Y7)
	PCALIGN $32

tap32:
	IQ_TAP
	IQ_FMA(0, Y0, Y4)
	IQ_FMA(32, Y1, Y5)
	IQ_FMA(64, Y2, Y6)
	IQ_FMA(96, Y3, Y7)
	NEXT_TAP(8, tap32)
	IQ_JOIN(Y0, Y4)
	IQ_JOIN(Y1, Y5)
	IQ_JOIN(Y2, Y6)
	IQ_JOIN(Y3, Y7)
	STORE4(0, Y0, Y1, Y2, Y3)
	NEXT_TILE(32, tile32)

tile16:
	TILE(16, tile8)
	ZERO4(Y0, Y1, Y4, Y5)

tap16:
	IQ_TAP
	IQ_FMA(0, Y0, Y4)
	IQ_FMA(32, Y1, Y5)
	NEXT_TAP(8, tap16)
	IQ_JOIN(Y0, Y4)
	IQ_JOIN(Y1, Y5)
	VMOVUPS Y0, (DI)
	VMOVUPS Y1, 32(DI)
	NEXT_TILE(16, tile16)

tile8:
	TILE(8, tile2)
	VXORPS Y0, Y0, Y0
	VXORPS Y4, Y4, Y4

tap8:
	IQ_TAP
	IQ_FMA(0, Y0, Y4)
	NEXT_TAP(8, tap8)
	IQ_JOIN(Y0, Y4)
	VMOVUPS Y0, (DI)
	NEXT_TILE(8, tile8)

tile2:
	TILE(2, done)
	VXORPS X0, X0, X0
	VXORPS X4, X4, X4

tap2:
	IQ_TAP
	VMOVSD      (R8), X10
	VFMADD231PS X10, X8, X0
	VFMADD231PS X10, X9, X4
	NEXT_TAP(8, tap2)
	IQ_JOIN(X0, X4)
	VMOVSD      X0, (DI)
	NEXT_TILE(2, tile2)

done:
	VZEROUPPER
	RET
