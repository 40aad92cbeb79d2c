//go:build !noasm

#include "textflag.h"

// Both filters work on tiles of outputs, from wide to narrow. Within a tile
// each tap is broadcast and multiplied into every accumulator.
//
//	R0 dst   R1 floats of dst left   R2 x   R3 taps   R4 end of taps   R5 sample   R6 tap

#define ARGS \
	MOVD dst_base+0(FP), R0   \
	MOVD dst_len+8(FP), R1    \
	MOVD x_base+24(FP), R2    \
	MOVD taps_base+48(FP), R3 \
	MOVD taps_len+56(FP), R4  \
	ADD  R4<<2, R3, R4

// TILE starts a tile of n floats, or goes on to a narrower one.
#define TILE(n, narrower) \
	CMP  $n, R1   \
	BLT  narrower \
	MOVD R2, R5   \
	MOVD R3, R6

#define NEXT_TAP(size, loop) \
	ADD $size, R5 \
	CMP R4, R6    \
	BNE loop

#define NEXT_TILE(n, tile) \
	ADD $(4*n), R2 \
	SUB $n, R1     \
	B   tile

#define ZERO2(a, b) \
	VEOR a.B16, a.B16, a.B16 \
	VEOR b.B16, b.B16, b.B16

#define ZERO8 \
	ZERO2(V0, V1) \
	ZERO2(V2, V3) \
	ZERO2(V4, V5) \
	ZERO2(V6, V7)

// func filterRealSIMD(dst, x, taps []float32)
TEXT ·filterRealSIMD(SB), NOSPLIT, $0-72
	ARGS

tile32:
	TILE(32, tile4)
	ZERO8

tap32:
	VLD1R.P 4(R6), [V24.S4]
	FLDPQ   (R5), (F16, F17)
	FLDPQ   32(R5), (F18, F19)
	FLDPQ   64(R5), (F20, F21)
	FLDPQ   96(R5), (F22, F23)
	VFMLA   V24.S4, V16.S4, V0.S4
	VFMLA   V24.S4, V17.S4, V1.S4
	VFMLA   V24.S4, V18.S4, V2.S4
	VFMLA   V24.S4, V19.S4, V3.S4
	VFMLA   V24.S4, V20.S4, V4.S4
	VFMLA   V24.S4, V21.S4, V5.S4
	VFMLA   V24.S4, V22.S4, V6.S4
	VFMLA   V24.S4, V23.S4, V7.S4
	NEXT_TAP(4, tap32)
	VST1.P  [V0.S4, V1.S4, V2.S4, V3.S4], 64(R0)
	VST1.P  [V4.S4, V5.S4, V6.S4, V7.S4], 64(R0)
	NEXT_TILE(32, tile32)

tile4:
	TILE(4, tile1)
	ZERO2(V0, V1)

tap4:
	VLD1R.P 4(R6), [V24.S4]
	VLD1    (R5), [V16.S4]
	VFMLA   V24.S4, V16.S4, V0.S4
	NEXT_TAP(4, tap4)
	VST1.P  [V0.S4], 16(R0)
	NEXT_TILE(4, tile4)

tile1:
	TILE(1, done)
	ZERO2(V0, V1)

tap1:
	FMOVS.P 4(R6), F24
	FMOVS   (R5), F16
	FMADDS  F24, F0, F16, F0
	NEXT_TAP(4, tap1)
	FMOVS.P F0, 4(R0)
	NEXT_TILE(1, tile1)

done:
	RET

// IQ_FMA adds the tap V24 + jV25 times the samples xi + jxq to i + jq.
#define IQ_FMA(xi, xq, i, q) \
	VFMLA V24.S4, xi.S4, i.S4 \
	VFMLA V24.S4, xq.S4, q.S4 \
	VFMLS V25.S4, xq.S4, i.S4 \
	VFMLA V25.S4, xi.S4, q.S4

// func filterIQSIMD(dst, x, taps []float32)
TEXT ·filterIQSIMD(SB), NOSPLIT, $0-72
	ARGS

tile32:
	TILE(32, tile8)
	ZERO8

tap32:
	VLD2R.P 8(R6), [V24.S4, V25.S4]
	VLD2.P  32(R5), [V16.S4, V17.S4]
	VLD2.P  32(R5), [V18.S4, V19.S4]
	VLD2.P  32(R5), [V20.S4, V21.S4]
	VLD2    (R5), [V22.S4, V23.S4]
	IQ_FMA(V16, V17, V0, V1)
	IQ_FMA(V18, V19, V2, V3)
	IQ_FMA(V20, V21, V4, V5)
	IQ_FMA(V22, V23, V6, V7)
	NEXT_TAP(-88, tap32)             // back over three loads, on by one sample
	VST2.P  [V0.S4, V1.S4], 32(R0)
	VST2.P  [V2.S4, V3.S4], 32(R0)
	VST2.P  [V4.S4, V5.S4], 32(R0)
	VST2.P  [V6.S4, V7.S4], 32(R0)
	NEXT_TILE(32, tile32)

tile8:
	TILE(8, tile2)
	ZERO2(V0, V1)

tap8:
	VLD2R.P 8(R6), [V24.S4, V25.S4]
	VLD2    (R5), [V16.S4, V17.S4]
	IQ_FMA(V16, V17, V0, V1)
	NEXT_TAP(8, tap8)
	VST2.P  [V0.S4, V1.S4], 32(R0)
	NEXT_TILE(8, tile8)

tile2:
	TILE(2, done)
	ZERO2(V0, V1)

tap2:
	VLD2R.P 8(R6), [V24.S4, V25.S4]
	VLD2R   (R5), [V16.S4, V17.S4]
	IQ_FMA(V16, V17, V0, V1)
	NEXT_TAP(8, tap2)
	FSTPS.P (F0, F1), 8(R0)
	NEXT_TILE(2, tile2)

done:
	RET
