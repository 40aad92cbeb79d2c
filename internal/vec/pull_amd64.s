//go:build !noasm

#include "textflag.h"

// The registers of both functions:
//
//	CX bytes of y   AX offset in y   BX bytes of a sample   R10 the end of pulls
//	R8 the row of pulls   R9 the window's sample

#define CONSTANT(i, y) VBROADCASTSS ·gaussConstants+(4*i)(SB), y

// Y12 = y - past, and Y13 = |Y12|² in both parts of an I/Q sample.
#define REAL_SQUARE \
	VSUBPS (R9), Y0, Y12 \
	VMULPS Y12, Y12, Y13

#define IQ_SQUARE \
	REAL_SQUARE               \
	VPERMILPS $0xb1, Y13, Y14 \
	VADDPS    Y14, Y13, Y13

#define START_WINDOW \
	LEAQ (DI)(AX*1), R8 \
	LEAQ (SI)(AX*1), R9

#define NEXT_IN_WINDOW(loop) \
	ADDQ BX, R9  \
	ADDQ CX, R8  \
	CMPQ R8, R10 \
	JB   loop

// Y15 = 2^-Y13, as in gaussSumSIMD. A NaN gives the least value.
#define KERNEL \
	VMINPS      Y4, Y13, Y13  \
	VSUBPS      Y13, Y5, Y14  \
	VSUBPS      Y14, Y5, Y15  \
	VSUBPS      Y13, Y15, Y13 \
	VMOVAPS     Y6, Y15       \
	VFMADD213PS Y7, Y13, Y15  \
	VFMADD213PS Y8, Y13, Y15  \
	VFMADD213PS Y9, Y13, Y15  \
	VFMADD213PS Y10, Y13, Y15 \
	VFMADD213PS Y11, Y13, Y15 \
	VPSLLD      $23, Y14, Y14 \
	VPADDD      Y14, Y15, Y15

// MEASURE finds the least square in Y1, and then the pulls, and their kernels' sum in Y2.
#define MEASURE(SQUARE, search, sum) \
	START_WINDOW           \
	SQUARE                 \
	VMOVAPS Y13, Y1        \
search:                    \
	SQUARE                 \
	VMINPS  Y1, Y13, Y1    \
	NEXT_IN_WINDOW(search) \
	START_WINDOW           \
	VXORPS  Y2, Y2, Y2     \
sum:                       \
	SQUARE                 \
	VSUBPS  Y1, Y13, Y13   \
	VMULPS  Y3, Y13, Y13   \
	KERNEL                 \
	VADDPS  Y15, Y2, Y2    \
	VMULPS  Y15, Y12, Y12  \
	VMOVUPS Y12, (R8)      \
	NEXT_IN_WINDOW(sum)

// func measurePullsSIMD(pulls, sums, nearest, y, past []float32, width int, rate float32)
TEXT ·measurePullsSIMD(SB), NOSPLIT, $0-132
	MOVQ         pulls_base+0(FP), DI
	MOVQ         pulls_len+8(FP), R10
	LEAQ         (DI)(R10*4), R10
	MOVQ         sums_base+24(FP), R11
	MOVQ         nearest_base+48(FP), R12
	MOVQ         y_base+72(FP), DX
	MOVQ         y_len+80(FP), CX
	SHLQ         $2, CX
	MOVQ         past_base+96(FP), SI
	MOVQ         width+120(FP), BX
	SHLQ         $2, BX
	VBROADCASTSS rate+128(FP), Y3
	CONSTANT(1, Y4); CONSTANT(2, Y5); CONSTANT(3, Y6); CONSTANT(4, Y7)
	CONSTANT(5, Y8); CONSTANT(6, Y9); CONSTANT(7, Y10); CONSTANT(8, Y11)
	XORQ         AX, AX

vector:
	VMOVUPS (DX)(AX*1), Y0
	CMPQ    BX, $4
	JNE     iq
	MEASURE(REAL_SQUARE, realSearch, realSum)
	JMP     store

iq:
	MEASURE(IQ_SQUARE, iqSearch, iqSum)

store:
	VMOVUPS Y2, (R11)(AX*1)
	VMOVUPS Y1, (R12)(AX*1)
	ADDQ    $32, AX
	CMPQ    AX, CX
	JLT     vector
	VZEROUPPER
	RET

// Each row overlaps the one before it in onPast, so its loads wait for that one's
// stores. Taking a whole row at a time lets the vectors of a row wait together.
//
// func sharePullsSIMD(onY, onPast, pulls, weights []float32, width int)
TEXT ·sharePullsSIMD(SB), NOSPLIT, $0-104
	MOVQ onY_base+0(FP), DI
	MOVQ onPast_base+24(FP), R9
	MOVQ pulls_base+48(FP), R8
	MOVQ pulls_len+56(FP), R10
	LEAQ (R8)(R10*4), R10
	MOVQ weights_base+72(FP), DX
	MOVQ weights_len+80(FP), CX
	SHLQ $2, CX
	MOVQ width+96(FP), BX
	SHLQ $2, BX

row:
	XORQ AX, AX

vector:
	VMOVUPS (R8)(AX*1), Y0
	VMULPS  (DX)(AX*1), Y0, Y0
	VADDPS  (DI)(AX*1), Y0, Y1
	VMOVUPS Y1, (DI)(AX*1)
	VADDPS  (R9)(AX*1), Y0, Y0
	VMOVUPS Y0, (R9)(AX*1)
	ADDQ    $32, AX
	CMPQ    AX, CX
	JLT     vector
	NEXT_IN_WINDOW(row)
	VZEROUPPER
	RET
