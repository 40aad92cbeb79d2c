//go:build !noasm

#include "textflag.h"

//	R0 dst   R1 floats of dst left   R2 x   R3 bank   R4 bytes of a row   R5 rows
//	R6 at   R7 step   R8 window   R9 row   R10 its end
//
// The assembler has no names for the vector additions, so they are words.

// LOCATE finds the window and the row, for samples of 1<<shift bytes.
#define LOCATE(shift) \
	LSR   $32, R6, R8       \
	ADD   R8<<shift, R2, R8 \
	UMULL R5, R6, R9        \
	LSR   $32, R9, R9       \
	MADD  R4, R3, R9, R9    \
	ADD   R4, R9, R10       \
	ADD   R7, R6, R6

// SUM leaves in V0 the sums of the even and odd products, less the sample in V2.
#define SUM(loop) \
	VEOR   V0.B16, V0.B16, V0.B16 \
	VEOR   V1.B16, V1.B16, V1.B16 \
loop:                             \
	VLD1.P 32(R8), [V4.S4, V5.S4] \
	VLD1.P 32(R9), [V6.S4, V7.S4] \
	WORD   $0x4ea2d484 /* fsub v4.4s, v4.4s, v2.4s */ \
	WORD   $0x4ea2d4a5 /* fsub v5.4s, v5.4s, v2.4s */ \
	VFMLA  V4.S4, V6.S4, V0.S4    \
	VFMLA  V5.S4, V7.S4, V1.S4    \
	CMP    R10, R9                \
	BNE    loop                   \
	WORD   $0x4e21d400 /* fadd v0.4s, v0.4s, v1.4s */ \
	VDUP   V0.D[1], V1.D2         \
	WORD   $0x0e21d400 /* fadd v0.2s, v0.2s, v1.2s */

// func resampleSIMD(dst, x, bank []float32, rowLen, rows, width int, at, step uint64)
TEXT ·resampleSIMD(SB), NOSPLIT, $0-112
	MOVD dst_base+0(FP), R0
	MOVD dst_len+8(FP), R1
	MOVD x_base+24(FP), R2
	MOVD bank_base+48(FP), R3
	MOVD rowLen+72(FP), R4
	MOVD rows+80(FP), R5
	MOVD width+88(FP), R8
	MOVD at+96(FP), R6
	MOVD step+104(FP), R7
	LSL  $2, R4
	CMP  $2, R8
	BEQ  iq

real:
	LOCATE(2)
	VLD1R   (R8), [V2.S4]
	SUM(realTaps)
	WORD    $0x7e30d800 // faddp s0, v0.2s
	FADDS   F2, F0
	FMOVS.P F0, 4(R0)
	SUBS    $1, R1
	BGT     real
	RET

iq:
	LOCATE(3)
	VLD1R   (R8), [V2.D2]
	SUM(iqTaps)
	WORD    $0x0e22d400 // fadd v0.2s, v0.2s, v2.2s
	FMOVD.P F0, 8(R0)
	SUBS    $2, R1
	BGT     iq
	RET
